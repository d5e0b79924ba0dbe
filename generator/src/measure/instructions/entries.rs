//! Parses `instructions.toml`, which lists the instructions that `query --needs` knows. Each entry
//! has a name, a sample line of PTX, and optionally a line of IR that calls LLVM's intrinsic for
//! it.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;

use crate::llvm::source::sha256;
use crate::support::diagnostic::{Place, Result, Text};
use crate::support::toml_file::{Keyed, from_toml};

/// Declares the registers that an entry's line of PTX may use.
const REGISTERS: &str =
    ".reg .pred p<4>; .reg .b8 b<4>; .reg .b16 h<4>; .reg .b32 r<16>; .reg .b64 d<4>;";

/// Declares the values that an entry's line of IR may use as arguments.
const IR_PARAMETERS: &str = "i32 %r, i64 %d, bfloat %a, float %f, double %w, <2 x half> %h, \
    <2 x bfloat> %b, ptr %p, ptr addrspace(1) %g, ptr addrspace(3) %s, ptr addrspace(6) %t, \
    ptr addrspace(7) %c";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lines {
    ptx: String,
    ir: Option<String>,
    ptxas_name: Option<String>,
}

/// One instruction of `instructions.toml`.
#[derive(Clone)]
pub struct InstructionEntry {
    /// The instruction's name, in lower case.
    pub name: String,
    /// A line of PTX that uses the instruction, such as `nanosleep.u32 r0;`.
    pub ptx: String,
    /// A call that LLVM compiles to the instruction, such as `call void @llvm.nvvm.nanosleep(i32
    /// %r)`.
    pub ir: Option<String>,
    /// The words by which ptxas's errors name the line of PTX, such as `wgmma.fence`.
    pub ptxas_name: Option<String>,
    pub place: Place,
}

/// Parses `instructions.toml`. The entries are in the order of the file.
pub fn parse_entries(text: &Arc<Text>) -> Result<Vec<InstructionEntry>> {
    let file: Keyed<Lines> = from_toml(text)?;
    if file.is_empty() {
        let error = text.place(0).error("this file has no instruction");
        return Err(error.help("delete it to use the program's own"));
    }
    let mut entries: Vec<InstructionEntry> = Vec::new();
    let mut by_constant: BTreeMap<String, String> = BTreeMap::new();
    for (key, lines) in file.into_iter().sorted_by_key(|(key, _)| key.span().start) {
        let entry = InstructionEntry {
            name: key.get_ref().trim().to_lowercase(),
            ptx: lines.ptx.trim().to_owned(),
            ir: lines.ir.map(|ir| ir.trim().to_owned()),
            ptxas_name: lines.ptxas_name,
            place: text.place(key.span().start),
        };
        entry.check()?;
        let constant = entry.constant();
        if let Some(other) = by_constant.insert(constant.clone(), entry.name.clone()) {
            let name = &entry.name;
            return Err(entry.place.error(format!("{other} and {name} would both be {constant}")));
        }
        entries.push(entry);
    }
    Ok(entries)
}

impl InstructionEntry {
    /// Checks the form of the name and of each line. The name and the line of PTX are copied into
    /// Rust, CMake, Markdown and SVG, so they must need no escaping.
    fn check(&self) -> Result<()> {
        let name = &self.name;
        let is_name_part = |c: char| c.is_ascii_alphanumeric() || c == '.' || c == '_';
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.chars().all(is_name_part) {
            let message = "a name starts with a letter, and has only letters, digits, `.` and `_`";
            return Err(self.place.error(message));
        }
        let is_plain = |c: char| c == ' ' || (c.is_ascii_graphic() && !"`\\".contains(c));
        if !self.ptx.ends_with(';') || !self.ptx.chars().all(is_plain) {
            let message = format!("the `ptx` of {name} must be one line of PTX that ends in `;`");
            return Err(self.place.error(message));
        }
        if self.ir.is_some() && self.ir_module().is_none() {
            let message = format!("the `ir` of {name} must have the form `call TYPE @NAME(...)`");
            return Err(self.place.error(message));
        }
        Ok(())
    }

    /// The name of the instruction's constant in the generated Rust crate, such as `CP_ASYNC`.
    pub fn constant(&self) -> String {
        constant_for(&self.name)
    }

