//! The conversions that rustc makes when it calls an intrinsic with a type that Rust cannot express,
//! such as a vector of `i1`. They mirror `can_autocast` in `rustc_codegen_llvm/src/intrinsic.rs`.
//! rustc makes them only for intrinsics that are not overloaded.

use itertools::Itertools;

use crate::llvm::signatures::{IrType, Lanes, Scalar, Signature};

/// The most signatures that `variants` considers. It limits the runs of llc for one declaration.
const MAX_VARIANTS: usize = 256;

/// Returns each type that an intrinsic may have where stdarch declares `declared`. For example, a
/// `u16` may stand for an `i16`, a `bfloat` or the mask `<16 x i1>`.
fn meanings(declared: IrType) -> Vec<IrType> {
    let mask = |count| IrType::vector(count, Scalar::Int(1));
    let mut meanings = vec![declared];
    match (declared.element, declared.lanes) {
        (Scalar::Int(8), None) => meanings.extend([8, 4, 2, 1].map(mask)),
        (Scalar::Int(16), None) => meanings.extend([mask(16), IrType::scalar(Scalar::BFloat)]),
        (Scalar::Int(bits @ 32..), None) => meanings.push(mask(bits)),
        (element, Some(Lanes { count, is_scalable: false })) => {
            // No intrinsic takes a vector as large as an AMX tile, so this can only be a tile.
            if element.bits().and_then(|bits| bits.checked_mul(count)) == Scalar::Amx.bits() {
                return vec![IrType::scalar(Scalar::Amx)];
            }
            if element == Scalar::Int(16) {
                meanings.push(IrType::vector(count, Scalar::BFloat));
            }
        }
        _ => {}
    }
    meanings
}

/// Whether rustc can call an intrinsic with the types `in_llvm` through the declaration `declared`.
pub fn converts(declared: &Signature, in_llvm: &Signature) -> bool {
    let mut pairs = declared.types().zip(in_llvm.types());
    declared.results.len() == in_llvm.results.len()
        && declared.parameters.len() == in_llvm.parameters.len()
        && pairs.all(|(rust, llvm)| rust == llvm || meanings(*rust).contains(llvm))
}

/// Returns the signatures that an intrinsic may have if stdarch's `declared` is right, those with the
/// fewest conversions first. An llc does not tell an intrinsic's types, so these are tried in turn.
pub fn variants(declared: &Signature) -> Vec<Signature> {
    let converted = |types: &[IrType]| -> Vec<IrType> {
        let pairs = types.iter().zip(declared.types());
        pairs.filter(|(llvm, rust)| llvm != rust).map(|(llvm, _)| *llvm).collect()
    };
    // The masks of one intrinsic have the same number of elements, which rules out most variants.
    let has_one_mask_size = |types: &Vec<IrType>| {
        converted(types).iter().filter(|ty| ty.element == Scalar::Int(1)).all_equal()
    };
    let all = declared.types().map(|ty| meanings(*ty)).multi_cartesian_product();
    let likeliest_first = all
        .take(MAX_VARIANTS)
        .filter(has_one_mask_size)
        .sorted_by_key(|types| converted(types).len());
    let signature = |mut results: Vec<IrType>| {
        let parameters = results.split_off(declared.results.len());
        Signature { results, parameters }
    };
    likeliest_first.map(signature).collect()
}
