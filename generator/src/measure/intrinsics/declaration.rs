//! From the declaration that LLVM prints of an intrinsic, to the calls that are worth trying.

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

/// The types that an overload is tried with, each as IR and as an overload's name spells it.
type Overload = (&'static str, &'static str);

const POINTERS: [Overload; 5] = [
    ("ptr", "p0"),
    ("ptr addrspace(3)", "p3"),
    ("ptr addrspace(1)", "p1"),
    ("ptr addrspace(4)", "p4"),
    ("ptr addrspace(5)", "p5"),
];

/// `i128` is left out, as LLVM never ends on some intrinsics with it.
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

/// The values that are tried for a constant whose range is not declared. 128 is a cache line.
const CONSTANTS: [i64; 3] = [0, 1, 128];

pub struct Declaration {
    /// Where the intrinsic is overloaded, its types are markers.
    result: String,
    parameters: Vec<Parameter>,
}

struct Parameter {
    ty: String,
    is_constant: bool,
    /// The least value of the declared range, if there is one.
    least: Option<i64>,
}

fn marker(slot: usize) -> String {
    format!("ptr addrspace({})", MARKER_SPACES.start as usize + slot)
}

impl Declaration {
    /// Parses a line such as `declare i32 @llvm.nvvm.x(ptr readonly, i32 immarg range(i32 0, 3))`.
    pub fn parse(line: &str) -> Option<Declaration> {
        const TYPE: &str = r"\{.*\}|ptr addrspace\(\d+\)|<\d+ x \w+>|\w+";
        static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
            let whole = format!(r"({TYPE}) @[^(]*\((.*)\)");
            // A comma within an attribute's brackets ends no parameter.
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

    /// How many types an overload's name has.
    fn slots(&self) -> usize {
        let types = || self.parameters.iter().map(|own| &own.ty).chain([&self.result]);
        let is_used = |slot: &usize| types().any(|ty| ty.contains(&marker(*slot)));
        (0..MARKER_SPACES.len()).take_while(is_used).count()
    }

    /// The calls to try, likeliest first. LLVM's verifier refuses many of them.
    pub fn calls(&self) -> Vec<Call> {
        let mut calls = self.calls_with(&[&POINTERS[..], &VALUES[..]].concat());
        // Some are selected only with a constant, though they declare none: `bar.sync` in LLVM 18.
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

    /// For each type of value, its suffix and the calls whose first overloaded type it is. One type
    /// may need a newer arch than another, which is not so for pointers.
    pub fn calls_by_value_type(&self) -> Vec<(&'static str, Vec<Call>)> {
        let is_overloaded = self.slots() > 0;
        let values = VALUES.iter().filter(|_| is_overloaded);
        values.map(|value| (value.1, self.calls_with(&[*value]))).collect()
    }

    /// The calls whose first overloaded type is one of `first`. Each later one is a pointer.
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

    fn call(&self, overload: &[&Overload], constant: i64) -> Call {
        let filled = |ty: &str| {
            let slots = overload.iter().enumerate();
            slots.fold(ty.to_owned(), |ty, (slot, (real, _))| ty.replace(&marker(slot), real))
        };
        let argument = |own: &Parameter| {
            let unranged = if own.ty == "i1" { 0 } else { constant };
            // A declaration with markers for values has lost its attributes, so a flag is tried both ways.
            let is_constant =
                own.is_constant || (own.ty == "i1" && constant != 0 && !overload.is_empty());
            (filled(&own.ty), is_constant.then(|| own.least.unwrap_or(unranged)))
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
