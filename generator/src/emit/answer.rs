//! What `query` prints.

use serde::Serialize;

use super::or_unknown;
use crate::model::Model;
use crate::runtime::{Arch, CudaVersion, DriverVersion, Feature, PtxVersion, Reason, Target, Tool};

#[derive(Default)]
pub struct Answer {
    pub targets: Vec<Target>,
    /// Only with `--mix`.
    pub combined: Option<Option<Arch>>,
    pub problems: Vec<Remark>,
    pub warnings: Vec<Remark>,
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

pub fn json(answer: &Answer) -> String {
    #[derive(Serialize)]
    struct Row {
        arch: Arch,
        min_ptx: Option<PtxVersion>,
        max_ptx: Option<PtxVersion>,
        min_cuda: Option<CudaVersion>,
        min_driver: Option<DriverVersion>,
        min_llvm: Option<u16>,
    }
    #[derive(Serialize)]
    struct Report<'a> {
        ok: bool,
        targets: Vec<Row>,
        #[serde(skip_serializing_if = "Option::is_none")]
        combined: Option<Option<Arch>>,
        problems: &'a [Remark],
        warnings: &'a [Remark],
    }
    let row = |&Target { arch, min_ptx, max_ptx, min_cuda, min_driver, min_llvm, .. }| Row {
        arch,
        min_ptx,
        max_ptx,
        min_cuda,
        min_driver,
        min_llvm,
    };
    let Answer { targets, combined, problems, warnings } = answer;
    let (ok, targets) = (problems.is_empty(), targets.iter().map(row).collect());
    super::json::pretty(&Report { ok, targets, combined: *combined, problems, warnings })
}

pub fn text(answer: &Answer, model: &Model) -> String {
    let line = |[arch, min, max, cuda, driver, llvm]: [String; 6]| {
        format!("{arch:9}{min:9}{max:9}{cuda:10}{driver:12}{llvm}\n")
    };
    let rows = answer.targets.iter().map(|target| {
        let llvm = target.min_llvm.map_or("none".to_owned(), |major| major.to_string());
        let [min, max] = [target.min_ptx, target.max_ptx].map(or_unknown);
        [
            target.arch.to_string(),
            min,
            max,
            or_unknown(target.min_cuda),
            or_unknown(target.min_driver),
            llvm,
        ]
    });
    let header =
        ["arch", "min PTX", "max PTX", "min CUDA", "min driver", "min LLVM"].map(String::from);
    let mut parts: Vec<String> = Vec::new();
    parts.extend(
        (!answer.targets.is_empty()).then(|| [header].into_iter().chain(rows).map(line).collect()),
    );
    parts.extend(answer.combined.map(|arch| {
        format!("combined: {}\n", arch.map_or("none".to_owned(), |arch| arch.to_string()))
    }));
    if answer.problems.is_empty() {
        // A long listing is a menu, not a choice.
        let chosen = answer.targets.iter().filter(|target| {
            answer.combined.map_or(answer.targets.len() <= 4, |arch| arch == Some(target.arch))
        });
        parts.extend(chosen.filter_map(|target| Some(flags(target, target.ptx?, model))));
    } else {
        parts.push(
            answer.problems.iter().map(|problem| format!("no: {}\n", problem.message)).collect(),
        );
    }
    parts.join("\n")
}

fn flags(target: &Target, ptx: PtxVersion, model: &Model) -> String {
    let (arch, baseline) = (target.arch, model.settings.baseline);
    // rustc knows no PTX feature below its baseline, and never emits such a version.
    let rustc_ptx = baseline.0.map_or(ptx, |(_, oldest)| ptx.max(oldest));
    let tools = [
        ("rustc", Tool::Rustc),
        ("llc", Tool::Llc),
        ("clang", Tool::Clang),
        ("nvcc", Tool::Nvcc),
        ("cmake", Tool::Cmake),
    ];
    let lines = tools.map(|(name, tool)| {
        let flags = match tool {
            Tool::Rustc | Tool::Llc | Tool::Clang if target.min_llvm.is_none() => {
                format!("(no pinned LLVM has {arch} with PTX {ptx})")
            }
            Tool::Rustc
                if !baseline.keeps(Feature::Arch(arch)) || Some(rustc_ptx) > target.max_ptx =>
            {
                format!("(below rustc's baseline, {baseline})")
            }
            Tool::Rustc => arch.flags(tool, rustc_ptx).to_string(),
            Tool::Nvcc | Tool::Cmake if target.min_cuda.is_none() => {
                format!("(no known toolkit has {arch} with PTX {ptx})")
            }
            _ => arch.flags(tool, ptx).to_string(),
        };
        format!("  {name:7}{flags}\n")
    });
    format!("Flags for {arch}:\n{}", lines.concat())
}
