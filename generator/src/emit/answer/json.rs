//! `query --json`

use serde::Serialize;

use super::{Answer, Binary, Remark};
use crate::emit::json::pretty;
use crate::runtime::{Arch, Code, CudaVersion, DriverVersion, PtxVersion, Target};

#[derive(Serialize)]
struct Report<'a> {
    ok: bool,
    targets: Vec<TargetRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    combined: Option<Option<Arch>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu_archs: Option<Vec<GpuArchRow>>,
    #[serde(flatten)]
    binary: Option<BinaryReport>,
    problems: &'a [Remark],
    warnings: &'a [Remark],
}

pub fn json(answer: &Answer) -> String {
    let gpu_archs = answer.gpu_archs.as_ref();
    pretty(&Report {
        ok: answer.problems.is_empty(),
        targets: answer.targets.iter().map(|target| TargetRow::new(target, answer)).collect(),
        combined: answer.combined,
        gpu_archs: gpu_archs.map(|targets| targets.iter().map(GpuArchRow::from).collect()),
        binary: answer.binary.as_ref().map(BinaryReport::from),
        problems: &answer.problems,
        warnings: &answer.warnings,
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
    fn new(target: &Target, answer: &Answer) -> TargetRow {
        let Target { arch, min_ptx, max_ptx, min_cuda, min_driver, min_llvm, .. } = *target;
        let llvm_ptx = answer.has_needs.then_some(target.llvm_ptx);
        TargetRow { arch, min_ptx, max_ptx, min_cuda, min_driver, min_llvm, llvm_ptx }
    }
}

#[derive(Serialize)]
struct GpuArchRow {
    arch: Arch,
    ok: bool,
}

impl From<&Target> for GpuArchRow {
    fn from(target: &Target) -> GpuArchRow {
        GpuArchRow { arch: target.arch, ok: target.is_ok() }
    }
}

#[derive(Serialize)]
struct BinaryReport {
    code: Vec<CodeRow>,
    loads: Option<CodeRow>,
    cannot_build: Vec<CodeRow>,
    advised: Vec<CodeRow>,
    #[serde(skip_serializing_if = "Option::is_none")]
    covers: Option<Vec<CoveredRow>>,
}

impl From<&Binary> for BinaryReport {
    fn from(binary: &Binary) -> BinaryReport {
        let covered = |&(gpu, code): &(Arch, Code)| CoveredRow { gpu, loads: code.into() };
        BinaryReport {
            code: binary.holds.iter().map(CodeRow::from).collect(),
            loads: binary.loads.map(CodeRow::from),
            cannot_build: binary.refused().map(CodeRow::from).collect(),
            advised: binary.advised.iter().map(CodeRow::from).collect(),
            covers: binary.covers.as_ref().map(|covers| covers.gpus.iter().map(covered).collect()),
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
struct CoveredRow {
    gpu: Arch,
    loads: CodeRow,
}
