//! Parses the `declare` line of an intrinsic, and generates test calls for it. That means choosing
//! concrete types for an overloaded intrinsic, and values for arguments that must be constants.

use std::ops::Range;
use std::sync::LazyLock;

use itertools::{Itertools, iproduct};
use regex_lite::Regex;

use super::call::Call;

/// Address spaces that NVPTX does not use. LLVM can print the declaration of an overloaded
/// intrinsic only for concrete types, so we pass it pointers into these spaces as markers:
/// `ptr addrspace(100)` stands for the first overloaded type, `ptr addrspace(101)` for the second,
/// and so on. LLVM allows at most 256 overloaded types.
pub const MARKER_SPACES: Range<u32> = 100..356;

/// A type, spelled first as in IR and then as in the name of an overloaded intrinsic, such as
/// `("float", "f32")`.
type Overload = (&'static str, &'static str);

/// The pointer types that an overloaded intrinsic is tried with, likeliest first.
const POINTERS: [Overload; 5] = [
    ("ptr", "p0"),
    ("ptr addrspace(3)", "p3"),
    ("ptr addrspace(1)", "p1"),
    ("ptr addrspace(4)", "p4"),
    ("ptr addrspace(5)", "p5"),
];

/// The non-pointer types that an overloaded intrinsic is tried with. `i128` is left out, because it
/// makes LLVM loop forever on some intrinsics.
const VALUES: [Overload; 9] = [
    ("i32", "i32"),
    ("float", "f32"),
    ("i64", "i64"),
    ("double", "f64"),
    ("i16", "i16"),
    ("half", "f16"),
    ("<2 x half>", "v2f16"),
    ("bfloat", "bf16"),
    ("<2 x bfloat>", "v2bf16"),
];

/// The values to try for an `immarg` parameter that has no `range` attribute. Some intrinsics
/// accept only 128, the size of a cache line.
const CONSTANTS: [i64; 3] = [0, 1, 128];

/// The signature of an intrinsic. An overloaded type appears in it as a pointer into one of
/// `MARKER_SPACES`.
pub struct Declaration {
    /// The result type, as it is written in IR.
    result: String,
    parameters: Vec<Parameter>,
}

struct Parameter {
    ty: String,
    /// Whether the parameter has the `immarg` attribute, so that its argument must be a constant.
    is_constant: bool,
    /// The lower bound of the parameter's `range` attribute, if it has one.
    least: Option<i64>,
}

/// The placeholder type that stands for the overloaded type number `slot`, such as `ptr
/// addrspace(100)` for 0.
fn marker(slot: usize) -> String {
    format!("ptr addrspace({})", MARKER_SPACES.start as usize + slot)
}

