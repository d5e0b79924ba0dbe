//! Parses and evaluates the `if` guard of a match arm in rustc's `to_llvm_features`. Such a guard
//! tests `major`, the LLVM version, or `s`, the name of the feature.

use syn::{BinOp, Expr, UnOp};

use super::declarations::string;
use super::source::spelt;

pub enum Guard {
    /// The condition `major < N`. It has a variant to itself because `patch` writes this form for a
    /// feature that older LLVM versions lack, and may remove such arms again.
    Before(u16),
    /// A comparison of the LLVM version other than `<`, such as `major >= 24`. It holds the
    /// comparison operator as a function, and the number on the right.
    Major(fn(&u16, &u16) -> bool, u16),
    /// A test of how the feature's name starts, such as `s.starts_with("avx512")`.
    Prefix(String),
    Not(Box<Guard>),
    Both(Box<Guard>, Box<Guard>),
    Either(Box<Guard>, Box<Guard>),
}

impl Guard {
    /// Parses the condition `expr`. Returns `None` if any part of it has a form that we do not
    /// know.
    pub fn read(expr: &Expr) -> Option<Guard> {
        let boxed = |part: &Expr| Guard::read(part).map(Box::new);
        match expr {
            Expr::Paren(inner) => Guard::read(&inner.expr),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Not(_)) => {
                Some(Guard::Not(boxed(&unary.expr)?))
            }
            Expr::Binary(binary) => match binary.op {
                BinOp::And(_) => Some(Guard::Both(boxed(&binary.left)?, boxed(&binary.right)?)),
                BinOp::Or(_) => Some(Guard::Either(boxed(&binary.left)?, boxed(&binary.right)?)),
                _ if ["major", "get_version().0"].contains(&spelt(&binary.left).as_str()) => {
                    let version = spelt(&binary.right).parse().ok()?;
                    match binary.op {
                        BinOp::Lt(_) => Some(Guard::Before(version)),
                        operator => Some(Guard::Major(comparison(operator)?, version)),
                    }
                }
                _ => None,
            },
            Expr::MethodCall(call)
                if spelt(&call.receiver) == "s" && call.method == "starts_with" =>
            {
                string(call.args.first()?).map(Guard::Prefix)
            }
            _ => None,
        }
    }

    pub fn holds(&self, name: &str, major: u16) -> bool {
        match self {
            Guard::Before(version) => major < *version,
            Guard::Major(compare, version) => compare(&major, version),
            Guard::Prefix(prefix) => name.starts_with(prefix),
            Guard::Not(guard) => !guard.holds(name, major),
            Guard::Both(a, b) => a.holds(name, major) && b.holds(name, major),
            Guard::Either(a, b) => a.holds(name, major) || b.holds(name, major),
        }
    }
}

fn comparison(operator: BinOp) -> Option<fn(&u16, &u16) -> bool> {
    match operator {
        BinOp::Le(_) => Some(u16::le),
        BinOp::Eq(_) => Some(u16::eq),
        BinOp::Ne(_) => Some(u16::ne),
        BinOp::Ge(_) => Some(u16::ge),
        BinOp::Gt(_) => Some(u16::gt),
        _ => None,
    }
}