    /// The opcode of the line of PTX, with its modifiers. For `@p0 nanosleep.u32 r0;` it is
    /// `nanosleep.u32`.
    pub fn opcode(&self) -> &str {
        let mut words = self.ptx.split([' ', ';']);
        words.find(|word| word.starts_with(|c: char| c.is_ascii_alphabetic())).unwrap_or_default()
    }

    /// The name of the function that the entry's IR calls.
    pub fn intrinsic(&self) -> Option<&str> {
        let (_, rest) = self.ir.as_ref()?.split_once('@')?;
        rest.split('(').next().map(str::trim)
    }

    /// Whether this entry's IR passes the same value for every argument that is a constant in
    /// `call`. `call` is a call of the same intrinsic, such as `void @llvm.nvvm.x(ptr, i32 0)`.
    pub fn passes_constants_of(&self, call: &str) -> bool {
        let ours = constant_arguments(self.ir.as_deref().unwrap_or_default());
        let mut theirs = constant_arguments(call).into_iter().enumerate();
        theirs.all(|(index, constant)| constant.is_none() || ours.get(index) == Some(&constant))
    }

    /// The alphanumeric words of the line of PTX, such as `ld`, `b128` and `q1`.
    fn words(&self) -> impl Iterator<Item = &str> {
        self.ptx.split(|c: char| !c.is_ascii_alphanumeric())
    }

    /// A short hash of the entry's PTX and IR. It is stored with the entry's measurement, so that a
    /// later edit of either line can be detected.
    pub fn digest(&self) -> String {
        let lines = format!("{}\n{}", self.ptx, self.ir.as_deref().unwrap_or_default());
        sha256(lines.as_bytes())[..12].to_owned()
    }

    /// A kernel called `name` that holds the entry's line of PTX. The whole kernel is one line.
    pub fn ptx_kernel(&self, name: &str) -> String {
        // Merely declaring a 128-bit register needs sm_70 and PTX 8.3, so they are declared only if
        // the line uses one.
        let uses_wide = ["q0", "q1", "q2", "q3"].iter().any(|name| self.words().contains(name));
        let wide = if uses_wide { " .reg .b128 q<4>;" } else { "" };
        format!(".visible .entry {name}() {{ {REGISTERS}{wide} {} ret; }}\n", self.ptx)
    }

    /// An IR module with one function, which makes the entry's call and returns the result, so that
    /// LLVM cannot drop the call. It is `None` if the entry has no IR, or its IR is not a call.
    pub fn ir_module(&self) -> Option<String> {
        let call = self.ir.as_ref()?;
        let (result, _) = call.strip_prefix("call ")?.split_once('@')?;
        // `afn` is a fast-math flag of the call, and not a part of its result type.
        let result = result.trim().trim_start_matches("afn ");
        let body = match result {
            "void" => format!("{call}\nret void"),
            _ => format!("%result = {call}\nret {result} %result"),
        };
        Some(format!("define {result} @k({IR_PARAMETERS}) {{\n{body}\n}}\n"))
    }

    /// Whether the PTX module `ptx` contains this entry's opcode. The modifiers may be in any
    /// order, and there may be more of them. Successful compilation alone proves too little: LLVM
    /// may expand an intrinsic into other instructions, and it compiles a misspelt intrinsic as an
    /// ordinary call.
    pub fn is_in(&self, ptx: &str) -> bool {
        let is_break = |c: char| c.is_whitespace() || c == ';';
        let ours = self.opcode();
        let mut words = ptx.split(is_break).filter(|word| !word.starts_with("llvm."));
        words.any(|word| ours.split('.').all(|part| word.split('.').contains(&part)))
    }
}

/// The value of each argument of a call in IR, or `None` for an argument that is not an integer
/// constant. `call void @f(ptr %p, i1 true, i32 3)` gives `None`, 1 and 3.
fn constant_arguments(call: &str) -> Vec<Option<i64>> {
    let (_, arguments) = call.split_once('@').unwrap_or_default();
    let value = |argument: &str| match argument.trim_end_matches([')', ' ']).rsplit(' ').next()? {
        "false" => Some(0),
        "true" => Some(1),
        word => word.parse().ok(),
    };
    arguments.split(',').map(value).collect()
}

/// The name of an instruction's constant in generated code, such as `CP_ASYNC` for `cp.async`.
pub fn constant_for(instruction: &str) -> String {
    instruction.to_uppercase().replace('.', "_")
}
