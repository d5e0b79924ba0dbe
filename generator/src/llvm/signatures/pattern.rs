//! The types that an intrinsic allows for one result or parameter, and the matching of a function's
//! types against them. The rules are those of `matchIntrinsicType` in LLVM's `Intrinsics.cpp`.

use std::fmt;

use super::{IrType, Lanes, Scalar, Signature};

/// What an intrinsic's definition allows for one of its results or parameters.
#[derive(Clone, Copy)]
pub enum Pattern {
    Fixed(IrType),
    /// The intrinsic is overloaded on this type: the caller chooses it.
    Any(Overload),
    /// The type follows from the caller's choice for the `Any` pattern with this index. For example,
    /// `LLVMMatchType<0>` is `Derived(0, Derivation::Same)`.
    Derived(usize, Derivation),
}

/// The limits on a type that the caller of an overloaded intrinsic chooses.
#[derive(Clone, Copy)]
pub struct Overload {
    pub family: Family,
    /// Whether the type must be a vector or must be a scalar. `None` allows both.
    pub is_vector: Option<bool>,
}

/// The element types that an overloaded type may have.
#[derive(Clone, Copy)]
pub enum Family {
    All,
    Integer,
    Float,
    Pointer,
}

/// How a type of an overloaded intrinsic is computed from another one. The examples start from
/// `<4 x i32>`.
#[derive(Clone, Copy)]
pub enum Derivation {
    Same,
    /// Elements of twice the size: `<4 x i64>`.
    Extended,
    /// Elements of half the size: `<4 x i16>`.
    Truncated,
    /// The element type: `i32`.
    Element,
    /// The number of elements is divided by this number. With 2, it is `<2 x i32>`.
    Fraction(u32),
    /// Each element is split in two, this many times. With 1, it is `<8 x i16>`.
    Subdivided(u32),
    /// Integer elements of the same size.
    Integers,
    /// The same number of elements, but of this type. With `i1`, it is `<4 x i1>`.
    WithElement(Scalar),
}

impl Overload {
    fn allows(self, chosen: IrType) -> bool {
        let is_in_family = match self.family {
            Family::All => true,
            Family::Integer => matches!(chosen.element, Scalar::Int(_)),
            Family::Float => chosen.element.is_float(),
            Family::Pointer => matches!(chosen.element, Scalar::Pointer(_)),
        };
        is_in_family && self.is_vector.is_none_or(|is_vector| is_vector == chosen.lanes.is_some())
    }
}

impl Derivation {
    /// Computes the derived type. Returns `None` if there is none, as for the element of a scalar.
    fn apply(self, from: IrType) -> Option<IrType> {
        let with_element = |element| IrType { element, ..from };
        let with_count = |count| from.lanes.map(|lanes| Lanes { count, ..lanes });
        let count = from.lanes.map(|lanes| lanes.count);
        Some(match self {
            Derivation::Same => from,
            Derivation::Extended => match from.element {
                Scalar::Int(bits) => with_element(Scalar::Int(bits.checked_mul(2)?)),
                _ => return None,
            },
            Derivation::Truncated => with_element(halved(from.element)?),
            Derivation::Element => from.lanes.map(|_| IrType::scalar(from.element))?,
            Derivation::Fraction(divisor) => {
                IrType { lanes: with_count(count?.checked_div(divisor)?), ..from }
            }
            Derivation::Subdivided(times) => IrType {
                element: (0..times).try_fold(from.element, |element, _| halved(element))?,
                lanes: with_count(count?.checked_mul(1 << times)?),
            },
            Derivation::Integers => with_element(Scalar::Int(from.element.bits()?)),
            Derivation::WithElement(element) => with_element(element),
        })
    }
}

/// The type of the same family that has half as many bits as `element`.
fn halved(element: Scalar) -> Option<Scalar> {
    match element {
        Scalar::Int(bits) => Some(Scalar::Int(bits / 2)),
        Scalar::Double => Some(Scalar::Float),
        Scalar::Float => Some(Scalar::Half),
        _ => None,
    }
}

impl Signature<Pattern> {
    /// Whether a function with the types `declared` is a valid declaration of this intrinsic.
    pub fn allows(&self, declared: &Signature) -> bool {
        if self.results.len() != declared.results.len()
            || self.parameters.len() != declared.parameters.len()
        {
            return false;
        }
        let pairs = || self.types().zip(declared.types().copied());
        let overloads = pairs().filter(|(pattern, _)| matches!(pattern, Pattern::Any(_)));
        let chosen: Vec<IrType> = overloads.map(|(_, chosen)| chosen).collect();
        pairs().all(|(pattern, actual)| match *pattern {
            Pattern::Fixed(fixed) => fixed == actual,
            Pattern::Any(overload) => overload.allows(actual),
            Pattern::Derived(index, how) => {
                chosen.get(index).and_then(|from| how.apply(*from)) == Some(actual)
            }
        })
    }

    /// The only types that this intrinsic can have, or `None` if it is overloaded.
    pub fn fixed(&self) -> Option<Signature> {
        let fixed = |patterns: &[Pattern]| -> Option<Vec<IrType>> {
            let fixed_type = |pattern: &Pattern| match pattern {
                Pattern::Fixed(fixed) => Some(*fixed),
                _ => None,
            };
            patterns.iter().map(fixed_type).collect()
        };
        Some(Signature { results: fixed(&self.results)?, parameters: fixed(&self.parameters)? })
    }
}

/// Formats a pattern for a message, as in `any integer` or `like overload 0`.
impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Pattern::Fixed(fixed) => write!(f, "{fixed}"),
            Pattern::Any(Overload { family, is_vector }) => {
                let family = match family {
                    Family::All => "",
                    Family::Integer => " integer",
                    Family::Float => " float",
                    Family::Pointer => " pointer",
                };
                let shape = match is_vector {
                    Some(true) => " vector",
                    Some(false) => " scalar",
                    None => "",
                };
                write!(f, "any{family}{shape}")
            }
            Pattern::Derived(index, Derivation::Same) => write!(f, "like overload {index}"),
            Pattern::Derived(index, _) => write!(f, "derived from overload {index}"),
        }
    }
}
