//! `NVPTXFeatures.cmake`: the runtime's answers as rows, and functions that look them up.

use itertools::Itertools;

use crate::model::Model;
use crate::runtime::{
    Arch, ArchInfo, Code, CodeList, CudaInfo, Instruction, PtxVersion, ReasonKind, Span, Spelling,
    Suffix, Table,
};
use crate::support::diagnostic::{or_none, or_unknown};

const FUNCTIONS: &str = include_str!("functions.cmake.in");
const LOOKUPS: &str = include_str!("lookups.cmake.in");
const ROWS: &str = include_str!("rows.cmake.in");

pub fn module(model: &Model) -> String {
    let table = &model.table;
    let archs = table.archs.iter().map(|info| arch_row(model, info)).join("");
    let toolkits = table.cuda.iter().map(toolkit_row).join("");
    let instructions = table.instructions.iter().map(|one| instruction_row(table, one)).join("");
    let rows = ROWS
        .replace("@ARCHS@\n", &archs)
        .replace("@TOOLKITS@\n", &toolkits)
        .replace("@INSTRUCTIONS@\n", &instructions)
        .replace("@GPUS@", &names(table.gpus().map(|info| info.arch), " "))
        .replace("@MEASURED@", &names(table.measured.archs.iter().copied(), " "))
        .replace("@NEWER@", &names(newer_as(table).into_iter(), ""))
        .replace("@NEXT@", &names(next_gpus_from(table).into_iter(), ""))
        .replace("@NO_PTX@", &or_none(first_toolkit_above_every_ptx(table)));
    format!("{FUNCTIONS}\n{LOOKUPS}\n{rows}")
}

fn names(archs: impl Iterator<Item = Arch>, separator: &str) -> String {
    archs.map(|arch| arch.spelled(Spelling::Cmake)).join(separator)
}

/// The arch whose instructions a plain arch has that is newer than the table.
fn newer_as(table: &Table) -> Option<Arch> {
    let newest = table.archs.last()?.arch;
    Some(table.measured_as(Arch::new(newest.number + 1, Suffix::Plain)))
}

/// The lowest number that a future GPU may have. Since GPUs have families, they do not come in the
/// order of their numbers: sm_107 came after sm_121.
fn next_gpus_from(table: &Table) -> Option<Arch> {
    table.gpus().find_map(|info| info.family).or(table.gpus().last().map(|info| info.arch))
}

fn arch_row(model: &Model, info: &ArchInfo) -> String {
    let table = &model.table;
    let gpus = table.gpus().map(|gpu| gpu.arch).filter(|gpu| table.cubin_runs_on(info.arch, *gpu));
    let columns = [
        or_unknown(info.min_ptx),
        or_unknown(model.floored_ptx(info)),
        or_unknown(info.min_cuda),
        or_none(info.max_cuda),
        or_none(clashing_cubin(table, info).map(|arch| arch.spelled(Spelling::Cmake))),
        names(gpus, ","),
    ];
    format!("_nvptx_row(arch_{} {})\n", info.arch.spelled(Spelling::Cmake), columns.join(" "))
}

/// The arch whose cubin clashes with the cubin of `own`: an nvcc that has both archs refuses `own`
/// beside it.
fn clashing_cubin(table: &Table, own: &ArchInfo) -> Option<Arch> {
    let clashes = |other: &&ArchInfo| {
        let mut pair = CodeList::new();
        let fits = pair.insert(Code::cubin(own.arch)) && pair.insert(Code::cubin(other.arch));
        let Some(cuda) = table.first_with_all(&pair) else { return false };
        let mut refusals = table.cannot_build(&pair, cuda);
        fits && refusals
            .any(|(code, why)| code.arch == own.arch && why.class() == ReasonKind::CodeConflict)
    };
    let mut of_same_gpu = table.archs.iter().filter(|other| other.arch.number == own.arch.number);
    of_same_gpu.find(clashes).map(|other| other.arch)
}

fn toolkit_row(info: &CudaInfo) -> String {
    format!("  {}:{}\n", info.version, info.max_ptx)
}

/// The first toolkit's version that, read as a PTX version, is above every real one. A PTX version
/// from here on is taken for a slip.
fn first_toolkit_above_every_ptx(table: &Table) -> Option<PtxVersion> {
    let newest = table.ptx.last()?.version;
    let as_ptx = |info: &CudaInfo| {
        PtxVersion::from_parts(info.version.major.into(), info.version.minor.into())
    };
    table.cuda.iter().filter_map(as_ptx).find(|version| *version > newest)
}

fn instruction_row(table: &Table, instruction: &Instruction) -> String {
    let ptxas = version_groups(table, instruction.ptxas);
    let mut rows = format!("_nvptx_row(ptxas_{instruction} {ptxas})\n");
    if let Some(llvm) = instruction.llvm.map(|spans| version_groups(table, spans))
        && llvm != ptxas
    {
        rows += &format!("_nvptx_row(llvm_{instruction} {llvm})\n");
    }
    rows
}

/// `OLDEST:NEWEST:ARCH,ARCH` for each set of archs that have the instruction at the same versions.
fn version_groups(table: &Table, spans: &[Span]) -> String {
    let with_versions = |arch: &Arch| {
        let support = table.support(spans, *arch)?;
        let newest = support.newest.into_iter().chain(table.last_ptx(*arch)).min();
        Some(((support.oldest, newest), *arch))
    };
    let groups = table.measured.archs.iter().filter_map(with_versions).into_group_map();
    let mut words = groups.into_iter().sorted().map(|((oldest, newest), archs)| {
        format!("{oldest}:{}:{}", or_none(newest), names(archs.into_iter(), ","))
    });
    let words = words.join(" ");
    if words.is_empty() { "none".to_owned() } else { words }
}
