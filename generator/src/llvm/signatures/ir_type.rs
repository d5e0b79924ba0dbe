//! The types of LLVM IR that intrinsics take and return.

use std::fmt;

use crate::support::diagnostic::list;

/// A scalar type of LLVM IR, or the element type of a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// An integer with this many bits.
    Int(u32),
    Half,
    BFloat,
    Float,
    Double,
    Fp128,
    /// A pointer into this address space.
    Pointer(u32),
    /// A tile of x86's AMX extension, `x86_amx`.
    Amx,
}

/// The number of elements of a vector type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lanes {
    pub count: u32,
    /// Whether `count` is multiplied by a factor that depends on the CPU, as in
    /// `<vscale x 4 x i32>`.
    pub is_scalable: bool,
}

/// A scalar or vector type of LLVM IR. It is displayed in the syntax of IR, such as `<4 x i32>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IrType {
    pub element: Scalar,
    /// `None` for a scalar type.
    pub lanes: Option<Lanes>,
}

/// The types of a function. A function that returns `void` has no `results`, and one that returns a
/// struct has a result for each field.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature<T = IrType> {
    pub results: Vec<T>,
    pub parameters: Vec<T>,
}

impl Scalar {
    /// The size in bits. It is `None` for a pointer, whose size depends on the target.
    pub fn bits(self) -> Option<u32> {
        match self {
            Scalar::Int(bits) => Some(bits),
            Scalar::Half | Scalar::BFloat => Some(16),
            Scalar::Float => Some(32),
            Scalar::Double => Some(64),
            Scalar::Fp128 => Some(128),
            Scalar::Amx => Some(8192),
            Scalar::Pointer(_) => None,
        }
    }

    pub fn is_float(self) -> bool {
        !matches!(self, Scalar::Int(_) | Scalar::Pointer(_) | Scalar::Amx)
    }
}

impl IrType {
    pub fn scalar(element: Scalar) -> IrType {
        IrType { element, lanes: None }
    }

    /// A vector of exactly `count` elements.
    pub fn vector(count: u32, element: Scalar) -> IrType {
        IrType { element, lanes: Some(Lanes { count, is_scalable: false }) }
    }
}

impl<T> Signature<T> {
    /// The results, followed by the parameters.
    pub fn types(&self) -> impl Iterator<Item = &T> {
        self.results.iter().chain(&self.parameters)
    }
}

impl<T: fmt::Display> Signature<T> {
    /// The return type in the syntax of IR, such as `void`, `i32` or `{ i8, i32 }`.
    pub fn return_type(&self) -> String {
        match &self.results[..] {
            [] => "void".to_owned(),
            [only] => only.to_string(),
            fields => format!("{{ {} }}", list(fields)),
        }
    }
}

impl<T: fmt::Display> fmt::Display for Signature<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.return_type(), list(&self.parameters))
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Scalar::Int(bits) => write!(f, "i{bits}"),
            Scalar::Half => f.write_str("half"),
            Scalar::BFloat => f.write_str("bfloat"),
            Scalar::Float => f.write_str("float"),
            Scalar::Double => f.write_str("double"),
            Scalar::Fp128 => f.write_str("fp128"),
            Scalar::Pointer(0) => f.write_str("ptr"),
            Scalar::Pointer(space) => write!(f, "ptr addrspace({space})"),
            Scalar::Amx => f.write_str("x86_amx"),
        }
    }
}

impl fmt::Display for IrType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let element = self.element;
        match self.lanes {
            None => write!(f, "{element}"),
            Some(Lanes { count, is_scalable: false }) => write!(f, "<{count} x {element}>"),
            Some(Lanes { count, is_scalable: true }) => write!(f, "<vscale x {count} x {element}>"),
        }
    }
}
