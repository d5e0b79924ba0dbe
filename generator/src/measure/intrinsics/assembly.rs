//! Finds where ptxas takes the PTX that LLVM writes for many calls at once, on one arch.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::call::Call;
use super::worker::Worker;
use crate::measure::batch::{BatchCheck, Depth, KERNELS_PER_RUN};
use crate::measure::ptxas::{Ptxas, Trial};
use crate::runtime::{PtxVersion, Support};
use crate::support::diagnostic::Result;

/// A call, with the versions at which LLVM selects it on the arch.
#[derive(Clone, Copy)]
pub struct Job<'j> {
    /// A number that no other job of the arch has.
    pub number: usize,
    pub name: &'j str,
    pub call: &'j Call,
    pub selected: Support,
}

/// A job with its kernel in PTX.
pub struct Compiled<'j> {
    pub job: Job<'j>,
    /// The version that LLVM wrote the kernel for.
    version: PtxVersion,
    text: String,
}

pub struct Assembler<'a> {
    pub ptxas: &'a Ptxas<'a>,
    pub trial: &'a Trial,
    /// Whether the calls are those that take a sampler.
    pub has_samplers: bool,
}

impl Assembler<'_> {
    /// Compiles each job at the oldest version that selects it. A job that fails is left out.
    pub fn compile<'j>(&self, jobs: &[Job<'j>], worker: &mut Worker) -> Result<Vec<Compiled<'j>>> {
        let by_version = jobs.iter().copied().into_group_map_by(|job| job.selected.oldest);
        let mut waiting: Vec<&[Job<'j>]> =
            by_version.values().flat_map(|jobs| jobs.chunks(KERNELS_PER_RUN)).collect();
        let mut compiled = Vec::new();
        while let Some(batch) = waiting.pop() {
            let version = batch[0].selected.oldest;
            let kernels = batch.iter().map(|job| job.call.kernel(job.name, job.number));
            let declarations = batch.iter().map(|job| job.call.declaration(job.name)).unique();
            let ir = kernels.chain(declarations).collect();
            match worker.compile(ir, self.trial.arch, version)? {
                Ok(ptx) => {
                    let with_job = |(job, text): (&Job<'j>, &str)| Compiled {
                        job: *job,
                        version,
                        text: format!(".visible .entry{text}\n"),
                    };
                    compiled.extend(
                        batch.iter().zip(ptx.split(".visible .entry").skip(1)).map(with_job),
                    );
                }
                Err(_) if batch.len() > 1 => waiting.extend(batch.chunks(batch.len().div_ceil(2))),
                Err(_) => {}
            }
        }
        Ok(compiled)
    }

    /// The versions at which ptxas reads each kernel without an error, by the number of its job.
    /// A kernel that it refuses at both ends of its versions is taken to be refused at all.
    pub fn versions(
        &self,
        kernels: &[Compiled<'_>],
        worker: &mut Worker,
    ) -> Result<BTreeMap<usize, Support>> {
        let versions = &self.trial.versions;
        let last = versions[versions.len() - 1];
        let open = kernels.iter().filter(|own| own.job.selected.newest.is_none());
        let at_last = self.read_at(open.collect(), last, worker)?;
        let mut found: BTreeMap<usize, Support> = BTreeMap::new();
        let mut previous = None;
        for &version in versions {
            let is_due = |Compiled { job, .. }: &&Compiled<'_>| {
                job.selected.contains(version)
                    && match found.get(&job.number) {
                        Some(support) => support.newest.is_some() && support.newest == previous,
                        None => at_last.contains(&job.number) || job.selected.oldest == version,
                    }
            };
            for number in self.read_at(kernels.iter().filter(is_due).collect(), version, worker)? {
                let support =
                    found.entry(number).or_insert(Support { oldest: version, newest: None });
                support.newest = Some(version).filter(|_| !at_last.contains(&number));
            }
            previous = Some(version);
        }
        Ok(found)
    }

    /// The numbers of the kernels that ptxas reads at `version`. LLVM may write other PTX for a later
    /// version, such as `.aligned` from 6.3 on, so a kernel that is refused is compiled again.
    fn read_at(
        &self,
        kernels: Vec<&Compiled<'_>>,
        version: PtxVersion,
        worker: &mut Worker,
    ) -> Result<BTreeSet<usize>> {
        let mut accepted = self.accepted(kernels.clone(), version, Depth::FrontEnd)?;
        let stale = kernels
            .iter()
            .filter(|own| own.version != version && !accepted.contains(&own.job.number));
        let selected = Support { oldest: version, newest: None };
        let again =
            self.compile(&stale.map(|own| Job { selected, ..own.job }).collect_vec(), worker)?;
        accepted.extend(self.accepted(again.iter().collect(), version, Depth::FrontEnd)?);
        Ok(accepted)
    }

    /// The numbers of the kernels that ptxas does not assemble, each at its oldest version.
    pub fn refused_by_back_end(&self, kernels: &[Compiled<'_>]) -> Result<Vec<usize>> {
        let mut refused = Vec::new();
        for (version, group) in kernels.iter().into_group_map_by(|own| own.version) {
            let accepted = self.accepted(group.clone(), version, Depth::Assemble)?;
            let numbers = group.iter().map(|own| own.job.number);
            refused.extend(numbers.filter(|number| !accepted.contains(number)));
        }
        Ok(refused)
    }

    /// The numbers of the kernels that ptxas takes at `version`.
    fn accepted(
        &self,
        kernels: Vec<&Compiled<'_>>,
        version: PtxVersion,
        depth: Depth,
    ) -> Result<BTreeSet<usize>> {
        let Assembler { ptxas, trial, has_samplers } = *self;
        let check = BatchCheck { ptxas, trial, version, depth, has_samplers };
        let texts = kernels.iter().map(|kernel| kernel.text.as_str()).collect_vec();
        let verdicts = kernels.iter().zip(check.accepted(&texts)?);
        let accepted = verdicts.filter(|(_, is_accepted)| *is_accepted);
        Ok(accepted.map(|(kernel, _)| kernel.job.number).collect())
    }
}
