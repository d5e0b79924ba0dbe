//! A list of cubins and PTX as the flags of nvcc, CMake and PyTorch, and the layout of such lines.

use std::fmt::Display;

use itertools::Itertools;

use crate::runtime::{Code, CodeList, CudaVersion, ListSpelling, Query, Suffix, Table};

const TOOLS: [&str; 3] = ["nvcc", "cmake", "torch"];

pub fn line(tool: &str, flags: impl Display) -> String {
    format!("  {tool:7}{flags}\n")
}

/// Stands in place of a tool's flags.
pub fn refusal(tool: &str, reason: impl Display) -> String {
    line(tool, format_args!("({reason})"))
}

/// Stands under the flags that it is about.
pub fn note(text: impl Display) -> String {
    refusal("", text)
}

/// All three tools run nvcc, so what stops it stops each.
pub fn refusals(reason: impl Display) -> String {
    let [nvcc, others @ ..] = TOOLS;
    let others = others.map(|tool| refusal(tool, "as for nvcc"));
    refusal(nvcc, reason) + &others.concat()
}

pub fn lines(list: &CodeList, query: &Query<'_>, table: &Table) -> String {
    let toolkits = match query.cuda {
        Some(cuda) => match table.cannot_build(list, cuda).next() {
            Some((_, reason)) => return refusals(reason),
            None => Vec::new(),
        },
        None => table.toolkits_for(list, query).collect(),
    };
    if query.cuda.is_none() && toolkits.is_empty() {
        return refusals(why_no_toolkit(list, table));
    }
    let mut text = line("nvcc", list.spelled(ListSpelling::Nvcc));
    text += &cmake_line(list);
    text += &pytorch_line(list);
    text.extend(range_note(&toolkits, table));
    text
}

/// Blames what the oldest toolkit that could have every entry refuses.
fn why_no_toolkit(list: &CodeList, table: &Table) -> String {
    let oldest = table.first_with_all(list);
    let refusal = oldest.and_then(|cuda| table.cannot_build(list, cuda).next());
    match refusal {
        Some((_, reason)) => format!("no one toolkit builds the whole list: {reason}"),
        None => "no known toolkit builds the whole list within these limits".to_owned(),
    }
}

/// With no toolkit named, says which ones the flags are for, unless the newest is among them.
fn range_note(toolkits: &[CudaVersion], table: &Table) -> Option<String> {
    let last = toolkits.last()?;
    if *last == table.cuda.last()?.version {
        return None;
    }
    let range = [toolkits.first()?, last].into_iter().dedup().join(" to ");
    Some(note(format_args!("these three are for CUDA {range}")))
}

fn has_family_arch(list: &CodeList) -> bool {
    list.iter().any(|code| code.arch.suffix == Suffix::F)
}

fn cmake_line(list: &CodeList) -> String {
    let mut flag = assignment("-DCMAKE_CUDA_ARCHITECTURES", list.spelled(ListSpelling::Cmake));
    if has_family_arch(list) {
        flag += "  # needs CMake 3.31.8, 4.0.2 or newer (reported); 3.25 refuses the f";
    }
    line("cmake", flag)
}

fn pytorch_line(list: &CodeList) -> String {
    if has_family_arch(list) {
        return refusal("torch", "PyTorch's extension builder takes no f arch");
    }
    let variable = assignment("TORCH_CUDA_ARCH_LIST", list.spelled(ListSpelling::PyTorch));
    if list.iter().any(|code| !list.contains(Code::cubin(code.arch))) {
        let reason = format!("PyTorch builds no PTX without its cubin; the nearest is {variable}");
        return refusal("torch", reason);
    }
    line("torch", variable)
}

/// Quoted where a shell would split it.
fn assignment(name: &str, value: impl Display) -> String {
    let value = value.to_string();
    if value.contains(';') { format!("{name}=\"{value}\"") } else { format!("{name}={value}") }
}
