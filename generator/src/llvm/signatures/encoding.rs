//! Decodes the `LLVMType` records of `Intrinsics.td`.
//!
//! Each such record lists numbers in its field `Sig`. For example, `<4 x i32>` has the numbers of
//! the records `IIT_V4` and `IIT_I32`. The numbers change between LLVM releases, and so do the
//! classes of the types, so this module goes by the names of the `IIT_` records.

use std::collections::BTreeMap;

use super::pattern::{Derivation, Family, Overload, Pattern};
use super::{IrType, Lanes, Scalar};
use crate::llvm::tablegen::{Evaluated, Record};

/// The records that stand for an overloaded type, with the limits that each puts on it.
const OVERLOADS: [(&str, Family, Option<bool>); 10] = [
    ("llvm_any_ty", Family::All, None),
    ("llvm_anyvector_ty", Family::All, Some(true)),
    ("llvm_anyint_ty", Family::Integer, None),
    ("llvm_any_vector_int_ty", Family::Integer, Some(true)),
    ("llvm_any_scalar_int_ty", Family::Integer, Some(false)),
    ("llvm_anyfloat_ty", Family::Float, None),
    ("llvm_any_vector_float_ty", Family::Float, Some(true)),
    ("llvm_any_scalar_float_ty", Family::Float, Some(false)),
    ("llvm_anyptr_ty", Family::Pointer, Some(false)),
    ("llvm_any_vector_ptr_ty", Family::Pointer, Some(true)),
];

/// The fields of one `LLVMType` record that say which type it is.
pub enum Encoded {
    Overloaded(Overload),
    Numbers {
        sig: Vec<i64>,
        /// For a type that is derived from an overloaded one, the index of that overloaded type.
        overload: Option<i64>,
    },
}

impl Encoded {
    pub fn read(record: &mut Record<'_, '_>) -> Evaluated<Encoded> {
        let name = record.name();
        if let Some(&(_, family, is_vector)) = OVERLOADS.iter().find(|row| Some(row.0) == name) {
            return Ok(Encoded::Overloaded(Overload { family, is_vector }));
        }
        // LLVM 16 and older do not have `Sig`, so their types stay unknown.
        let sig = if record.has("Sig")? { record.integers("Sig")? } else { Vec::new() };
        let mut overload = None;
        // LLVM 23 renamed the field `Number` to `OverloadIndex`.
        for field in ["Number", "OverloadIndex"] {
            if record.has(field)? {
                overload = record.integer(field)?;
            }
        }
        Ok(Encoded::Numbers { sig, overload })
    }
}

/// The name of each `IIT_` record of one LLVM release by its number, without that prefix.
pub struct Codes(pub BTreeMap<i64, String>);

impl Codes {
    /// Returns the pattern that `encoded` stands for, or `None` for a type that this program does
    /// not know, such as `token` or a variable argument list.
    pub fn decode(&self, encoded: &Encoded) -> Option<Pattern> {
        match encoded {
            Encoded::Overloaded(overload) => Some(Pattern::Any(*overload)),
            Encoded::Numbers { sig, overload: None } => self.fixed(sig).map(Pattern::Fixed),
            Encoded::Numbers { sig, overload: Some(index) } => {
                Some(Pattern::Derived((*index).try_into().ok()?, self.derivation(sig)?))
            }
        }
    }

    fn derivation(&self, sig: &[i64]) -> Option<Derivation> {
        let [code, _overload, rest @ ..] = sig else { return None };
        Some(match (self.0.get(code)?.as_str(), rest) {
            ("ARG" | "MATCH", []) => Derivation::Same,
            ("EXTEND_ARG", []) => Derivation::Extended,
            ("TRUNC_ARG", []) => Derivation::Truncated,
            ("VEC_ELEMENT", []) => Derivation::Element,
            ("HALF_VEC_ARG", []) => Derivation::Fraction(2),
            ("ONE_NTH_ELTS_VEC_ARG", [n]) => Derivation::Fraction((*n).try_into().ok()?),
            ("SUBDIVIDE2_ARG", []) => Derivation::Subdivided(1),
            ("SUBDIVIDE4_ARG", []) => Derivation::Subdivided(2),
            ("VEC_OF_BITCASTS_TO_INT", []) => Derivation::Integers,
            ("SAME_VEC_WIDTH_ARG", element) => Derivation::WithElement(self.scalar(element)?),
            _ => return None,
        })
    }

    fn fixed(&self, mut sig: &[i64]) -> Option<IrType> {
        let mut count = None;
        let mut is_scalable = false;
        // The two prefixes of a scalable vector come in either order, depending on the release.
        loop {
            let name = self.0.get(sig.first()?)?;
            if name == "SCALABLE_VEC" {
                is_scalable = true;
            } else if let Some(number) = number_after('V', name) {
                count = Some(number);
            } else {
                break;
            }
            sig = &sig[1..];
        }
        let lanes = count.map(|count| Lanes { count, is_scalable });
        Some(IrType { element: self.scalar(sig)?, lanes })
    }

    fn scalar(&self, sig: &[i64]) -> Option<Scalar> {
        let (code, rest) = sig.split_first()?;
        Some(match (self.0.get(code)?.as_str(), rest) {
            ("F16", []) => Scalar::Half,
            ("BF16", []) => Scalar::BFloat,
            ("F32", []) => Scalar::Float,
            ("F64", []) => Scalar::Double,
            ("F128", []) => Scalar::Fp128,
            ("AMX", []) => Scalar::Amx,
            ("PTR", []) => Scalar::Pointer(0),
            ("ANYPTR" | "PTR_AS", [space]) => Scalar::Pointer((*space).try_into().ok()?),
            (name, []) => Scalar::Int(number_after('I', name)?),
            _ => return None,
        })
    }
}

/// Returns the number in a name such as `V16` or `I32`, if the name starts with `letter`.
fn number_after(letter: char, name: &str) -> Option<u32> {
    name.strip_prefix(letter)?.parse().ok()
}
