//! Writes a list of cubins and PTX as flags for nvcc, CMake and PyTorch, or says why one of these
//! tools cannot build it.

use std::fmt::Display;

use itertools::Itertools;

use super::ToolFlags;
use crate::runtime::{Arch, Code, CodeList, CudaVersion, ListSpelling, Query, Suffix, Table};

/// Reports that nvcc, CMake and PyTorch all fail, for the same `reason`. The other two run nvcc, so
/// whatever stops nvcc stops them too.
pub fn refused(reason: impl Display) -> Vec<ToolFlags> {
    ["nvcc", "cmake", "torch"].map(|tool| ToolFlags::refused(tool, &reason)).into()
}

pub fn flags(list: &CodeList, query: &Query<'_>, table: &Table) -> Vec<ToolFlags> {
    let toolkits = match query.cuda {
        Some(cuda) => match table.cannot_build(list, cuda).next() {
            Some((_, reason)) => return refused(reason),
            None => Vec::new(),
        },
        None => table.toolkits_for(list, query).collect(),
    };
    if query.cuda.is_none() && toolkits.is_empty() {
        return refused(why_no_toolkit(list, table));
    }
    let nvcc = ToolFlags::new("nvcc", list.spelled(ListSpelling::Nvcc));
    let cmake = of_cmake(list);
    let mut pytorch = of_pytorch(list);
    pytorch.note = range_note(&[&nvcc, &cmake, &pytorch], &toolkits, table);
    vec![nvcc, cmake, pytorch]
}

/// Explains why no single toolkit can build all of `list`. It takes the oldest toolkit that is new
/// enough for every entry, and reports the first entry that this toolkit rejects.
fn why_no_toolkit(list: &CodeList, table: &Table) -> String {
    let oldest = table.first_with_all(list);
    let refusal = oldest.and_then(|cuda| table.cannot_build(list, cuda).next());
    match refusal {
        Some((_, reason)) => format!("no one toolkit builds the whole list: {reason}"),
        None => "no known toolkit builds the whole list within these limits".to_owned(),
    }
}

/// A note such as "the flags for nvcc, cmake and torch need CUDA 12.1 to 12.4". It names those of
/// `tools` that have flags, and `toolkits` are the toolkits with which these work. Returns `None` if
/// they include the newest toolkit, or are empty.
fn range_note(tools: &[&ToolFlags], toolkits: &[CudaVersion], table: &Table) -> Option<String> {
    let last = toolkits.last()?;
    if *last == table.cuda.last()?.version {
        return None;
    }
    let range = [toolkits.first()?, last].into_iter().dedup().join(" to ");
    let names = tools.iter().filter(|tool| tool.flags.is_ok()).map(|tool| tool.tool).collect_vec();
    let names = match names.split_last()? {
        (only, []) => (*only).to_owned(),
        (last, others) => format!("{} and {last}", others.join(", ")),
    };
    Some(format!("the flags for {names} need CUDA {range}"))
}

fn has_family_arch(list: &CodeList) -> bool {
    list.iter().any(|code| code.arch.suffix == Suffix::F)
}

fn of_cmake(list: &CodeList) -> ToolFlags {
    if list.iter().any(|code| code.arch.number == 21) {
        return ToolFlags::refused(
            "cmake",
            "CMake would ask nvcc for a virtual arch that sm_21 lacks",
        );
    }
    let flag = assignment("-DCMAKE_CUDA_ARCHITECTURES", list.spelled(ListSpelling::Cmake));
    let mut flags = ToolFlags::new("cmake", flag);
    if has_family_arch(list) {
        let note =
            "use CMake 4.0.2 or newer, or 3.31.8 or a later 3.31; 4.0.0 and 3.31.6 refuse the f";
        flags.note = Some(note.to_owned());
    }
    flags
}

/// Whether PyTorch accepts `arch` in `TORCH_CUDA_ARCH_LIST`. PyTorch's table of supported archs
/// starts at 3.5, and omits 8.8.
fn pytorch_takes(arch: Arch) -> bool {
    arch.number >= 35 && arch.number != 88
}

fn of_pytorch(list: &CodeList) -> ToolFlags {
    if has_family_arch(list) {
        return ToolFlags::refused("torch", "PyTorch's extension builder takes no f arch");
    }
    if let Some(code) = list.iter().find(|code| !pytorch_takes(code.arch)) {
        let name = code.arch;
        return ToolFlags::refused("torch", format!("PyTorch refuses {name} in its list"));
    }
    let variable = assignment("TORCH_CUDA_ARCH_LIST", list.spelled(ListSpelling::PyTorch));
    if list.iter().any(|code| !list.contains(Code::cubin(code.arch))) {
        let reason = format!("PyTorch builds no PTX without its cubin; the nearest is {variable}");
        return ToolFlags::refused("torch", reason);
    }
    ToolFlags::new("torch", variable)
}

/// Formats `name=value` for a shell command. A value that contains `;` is quoted.
fn assignment(name: &str, value: impl Display) -> String {
    let value = value.to_string();
    if value.contains(';') { format!("{name}=\"{value}\"") } else { format!("{name}={value}") }
}
