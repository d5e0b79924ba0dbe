//! Formats the report of the `query` command as text. It prints the verdict, then the architectures
//! or code that were checked, and then compiler flags that the user can copy.

use itertools::Itertools;

use crate::advice::answer::{Binary, Coverage, Covered, FlagGroup, FlagsFor, Remark, Report};
use crate::runtime::{Arch, Code, Spelling, Suffix, Target};
use crate::support::diagnostic::{list, or_none, or_unknown};
use crate::support::terminal::{Tone, aligned, paint};

/// The maximum number of archs that each get a row of their own. In a longer table, archs that need
/// the same versions share a row.
const MOST_SINGLE_ROWS: usize = 4;

pub fn text(report: &Report) -> String {
    let mut paragraphs = vec![verdict(report)];
    match &report.binary {
        Some(binary) => paragraphs.extend(binary_paragraphs(report, binary)),
        None => paragraphs.push(target_table(&report.targets)),
    }
    paragraphs.extend(report.flags.iter().map(flag_group));
    paragraphs.extend(report.notes.iter().map(|note| format!("{}\n", note.message)));
    if report.is_ok() {
        paragraphs.push(other_archs_of_gpu(report));
    }
    paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()).join("\n")
}

/// The lines that open the answer: the summary of a "yes", or else each problem. A definite "no"
/// comes before a "not known".
fn verdict(report: &Report) -> String {
    if report.is_ok() {
        let line = |summary| format!("{} {summary}\n", paint(Tone::Good, "yes:"));
        return report.summary.as_ref().map(line).unwrap_or_default();
    }
    let line = |problem: &Remark| {
        let lead = if problem.is_lack_of_knowledge() {
            paint(Tone::Unsure, "not known:")
        } else {
            paint(Tone::Bad, "no:")
        };
        format!("{lead} {}\n", problem.message)
    };
    report
        .problems
        .iter()
        .sorted_by_key(|problem| problem.is_lack_of_knowledge())
        .map(line)
        .collect()
}

/// The table of the versions that each of `targets` needs. A target whose minimum PTX version is
/// above its maximum is left out, because no version works for it.
fn target_table(targets: &[Target]) -> String {
    let has_a_version =
        |target: &&Target| target.max_ptx.is_none_or(|newest| target.min_ptx <= Some(newest));
    let mut groups: Vec<(Vec<Arch>, [String; 5])> = Vec::new();
    for target in targets.iter().filter(has_a_version) {
        let versions = [
            or_unknown(target.min_ptx),
            or_unknown(target.max_ptx),
            or_unknown(target.min_cuda),
            or_unknown(target.min_driver),
            or_none(target.min_llvm),
        ];
        match groups.iter_mut().find(|(_, other)| *other == versions) {
            Some((archs, _)) if targets.len() > MOST_SINGLE_ROWS => archs.push(target.arch),
            _ => groups.push((vec![target.arch], versions)),
        }
    }
    if groups.is_empty() {
        return String::new();
    }
    let titles = ["arch", "min PTX", "max PTX", "min CUDA", "min driver", "min LLVM"];
    let mut rows = vec![titles.map(str::to_owned).to_vec()];
    for (archs, versions) in groups {
        let names =
            format!("sm_{}", archs.iter().map(|arch| arch.spelled(Spelling::Cmake)).join("/"));
        rows.push([names].into_iter().chain(versions).collect());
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
    let mut details = format!("The binary holds: {}\n", in_words(binary.holds.iter()));
    let refused = in_words(binary.refused());
    if !refused.is_empty() {
        details += &format!("nvcc refuses: {refused}\n");
    }
    for (gpu, loads) in &binary.gpus {
        if let Some(code) = loads.filter(|_| !report.is_ok()) {
            let gpu = capability(*gpu);
            details += &format!("Apart from that: GPU {gpu} loads the {}\n", code.in_words());
        }
    }
    let mut paragraphs = vec![details];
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
    let mut rows = vec![["GPU", "loads", "min driver"].map(str::to_owned)];
    let is_alike = |a: &Covered, b: &Covered| a.code == b.code && a.min_driver == b.min_driver;
    for group in covers.gpus.chunk_by(is_alike) {
        let gpus = list(group.iter().map(|covered| capability(covered.gpu)));
        rows.push([gpus, group[0].code.in_words().to_string(), or_unknown(group[0].min_driver)]);
    }
    if let Some(code) = covers.future {
        rows.push(["newer".to_owned(), code.in_words().to_string(), "its own".to_owned()]);
    }
    let mut text = aligned(&rows, 0);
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
