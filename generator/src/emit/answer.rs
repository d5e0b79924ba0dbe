//! What `query` prints.

use serde::Serialize;

use super::or_unknown;
use crate::model::Model;
use crate::runtime::{Arch, CudaVersion, DriverVersion, Feature, PtxVersion, Reason, Target, Tool};

const TOOLS: [(&str, Tool); 5] = [
    ("rustc", Tool::Rustc),
    ("llc", Tool::Llc),
    ("clang", Tool::Clang),
    ("nvcc", Tool::Nvcc),
    ("cmake", Tool::Cmake),
];

/// A longer listing is a menu, not a choice.
const MOST_CHOICES: usize = 4;

#[derive(Default)]
pub struct Answer {
    pub targets: Vec<Target>,
    /// Only with `--mix`.
    pub combined: Option<Option<Arch>>,
    pub problems: Vec<Remark>,
    pub warnings: Vec<Remark>,
}

impl Answer {
    /// Several archs often fail for one reason, which is then given once.
    pub fn add_problems(&mut self, reasons: impl IntoIterator<Item = Reason>) {
        for problem in reasons.into_iter().map(Remark::from) {
            if !self.problems.contains(&problem) {
                self.problems.push(problem);
            }
        }
    }

    /// The targets whose flags are printed.
    fn chosen(&self) -> Vec<&Target> {
        match self.combined {
            Some(arch) => self.targets.iter().filter(|target| Some(target.arch) == arch).collect(),
            None if self.targets.len() > MOST_CHOICES => Vec::new(),
            None => self.targets.iter().collect(),
        }
    }
}

#[derive(Serialize, PartialEq)]
pub struct Remark {
    pub kind: &'static str,
    pub message: String,
}

impl From<Reason> for Remark {
    fn from(reason: Reason) -> Remark {
        Remark { kind: reason.kind(), message: reason.to_string() }
    }
}

#[derive(Serialize)]
struct TargetRow {
    arch: Arch,
    min_ptx: Option<PtxVersion>,
    max_ptx: Option<PtxVersion>,
    min_cuda: Option<CudaVersion>,
    min_driver: Option<DriverVersion>,
    min_llvm: Option<u16>,
}

impl From<&Target> for TargetRow {
    fn from(target: &Target) -> TargetRow {
        let Target { arch, min_ptx, max_ptx, min_cuda, min_driver, min_llvm, .. } = *target;
        TargetRow { arch, min_ptx, max_ptx, min_cuda, min_driver, min_llvm }
    }
}

#[derive(Serialize)]
struct Report<'a> {
    ok: bool,
    targets: Vec<TargetRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    combined: Option<Option<Arch>>,
    problems: &'a [Remark],
    warnings: &'a [Remark],
}

pub fn json(answer: &Answer) -> String {
    super::json::pretty(&Report {
        ok: answer.problems.is_empty(),
        targets: answer.targets.iter().map(TargetRow::from).collect(),
        combined: answer.combined,
        problems: &answer.problems,
        warnings: &answer.warnings,
    })
}

pub fn text(answer: &Answer, model: &Model) -> String {
    let mut paragraphs: Vec<String> = Vec::new();
    if !answer.targets.is_empty() {
        paragraphs.push(target_table(&answer.targets));
    }
    if let Some(combined) = answer.combined {
        paragraphs.push(format!("combined: {}\n", or_none(combined)));
    }
    if answer.problems.is_empty() {
        for target in answer.chosen() {
            if let Some(ptx) = target.ptx {
                paragraphs.push(flags(target, ptx, model));
            }
        }
    } else {
        let lines = answer.problems.iter().map(|problem| format!("no: {}\n", problem.message));
        paragraphs.push(lines.collect());
    }
    paragraphs.join("\n")
}

fn or_none(value: Option<impl ToString>) -> String {
    value.map_or("none".to_owned(), |value| value.to_string())
}

fn target_table(targets: &[Target]) -> String {
    let mut text = "arch     min PTX  max PTX  min CUDA  min driver  min LLVM\n".to_owned();
    for target in targets {
        let arch = target.arch.to_string();
        let min_ptx = or_unknown(target.min_ptx);
        let max_ptx = or_unknown(target.max_ptx);
        let cuda = or_unknown(target.min_cuda);
        let driver = or_unknown(target.min_driver);
        let llvm = or_none(target.min_llvm);
        text += &format!("{arch:9}{min_ptx:9}{max_ptx:9}{cuda:10}{driver:12}{llvm}\n");
    }
    text
}

fn flags(target: &Target, ptx: PtxVersion, model: &Model) -> String {
    let mut text = format!("Flags for {}:\n", target.arch);
    for (name, tool) in TOOLS {
        text += &format!("  {name:7}{}\n", flags_of_tool(tool, target, ptx, model));
    }
    text
}

/// The flags, or in brackets why there are none.
fn flags_of_tool(tool: Tool, target: &Target, ptx: PtxVersion, model: &Model) -> String {
    let arch = target.arch;
    match tool {
        Tool::Rustc | Tool::Llc | Tool::Clang if target.min_llvm.is_none() => {
            format!("(no pinned LLVM has {arch} with PTX {ptx})")
        }
        Tool::Nvcc | Tool::Cmake if target.min_cuda.is_none() => {
            format!("(no known toolkit has {arch} with PTX {ptx})")
        }
        Tool::Rustc => rustc_flags(target, ptx, model),
        _ => arch.flags(tool, ptx).to_string(),
    }
}

fn rustc_flags(target: &Target, ptx: PtxVersion, model: &Model) -> String {
    let baseline = model.settings.baseline;
    // rustc knows no PTX feature below its baseline, and never emits such a version.
    let ptx = baseline.0.map_or(ptx, |(_, oldest)| ptx.max(oldest));
    if !baseline.keeps(Feature::Arch(target.arch)) || Some(ptx) > target.max_ptx {
        return format!("(below rustc's baseline, {baseline})");
    }
    target.arch.flags(Tool::Rustc, ptx).to_string()
}
