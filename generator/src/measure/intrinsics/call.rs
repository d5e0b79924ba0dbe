//! Describes one test call of an intrinsic, and writes a kernel in LLVM IR that makes the call.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use crate::support::diagnostic::list;

/// The prefix of every NVVM intrinsic's name. The files in `vendor-td/intrinsics/` omit it.
pub const PREFIX: &str = "llvm.nvvm.";

/// The types and constant arguments of one call of an intrinsic. It does not include the
/// intrinsic's name, and displays as `i32 @.p3(ptr addrspace(3), i32 1)`.
#[derive(Clone, PartialEq)]
pub struct Call {
    pub result: String,
    /// The suffix that selects an overload, such as `.p3`. It is empty if the intrinsic is not
    /// overloaded.
    pub suffix: String,
    /// Each argument's type, and its value if that is a constant.
    pub arguments: Vec<(String, Option<i64>)>,
}

pub const TRIPLE: &str = "nvptx64-nvidia-cuda";

/// Whether the intrinsic `name`, given without `llvm.nvvm.`, reads a texture through a separate
/// sampler. ptxas accepts such PTX only if `.target` has the option `texmode_independent`. LLVM
/// writes that option only for OpenCL, so we add it ourselves.
pub fn takes_a_sampler(name: &str) -> bool {
    (name.starts_with("tex.") || name.starts_with("tld4.")) && !name.contains(".unified.")
}

impl Call {
    /// Whether we had to choose constants or overloaded types for this call, so that it cannot be
    /// rebuilt from the intrinsic's name alone.
    pub fn has_choices(&self) -> bool {
        self.has_constants() || !self.suffix.is_empty()
    }

    pub fn has_constants(&self) -> bool {
        self.arguments.iter().any(|(_, value)| value.is_some())
    }

    /// Formats this call with the intrinsic `name` filled in, as in `void @llvm.nvvm.st.bulk(ptr,
    /// i64, i64 0)`.
    pub fn shown(&self, name: &str) -> String {
        self.to_string().replacen('@', &format!("@{PREFIX}{name}"), 1)
    }

    /// The IR of a kernel `k{number}` that calls the intrinsic `name`. The arguments come from
    /// volatile loads and the result goes to a volatile store, so that LLVM cannot optimise the
    /// call away.
    pub fn kernel(&self, name: &str, number: usize) -> String {
        // LLVM 20 fails on a texture or sampler handle that is loaded from memory, so the handle is
        // a parameter of the kernel.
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

    /// A complete IR module with one kernel that calls the intrinsic `name`.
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

        // The text is copied into shell commands and Markdown, so it must not contain anything that
        // needs escaping.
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
