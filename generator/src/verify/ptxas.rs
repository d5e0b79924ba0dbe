//! A toolkit's newest PTX, GPUs, minimums and `runs_on` against its ptxas.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Findings, new_toolkit};
use crate::diagnostic::Result;
use crate::model::Model;
use crate::ptxas::Ptxas;
use crate::runtime::{Arch, ArchInfo, PtxVersion, Suffix, Table};
use crate::source::Program;
use crate::threads::in_parallel;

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
    Ok(findings)
}

/// ptxas ignores a suffix that it does not know, so a `.target` that it predates tells nothing.
fn known_targets(ptxas: &Ptxas<'_>, table: &Table) -> Vec<&'static ArchInfo> {
    let is_known = |info: &&ArchInfo| info.min_cuda.is_some_and(|first| first <= ptxas.cuda);
    table.archs.iter().filter(is_known).collect()
}

fn plain_gpus(ptxas: &Ptxas<'_>) -> Vec<Arch> {
    ptxas.gpus.iter().copied().filter(|gpu| gpu.suffix == Suffix::Plain).collect()
}

fn minimum_cases(ptxas: &Ptxas<'_>, table: &Table) -> Vec<Case> {
    let gpus = plain_gpus(ptxas);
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
    let pairs = known_targets(ptxas, table).into_iter().cartesian_product(plain_gpus(ptxas));
    let cases = pairs.map(|(info, gpu)| Case {
        subject: format!("{} for GPU {gpu}", info.arch),
        version: ptxas.newest_ptx,
        target: info.arch,
        gpu,
        accepted: table.runs_on(info.arch, gpu),
    });
    cases.collect()
}

/// The rows for `Findings::compare`.
fn try_cases(ptxas: &Ptxas<'_>, cases: &[Case]) -> Result<Vec<(String, String, String)>> {
    in_parallel(cases, |case| {
        let gpu = ptxas.gpu_name(case.target, case.gpu);
        let accepted = ptxas.accepts(case.version, case.target, gpu)?;
        Ok((case.subject.clone(), verdict(case.accepted), verdict(accepted)))
    })
}

fn verdict(accepted: bool) -> String {
    if accepted { "accepted" } else { "refused" }.to_owned()
}
