//! Formats the report of the `query` and `needs` commands as JSON, for their `--json` flag.

use serde::Serialize;

use crate::advice::answer::{Binary, Covered, FlagGroup, FlagsFor, GpuArch, Remark, Report};
use crate::outputs::json::pretty;
use crate::runtime::{Arch, Code, CudaVersion, DriverVersion, PtxVersion, Target};

#[derive(Serialize)]
struct ReportJson<'a> {
    ok: bool,
    targets: Vec<TargetRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    combined: Option<Option<Arch>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu_archs: Option<Vec<GpuArchRow>>,
    #[serde(flatten)]
    binary: Option<BinaryJson>,
    flags: Vec<FlagsRow<'a>>,
    notes: &'a [Remark],
    problems: &'a [Remark],
    warnings: &'a [Remark],
}

pub fn json(report: &Report) -> String {
    let gpu_archs = report.gpu_archs.as_ref();
    pretty(&ReportJson {
        ok: report.is_ok(),
        targets: report.targets.iter().map(|target| TargetRow::new(target, report)).collect(),
        combined: report.combined,
        gpu_archs: gpu_archs.map(|targets| targets.iter().map(GpuArchRow::from).collect()),
        binary: report.binary.as_ref().map(BinaryJson::from),
        flags: report.flags.iter().flat_map(flags_rows).collect(),
        notes: &report.notes,
        problems: &report.problems,
        warnings: &report.warnings,
    })
}

#[derive(Serialize)]
struct TargetRow {
    arch: Arch,
    min_ptx: Option<PtxVersion>,
    max_ptx: Option<PtxVersion>,
    min_cuda: Option<CudaVersion>,
    min_driver: Option<DriverVersion>,
    min_llvm: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    llvm_ptx: Option<Option<PtxVersion>>,
}

impl TargetRow {
    fn new(target: &Target, report: &Report) -> TargetRow {
        let Target { arch, min_ptx, max_ptx, min_cuda, min_driver, min_llvm, .. } = *target;
        let llvm_ptx = report.has_needs.then_some(target.llvm_ptx);
        TargetRow { arch, min_ptx, max_ptx, min_cuda, min_driver, min_llvm, llvm_ptx }
    }
}

#[derive(Serialize)]
struct GpuArchRow {
    arch: Arch,
    ok: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    problems: Vec<Remark>,
}

impl From<&GpuArch> for GpuArchRow {
    fn from(target: &GpuArch) -> GpuArchRow {
        let problems = target.problems.clone();
        GpuArchRow { arch: target.arch, ok: target.is_ok(), problems }
    }
}

#[derive(Serialize)]
struct FlagsRow<'a> {
    tool: &'static str,
    arch: Option<Arch>,
    text: Option<&'a String>,
    refusal: Option<&'a String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a String>,
}

fn flags_rows(group: &FlagGroup) -> impl Iterator<Item = FlagsRow<'_>> {
    let arch = match group.code {
        FlagsFor::Arch(arch) => Some(arch),
        FlagsFor::Targets | FlagsFor::Advice { .. } => None,
    };
    group.tools.iter().map(move |line| FlagsRow {
        tool: line.tool,
        arch,
        text: line.flags.as_ref().ok(),
        refusal: line.flags.as_ref().err(),
        note: line.note.as_ref(),
    })
}

#[derive(Serialize)]
struct BinaryJson {
    code: Vec<CodeRow>,
    /// The cubin or PTX that the driver loads on the oldest GPU that the user named. `None` if no
    /// GPU was named, or if nothing loads on it. The field `gpus` has the result for every named
    /// GPU.
    loads: Option<CodeRow>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    gpus: Vec<GpuRow>,
    cannot_build: Vec<CodeRow>,
    advised: Vec<CodeRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    covers: Option<Vec<CoveredRow>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    newer_gpus: Option<Option<CodeRow>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    uncovered: Option<Vec<Arch>>,
}

impl From<&Binary> for BinaryJson {
    fn from(binary: &Binary) -> BinaryJson {
        let covered =
            |&Covered { gpu, code, min_driver }| CoveredRow { gpu, loads: code.into(), min_driver };
        let asked =
            |&(gpu, loads): &(Arch, Option<Code>)| GpuRow { gpu, loads: loads.map(CodeRow::from) };
        BinaryJson {
            code: binary.holds.iter().map(CodeRow::from).collect(),
            loads: binary.gpus.first().and_then(|(_, loads)| *loads).map(CodeRow::from),
            gpus: binary.gpus.iter().map(asked).collect(),
            cannot_build: binary.refused().map(CodeRow::from).collect(),
            advised: binary.advised.iter().map(CodeRow::from).collect(),
            covers: binary.covers.as_ref().map(|covers| covers.gpus.iter().map(covered).collect()),
            uncovered: binary.covers.as_ref().map(|covers| covers.uncovered.clone()),
            newer_gpus: binary.covers.as_ref().map(|covers| covers.future.map(CodeRow::from)),
        }
    }
}

#[derive(Serialize)]
struct CodeRow {
    arch: Arch,
    kind: String,
}

impl From<Code> for CodeRow {
    fn from(code: Code) -> CodeRow {
        CodeRow { arch: code.arch, kind: code.kind.to_string() }
    }
}

#[derive(Serialize)]
struct GpuRow {
    gpu: Arch,
    loads: Option<CodeRow>,
}

#[derive(Serialize)]
struct CoveredRow {
    gpu: Arch,
    loads: CodeRow,
    min_driver: Option<DriverVersion>,
}
