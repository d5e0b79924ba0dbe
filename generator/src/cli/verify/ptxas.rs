//! Checks a toolkit's newest PTX, GPUs, minimums and `runs_on` against its ptxas.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Findings, instructions, new_toolkit, verdict};
use crate::measure::ptxas::Ptxas;
use crate::model::Model;
use crate::runtime::{Arch, ArchInfo, PtxVersion, Table};
use crate::support::diagnostic::Result;
use crate::support::program::Program;
use crate::support::threads::in_parallel;

/// An empty kernel to assemble, and whether our tables say that ptxas takes it.
struct Case {
    subject: String,
    version: PtxVersion,
    target: Arch,
    gpu: Arch,
    accepted: bool,
}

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

fn known_targets(ptxas: &Ptxas<'_>, table: &Table) -> Vec<&'static ArchInfo> {
    table.archs.iter().filter(|info| ptxas.knows_target(info)).collect()
}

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

/// Tries each case with `ptxas`, and returns the rows for `Findings::compare`.
fn try_cases(ptxas: &Ptxas<'_>, cases: &[Case]) -> Result<Vec<(String, String, String)>> {
    in_parallel(cases, |case| {
        let gpu = ptxas.gpu_name(case.target, case.gpu);
        let accepted = ptxas.accepts(case.version, case.target, gpu)?;
        Ok((case.subject.clone(), verdict(case.accepted), verdict(accepted)))
    })
}
