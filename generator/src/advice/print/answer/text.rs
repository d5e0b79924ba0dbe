//! Formats the report of the `query` command as text. It prints the architectures or code that were
//! checked, then any problems, and then compiler flags that the user can copy.

use itertools::Itertools;

use crate::advice::answer::{Binary, Coverage, Covered, FlagGroup, FlagsFor, Report};
use crate::runtime::{Arch, Code, Spelling, Suffix, Target};
use crate::support::diagnostic::{list, or_none, or_unknown};
use crate::support::terminal::aligned;

pub fn text(report: &Report) -> String {
    let mut paragraphs = match &report.binary {
        Some(binary) => binary_paragraphs(report, binary),
        None => arch_paragraphs(report),
    };
    paragraphs.extend(report.flags.iter().map(flag_group));
    paragraphs.extend(report.notes.iter().map(|note| format!("{}\n", note.message)));
    if report.is_ok() {
        paragraphs.push(other_archs_of_gpu(report));
    }
    paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()).join("\n")
}

fn arch_paragraphs(report: &Report) -> Vec<String> {
    let mut paragraphs = vec![target_table(&report.targets)];
    if let Some(combined) = report.combined {
        paragraphs.push(format!("combined: {}\n", or_none(combined)));
    }
    paragraphs.push(problems(report));
    paragraphs
}

fn problems(report: &Report) -> String {
    report.problems.iter().map(|problem| format!("no: {}\n", problem.message)).collect()
}

fn target_table(targets: &[Target]) -> String {
    if targets.is_empty() {
        return String::new();
    }
    let titles = ["arch", "min PTX", "max PTX", "min CUDA", "min driver", "min LLVM"];
    let mut rows = vec![titles.map(str::to_owned)];
    for target in targets {
        rows.push([
            target.arch.to_string(),
            or_unknown(target.min_ptx),
            or_unknown(target.max_ptx),
            or_unknown(target.min_cuda),
            or_unknown(target.min_driver),
            or_none(target.min_llvm),
        ]);
    }
    aligned(&rows, "sm_100a".len())
}

fn other_archs_of_gpu(report: &Report) -> String {
    let mut lines = String::new();
    for target in report.gpu_archs.iter().flatten() {
        if report.targets.iter().any(|shown| shown.arch == target.arch) {
            continue;
        }
        let mut reach = format!("runs only on GPU {}", capability(target.arch));
        if target.arch.suffix == Suffix::F {
            reach += " and the later ones of its family";
        }
        lines += &match target.problems.first().map(|problem| &problem.message) {
            Some(problem) => format!("  {:9}{reach}; but {problem}\n", target.arch),
            None => format!("  {:9}{reach}\n", target.arch),
        };
    }
    if lines.is_empty() {
        return lines;
    }
    format!("Archs with more instructions:\n{lines}")
}

/// Formats the compute capability of the GPU that `arch` targets, without any suffix: `sm_90a`
/// gives `9.0`.
pub fn capability(arch: Arch) -> String {
    arch.plain().spelled(Spelling::Capability).to_string()
}

fn binary_paragraphs(report: &Report, binary: &Binary) -> Vec<String> {
    let mut paragraphs = vec![format!("The binary holds: {}\n", in_words(binary.holds.iter()))];
    let mut verdict = problems(report);
    let refused = in_words(binary.refused());
    if !refused.is_empty() {
        verdict += &format!("nvcc refuses: {refused}\n");
    }
    for (gpu, loads) in &binary.gpus {
        let Some(code) = loads else { continue };
        let lead = if report.is_ok() { "yes" } else { "Apart from that" };
        verdict += &format!("{lead}: GPU {} loads the {}\n", capability(*gpu), code.in_words());
    }
    paragraphs.push(verdict);
    paragraphs.extend(binary.covers.as_ref().map(coverage_table));
    paragraphs
}

fn in_words(codes: impl Iterator<Item = Code>) -> String {
    list(codes.map(Code::in_words))
}

fn coverage_table(covers: &Coverage) -> String {
    if covers.gpus.is_empty() {
        return String::new();
    }
    let mut text = "GPU    loads          min driver\n".to_owned();
    for Covered { gpu, code, min_driver } in &covers.gpus {
        let code = code.in_words().to_string();
        text += &format!("{:7}{code:15}{}\n", capability(*gpu), or_unknown(*min_driver));
    }
    if let Some(code) = covers.future {
        text += &format!("newer  {}\n", code.in_words());
    }
    if !covers.uncovered.is_empty() {
        text +=
            &format!("Not covered: {}\n", list(covers.uncovered.iter().copied().map(capability)));
    }
    if let Some(cuda) = covers.assumed_toolkit {
        text +=
            &format!("The drivers are for CUDA {cuda}, the oldest toolkit that has every entry.\n");
    }
    text
}

/// Formats the compiler flags for one architecture or one list of architectures: a heading, and
/// then a line for each tool (such as rustc or nvcc) with its flags or the reason why it cannot be
/// used.
pub fn flag_group(group: &FlagGroup) -> String {
    let mut text = format!("Flags for {}:\n", heading(&group.code));
    let nvcc = group.tools.iter().find(|line| line.tool == "nvcc");
    let mut is_after_nvcc = false;
    for line in &group.tools {
        let repeats_nvcc = is_after_nvcc && nvcc.is_some_and(|nvcc| nvcc.flags == line.flags);
        let flags = match &line.flags {
            Ok(flags) => flags.clone(),
            Err(_) if repeats_nvcc => "(as for nvcc)".to_owned(),
            Err(reason) => format!("({reason})"),
        };
        text += &format!("  {:7}{flags}\n", line.tool);
        if let Some(note) = &line.note {
            text += &format!("  {:7}({note})\n", "");
        }
        is_after_nvcc |= line.tool == "nvcc";
    }
    text
}

fn heading(code: &FlagsFor) -> String {
    match code {
        FlagsFor::Arch(arch) => arch.to_string(),
        FlagsFor::Targets => "the list".to_owned(),
        FlagsFor::Advice { has_dropped, added } => {
            let mut heading = "this list".to_owned();
            if *has_dropped {
                heading += ", without the entries that fail";
            }
            if !added.is_empty() {
                let added = added.iter().map(|code| code.in_words()).join(" and the ");
                heading += &format!(", with the {added} added");
            }
            heading
        }
    }
}