impl Declaration {
    /// Parses a line such as `declare i32 @llvm.nvvm.x(ptr readonly, i32 immarg range(i32 0, 3))`.
    pub fn parse(line: &str) -> Option<Declaration> {
        const TYPE: &str = r"\{.*\}|ptr addrspace\(\d+\)|<\d+ x \w+>|\w+";
        static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            let whole = format!(r"({TYPE}) @[^(]*\((.*)\)");
            // A comma inside an attribute, as in `range(i32 0, 3)`, does not end the parameter.
            let parameter = format!(r"({TYPE})((?:[^,(]|\([^)]*\))*)");
            [&whole, &parameter, r"range\(\w+ (-?\d+),"]
                .map(|pattern| Regex::new(pattern).expect("a valid pattern"))
        });
        let [whole, parameter, range] = &*PATTERNS;
        let parts = whole.captures(line)?;
        let parameters = parameter.captures_iter(&parts[2]).map(|parts| Parameter {
            ty: parts[1].to_owned(),
            is_constant: parts[2].contains("immarg"),
            least: range.captures(&parts[2]).and_then(|range| range[1].parse().ok()),
        });
        Some(Declaration { result: parts[1].to_owned(), parameters: parameters.collect() })
    }

    /// The number of overloaded types in the signature. It is 0 if the intrinsic is not overloaded.
    fn slots(&self) -> usize {
        let types = || self.parameters.iter().map(|parameter| &parameter.ty).chain([&self.result]);
        let is_used = |slot: &usize| types().any(|ty| ty.contains(&marker(*slot)));
        (0..MARKER_SPACES.len()).take_while(is_used).count()
    }

    /// The test calls for this intrinsic, with the likeliest first. Many are invalid, because we
    /// cannot tell which types an overload allows, so the caller must run LLVM's verifier on each.
    pub fn calls(&self) -> Vec<Call> {
        let mut calls = self.calls_with(&[&POINTERS[..], &VALUES[..]].concat());
        // Some intrinsics are selected only with constant arguments although they have no `immarg`,
        // such as `bar.sync` in LLVM 18. So a call with zeros is tried too.
        if let [only] = &calls[..]
            && only.arguments.iter().any(|(ty, _)| ty == "i32")
        {
            let mut call = only.clone();
            let numbers = call.arguments.iter_mut().filter(|(ty, _)| ty == "i32");
            numbers.for_each(|(_, value)| *value = value.or(Some(0)));
            calls.push(call);
        }
        calls
    }

    /// For each non-pointer type, its suffix, such as `f16`, and the test calls that use it as the
    /// first overloaded type. These types are measured separately, because one may need a newer
    /// arch than another. The list is empty if the intrinsic is not overloaded.
    pub fn calls_by_value_type(&self) -> Vec<(&'static str, Vec<Call>)> {
        let is_overloaded = self.slots() > 0;
        let values = VALUES.iter().filter(|_| is_overloaded);
        values.map(|value| (value.1, self.calls_with(&[*value]))).collect()
    }

    /// The test calls whose first overloaded type is one of `first`. Every further overloaded type
    /// is a pointer.
    fn calls_with(&self, first: &[Overload]) -> Vec<Call> {
        let choices = (0..self.slots()).map(|slot| if slot == 0 { first } else { &POINTERS });
        let overloads = choices.multi_cartesian_product().collect_vec();
        let mut calls: Vec<Call> = Vec::new();
        for (overload, constant) in iproduct!(&overloads, CONSTANTS) {
            let call = self.call(overload, constant);
            if !calls.contains(&call) {
                calls.push(call);
            }
        }
        calls
    }

    /// Builds one call. `overload` has a concrete type for each overloaded type, and `constant` is
    /// the value for each `immarg` parameter that has no declared range and is not an `i1`.
    fn call(&self, overload: &[&Overload], constant: i64) -> Call {
        let filled = |ty: &str| {
            let slots = overload.iter().enumerate();
            slots.fold(ty.to_owned(), |ty, (slot, (real, _))| ty.replace(&marker(slot), real))
        };
        let argument = |parameter: &Parameter| {
            let unranged = if parameter.ty == "i1" { 0 } else { constant };
            // If our pointer markers are not valid types for an overloaded intrinsic, LLVM prints
            // it without attributes such as `immarg`. So its `i1` parameters are tried both as
            // variables and as constants.
            let is_constant = parameter.is_constant
                || (parameter.ty == "i1" && constant != 0 && !overload.is_empty());
            (filled(&parameter.ty), is_constant.then(|| parameter.least.unwrap_or(unranged)))
        };
        Call {
            result: filled(&self.result),
            suffix: overload.iter().map(|(_, suffix)| format!(".{suffix}")).collect(),
            arguments: self.parameters.iter().map(argument).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overloads_and_constants_are_filled_in_and_attributes_are_dropped() {
        let line = "declare noundef range(i32 0, 9) { i32, ptr addrspace(100) } @llvm.nvvm.x.p100(\
                    ptr addrspace(101) captures(address, provenance), <2 x half>, \
                    i32 immarg range(i32 24, 257), i64 immarg) #3";
        let declaration = Declaration::parse(line).unwrap();
        let (suffix, calls) = &declaration.calls_by_value_type()[1];
        let shown = "{ i32, float } @.f32.p0(ptr, <2 x half>, i32 24, i64 1)";
        assert_eq!((*suffix, calls[1].to_string().as_str()), ("f32", shown));
        assert!(shown.parse() == Ok(calls[1].clone()));
        assert_eq!(Declaration::parse("declare void @llvm.nvvm.y() #0").unwrap().calls().len(), 1);
    }
}
