//! Checks our facts about a CUDA toolkit against its ptxas, for `verify --ptxas`: the newest PTX
//! version, the supported GPUs, each arch's minimum PTX version, and which arch runs on which GPU.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Findings, instructions, new_toolkit, verdict};
use crate::measure::ptxas::Ptxas;
use crate::model::Model;
use crate::runtime::{Arch, ArchInfo, PtxVersion, Table};
use crate::support::diagnostic::Result;
use crate::support::program::Program;
use crate::support::threads::in_parallel;

/// One run of ptxas on an empty kernel, with a `.version`, a `.target` and a `--gpu-name`.
/// `accepted` is the result that our tables predict, and `subject` names the case in the report.
struct Case {
    subject: String,
    version: PtxVersion,
    target: Arch,
    gpu: Arch,
    accepted: bool,
}

/// Runs every check on the ptxas `program`. If its toolkit is not in our tables, the findings hold
/// the entry to add to `cuda.toml` instead.
pub fn ptxas(program: &Program, model: &Model) -> Result<Findings> {
    let table = &model.table;
    let ptxas = Ptxas::examine(program, table)?;
    let toolkit = format!("CUDA {}", ptxas.cuda);
    let mut findings = Findings::new(format!("ptxas of {toolkit}"));
    let Some(info) = table.cuda.iter().find(|info| info.version == ptxas.cuda) else {
        let theirs = format!("its newest PTX is {}", ptxas.newest_ptx);
        findings.compare("toolkit", [(toolkit, "it is unknown".to_owned(), theirs)]);
        findings.remarks.push(new_toolkit::entry_to_add(&ptxas, table)?);
        return Ok(findings);
    };
    let newest_ptx = (toolkit, info.max_ptx.to_string(), ptxas.newest_ptx.to_string());
    findings.compare("newest PTX", [newest_ptx]);

    let supported = table.archs.iter().filter(|info| info.is_in(ptxas.cuda));
    let our_gpus: BTreeSet<Arch> = supported.map(|info| info.arch).collect();
    findings.compare_sets("GPUs", &our_gpus, &ptxas.gpus);

    let minimums = try_cases(&ptxas, &minimum_cases(&ptxas, table))?;
    findings.compare("archs at our minimum PTX", minimums);
    findings.compare("runs_on", try_cases(&ptxas, &runs_on_cases(&ptxas, table))?);
    instructions::compare(&ptxas, model, &mut findings)?;
    Ok(findings)
}

/// The archs of `table` that are not newer than the toolkit of `ptxas`.
fn known_targets(ptxas: &Ptxas<'_>, table: &Table) -> Vec<&'static ArchInfo> {
    table.archs.iter().filter(|info| ptxas.knows_target(info)).collect()
}

/// One case for each arch, which checks that ptxas accepts the arch at our minimum PTX version for
/// it.
fn minimum_cases(ptxas: &Ptxas<'_>, table: &Table) -> Vec<Case> {
    let gpus = ptxas.plain_gpus();
    let mut cases = Vec::new();
    for info in known_targets(ptxas, table) {
        let target = info.arch;
        let Some(version) = info.min_ptx else { continue };
        let Some(&gpu) = gpus.iter().find(|gpu| table.runs_on(target, **gpu)) else { continue };
        let subject = format!("{target} at PTX {version}");
        cases.push(Case { subject, version, target, gpu, accepted: true });
    }
    cases
}

/// One case for each pair of an arch and a GPU, which checks that ptxas compiles the arch's PTX for
/// that GPU exactly if `Table::runs_on` says so.
fn runs_on_cases(ptxas: &Ptxas<'_>, table: &Table) -> Vec<Case> {
    let pairs = known_targets(ptxas, table).into_iter().cartesian_product(ptxas.plain_gpus());
    let cases = pairs.map(|(info, gpu)| Case {
        subject: format!("{} for GPU {gpu}", info.arch),
        version: ptxas.newest_ptx,
        target: info.arch,
        gpu,
        accepted: table.runs_on(info.arch, gpu),
    });
    cases.collect()
}

/// Runs `ptxas` on each case, and returns the case's subject, our verdict and ptxas's verdict.
fn try_cases(ptxas: &Ptxas<'_>, cases: &[Case]) -> Result<Vec<(String, String, String)>> {
    in_parallel(cases, |case| {
        let gpu = ptxas.gpu_name(case.target, case.gpu);
        let accepted = ptxas.accepts(case.version, case.target, gpu)?;
        Ok((case.subject.clone(), verdict(case.accepted), verdict(accepted)))
    })
}
