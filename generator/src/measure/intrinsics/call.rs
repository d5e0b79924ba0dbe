//! One call of an intrinsic, with its types and constants, and a kernel that makes the call.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use crate::support::diagnostic::list;

/// How every name starts. The stored names leave it out.
pub const PREFIX: &str = "llvm.nvvm.";

/// A call without the intrinsic's name. It displays as `i32 @.p3(ptr addrspace(3), i32 1)`.
#[derive(Clone, PartialEq)]
pub struct Call {
    pub result: String,
    /// The types of an overload as its name spells them, such as `.p3`.
    pub suffix: String,
    /// Each argument's type, and its value if that is a constant.
    pub arguments: Vec<(String, Option<i64>)>,
}

pub const TRIPLE: &str = "nvptx64-nvidia-cuda";

/// Whether the intrinsic `name` reads a texture through a sampler. Its PTX is valid only under
/// `texmode_independent`, which LLVM writes for OpenCL's triple alone, so we add that for ptxas.
pub fn takes_a_sampler(name: &str) -> bool {
    (name.starts_with("tex.") || name.starts_with("tld4.")) && !name.contains(".unified.")
}

impl Call {
    /// Whether the intrinsic's name alone does not tell the call.
    pub fn has_choices(&self) -> bool {
        self.has_constants() || !self.suffix.is_empty()
    }

    pub fn has_constants(&self) -> bool {
        self.arguments.iter().any(|(_, value)| value.is_some())
    }

    /// The call as it displays, with the intrinsic's whole name in it.
    pub fn shown(&self, name: &str) -> String {
        self.to_string().replacen('@', &format!("@{PREFIX}{name}"), 1)
    }

    /// A kernel `k{number}` that calls the intrinsic `name`. It loads each argument and stores the
    /// result, or LLVM would fold the call away.
    pub fn kernel(&self, name: &str, number: usize) -> String {
        // LLVM 20 fails on a sampler that is loaded from memory.
        let handle = if takes_a_sampler(name) { ", i64 %handle" } else { "" };
        let mut text = format!("define ptx_kernel void @k{number}(ptr %p{handle}) {{\n");
        let mut arguments: Vec<String> = Vec::new();
        for (index, (ty, value)) in self.arguments.iter().enumerate() {
            match value {
                Some(value) => arguments.push(format!("{ty} {value}")),
                None if ty == "i64" && !handle.is_empty() => {
                    arguments.push("i64 %handle".to_owned())
                }
                None => {
                    text += &format!("%a{index} = load volatile {ty}, ptr %p\n");
                    arguments.push(format!("{ty} %a{index}"));
                }
            }
        }
        let Call { result, suffix, .. } = self;
        let call = format!("call {result} @{PREFIX}{name}{suffix}({})", list(arguments));
        text += &match result.as_str() {
            "void" => call,
            _ => format!("%r = {call}\nstore volatile {result} %r, ptr %p"),
        };
        text + "\nret void\n}\n"
    }

    pub fn declaration(&self, name: &str) -> String {
        let types = list(self.arguments.iter().map(|(ty, _)| ty));
        format!("declare {} @{PREFIX}{name}{}({types})\n", self.result, self.suffix)
    }

    /// A whole module of IR with one kernel.
    pub fn module(&self, name: &str) -> String {
        self.kernel(name, 0) + &self.declaration(name)
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let argument = |(ty, value): &(String, Option<i64>)| match value {
            Some(value) => format!("{ty} {value}"),
            None => ty.clone(),
        };
        let arguments = self.arguments.iter().map(argument).join(", ");
        write!(f, "{} @{}({arguments})", self.result, self.suffix)
    }
}

impl FromStr for Call {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Call, Self::Err> {
        const EXPECTED: &str = "expected a call such as `i32 @.p3(ptr addrspace(3), i32 1)`";

        // The text is copied into commands and pages, so it may hold nothing that needs escaping.
        if !text.chars().all(|c| c.is_ascii_alphanumeric() || " @.,()<>{}-".contains(c)) {
            return Err(EXPECTED);
        }
        let (result, rest) = text.split_once(" @").ok_or(EXPECTED)?;
        let parts = rest.strip_suffix(')').and_then(|rest| rest.split_once('('));
        let (suffix, arguments) = parts.ok_or(EXPECTED)?;
        let argument = |text: &str| match text.split_once(' ').map(|(ty, last)| (ty, last.parse()))
        {
            Some((ty, Ok(value))) => (ty.to_owned(), Some(value)),
            _ => (text.to_owned(), None),
        };
        let arguments = arguments.split_terminator(", ").map(argument).collect();
        Ok(Call { result: result.to_owned(), suffix: suffix.to_owned(), arguments })
    }
}
