//! Works out the types of LLVM IR that rustc gives to the Rust types in stdarch's declarations.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;

use super::items::{Body, Function, TypeDefinition};
use super::tokens::{Tokens, group, split};
use crate::llvm::signatures::{IrType, Lanes, Scalar, Signature};

/// The longest chain of type definitions that is followed. It stops an alias that refers to itself.
const MAX_DEPTH: usize = 6;

/// The type definitions of all of stdarch by name, each with the path of its file.
pub struct TypeTable<'t>(pub HashMap<&'t str, Vec<(&'t Path, &'t TypeDefinition<'t>)>>);

/// What the meaning of a written type depends on.
#[derive(Clone, Copy)]
struct Scope<'t> {
    /// The file in which the type is written, relative to the sources of `core_arch`.
    file: &'t Path,
    pointer_bits: Option<u32>,
    /// The generic parameters of the enclosing type definition, each with its argument.
    arguments: &'t [(&'t str, Tokens<'t, 't>)],
    /// The scope in which `arguments` were written.
    caller: Option<&'t Scope<'t>>,
    depth: usize,
}

impl<'t> Scope<'t> {
    fn argument(&self, parameter: &str) -> Option<Tokens<'t, 't>> {
        self.arguments.iter().find(|(name, _)| *name == parameter).map(|(_, argument)| *argument)
    }
}

impl TypeTable<'_> {
    /// Returns the IR types of `function`, which is declared in `file`. The error is the first Rust
    /// type that could not be mapped.
    pub fn signature(&self, function: &Function<'_>, file: &Path) -> Result<Signature, String> {
        let pointer_bits = function.pointer_bits.or_else(|| pointer_bits_of_module(file));
        let scope = Scope { file, pointer_bits, arguments: &[], caller: None, depth: 0 };
        let results =
            self.fields(&function.result, scope).ok_or_else(|| function.result.concat())?;
        let parameter =
            |written: &Vec<&str>| self.single(written, scope).ok_or_else(|| written.concat());
        let parameters = function.parameters.iter().map(parameter).try_collect()?;
        Ok(Signature { results, parameters })
    }

    /// Maps a type that must be one scalar or vector in IR.
    fn single(&self, written: Tokens<'_, '_>, scope: Scope<'_>) -> Option<IrType> {
        self.fields(written, scope)?.into_iter().exactly_one().ok()
    }

    /// Maps a type to a list of IR types: none for `()`, one for a scalar or a vector, and one for
    /// each field of a struct or tuple.
    fn fields(&self, written: Tokens<'_, '_>, scope: Scope<'_>) -> Option<Vec<IrType>> {
        if scope.depth > MAX_DEPTH {
            return None;
        }
        match written {
            [] | ["!"] | ["(", ")"] => Some(Vec::new()),
            ["*", ..] => Some(vec![IrType::scalar(Scalar::Pointer(0))]),
            ["(", inside @ .., ")"] => self.of_struct(split(inside, ","), scope),
            _ => self.of_path(written, scope),
        }
    }

    fn of_struct<'f>(
        &self,
        fields: impl Iterator<Item = Tokens<'f, 'f>>,
        scope: Scope<'_>,
    ) -> Option<Vec<IrType>> {
        let scope = Scope { depth: scope.depth + 1, ..scope };
        let fields: Option<Vec<IrType>> = fields.map(|field| self.single(field, scope)).collect();
        // A struct with one field would be mistaken for that field.
        fields.filter(|fields| fields.len() > 1)
    }

    /// Maps a named type, such as `u8`, `simd::i8x16` or `Simd<u8, 1024>`.
    fn of_path(&self, mut written: Tokens<'_, '_>, scope: Scope<'_>) -> Option<Vec<IrType>> {
        while let [_module, ":", ":", rest @ ..] = written {
            written = rest;
        }
        let (name, rest) = written.split_first()?;
        let arguments = match group(rest, "<") {
            Some((arguments, [])) => split(arguments, ",").collect_vec(),
            None if rest.is_empty() => Vec::new(),
            _ => return None,
        };
        if let Some(argument) = scope.argument(name) {
            return self.fields(argument, Scope { depth: scope.depth, ..*scope.caller? });
        }
        if let Some(scalar) = primitive(name, scope.pointer_bits) {
            return Some(vec![IrType::scalar(scalar)]);
        }
        if let ("MaybeUninit", [inner]) = (*name, &arguments[..]) {
            return self.fields(inner, Scope { depth: scope.depth + 1, ..scope });
        }
        // Imports are not followed. Instead, the definitions that are nearest in the directory tree
        // are taken, and they have to agree. For example, two files define `HvxVector` differently.
        let nearness =
            |file: &Path| file.iter().zip(scope.file).take_while(|(a, b)| a == b).count();
        let nearest = self.0.get(name)?.iter().max_set_by_key(|(file, _)| nearness(file));
        let meanings = nearest.into_iter().map(|(file, definition)| {
            let names = definition.generics.iter().copied();
            let arguments = names.zip(arguments.iter().copied()).collect_vec();
            let depth = scope.depth + 1;
            let inner = Scope { file, arguments: &arguments, caller: Some(&scope), depth, ..scope };
            self.of_body(&definition.body, inner)
        });
        meanings.dedup().exactly_one().ok()?
    }

    fn of_body(&self, body: &Body<'_>, scope: Scope<'_>) -> Option<Vec<IrType>> {
        match body {
            Body::Like(written) => self.fields(written, scope),
            Body::Struct(fields) => self.of_struct(fields.iter().map(Vec::as_slice), scope),
            Body::Vector { element, count, is_scalable } => {
                let IrType { element, lanes: None } = self.single(element, scope)? else {
                    return None;
                };
                let count = scope.argument(count).map_or(count.to_string(), <[&str]>::concat);
                let lanes = Lanes { count: count.parse().ok()?, is_scalable: *is_scalable };
                Some(vec![IrType { element, lanes: Some(lanes) }])
            }
            Body::Unknown => None,
        }
    }
}

fn primitive(name: &str, pointer_bits: Option<u32>) -> Option<Scalar> {
    Some(match name {
        "bool" => Scalar::Int(1),
        "i8" | "u8" => Scalar::Int(8),
        "i16" | "u16" => Scalar::Int(16),
        "i32" | "u32" => Scalar::Int(32),
        "i64" | "u64" => Scalar::Int(64),
        "i128" | "u128" => Scalar::Int(128),
        "isize" | "usize" => Scalar::Int(pointer_bits?),
        "f16" => Scalar::Half,
        "f32" => Scalar::Float,
        "f64" => Scalar::Double,
        "f128" => Scalar::Fp128,
        _ => return None,
    })
}

/// The size of `usize` in `file`, if it is in a module that is only for 64-bit targets, such as
/// `powerpc64`. A module such as `wasm32` also serves 64-bit targets, so its name tells nothing.
fn pointer_bits_of_module(file: &Path) -> Option<u32> {
    let module = file.iter().next()?;
    // `x86_64` and `aarch64` are missing, because they have targets with 32-bit pointers.
    if ["powerpc64", "riscv64", "loongarch64"].contains(&module.to_str()?) {
        Some(64)
    } else {
        None
    }
}
