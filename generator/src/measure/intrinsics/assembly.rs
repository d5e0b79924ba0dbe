//! Compiles many calls of intrinsics with LLVM for one arch, and finds the PTX versions at which
//! ptxas accepts each result.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::call::Call;
use super::worker::Worker;
use crate::measure::batch::{BatchCheck, Depth, KERNELS_PER_RUN};
use crate::measure::ptxas::{Ptxas, Trial};
use crate::runtime::{PtxVersion, Support};
use crate::support::diagnostic::Result;

/// A call of the intrinsic `name` that is to be checked with ptxas on one arch.
#[derive(Clone, Copy)]
pub struct Job<'j> {
    /// Identifies the job among those of its arch. Its kernel is called `k{number}`.
    pub number: usize,
    pub name: &'j str,
    pub call: &'j Call,
    /// The PTX versions at which LLVM selects the call on this arch.
    pub selected: Support,
}

/// A job, together with the PTX kernel that LLVM compiled its call to.
pub struct Compiled<'j> {
    pub job: Job<'j>,
    /// The PTX version that LLVM compiled the kernel for.
    version: PtxVersion,
    text: String,
}

/// Checks with ptxas the PTX that LLVM emits for calls of intrinsics, on the arch of `trial`.
pub struct Assembler<'a> {
    pub ptxas: &'a Ptxas<'a>,
    pub trial: &'a Trial,
    /// Whether the calls read textures through a sampler. Those need another `.target` option than
    /// all other calls, so the two kinds cannot share a module.
    pub has_samplers: bool,
}

impl Assembler<'_> {
    /// Compiles the call of each job to a PTX kernel, at the oldest PTX version at which LLVM
    /// selects it. A job that LLVM fails to compile is missing from the result.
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

    /// The range of PTX versions at which ptxas's front end accepts each kernel, keyed by the
    /// number of its job. A kernel that is rejected at both its oldest and the newest version is
    /// assumed to be rejected at every version, and is missing from the result.
    pub fn versions(
        &self,
        kernels: &[Compiled<'_>],
        worker: &mut Worker,
    ) -> Result<BTreeMap<usize, Support>> {
        let versions = &self.trial.versions;
        let last = versions[versions.len() - 1];
        let open = kernels.iter().filter(|kernel| kernel.job.selected.newest.is_none());
        let at_last = self.read_at(open.collect(), last, worker)?;
        let mut found: BTreeMap<usize, Support> = BTreeMap::new();
        let mut previous = None;
        for &version in versions {
            // A kernel is tried at this version if the start of its range is still to be found, or
            // if its range is known to end and reached the previous version.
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

    /// The job numbers of the kernels that ptxas's front end accepts at `version`. A rejected
    /// kernel that was compiled for another version is compiled again and retried, because LLVM's
    /// output depends on the version. For example, it adds `.aligned` to `wmma` from PTX 6.3 on.
    fn read_at(
        &self,
        kernels: Vec<&Compiled<'_>>,
        version: PtxVersion,
        worker: &mut Worker,
    ) -> Result<BTreeSet<usize>> {
        let mut accepted = self.accepted(kernels.clone(), version, Depth::FrontEnd)?;
        let stale = kernels
            .iter()
            .filter(|kernel| kernel.version != version && !accepted.contains(&kernel.job.number));
        let selected = Support { oldest: version, newest: None };
        let again = self
            .compile(&stale.map(|kernel| Job { selected, ..kernel.job }).collect_vec(), worker)?;
        accepted.extend(self.accepted(again.iter().collect(), version, Depth::FrontEnd)?);
        Ok(accepted)
    }

    /// The job numbers of the kernels that ptxas fails to compile to a cubin. Each kernel is tried
    /// at the PTX version that LLVM compiled it for.
    pub fn refused_by_back_end(&self, kernels: &[Compiled<'_>]) -> Result<Vec<usize>> {
        let mut refused = Vec::new();
        for (version, group) in kernels.iter().into_group_map_by(|kernel| kernel.version) {
            let accepted = self.accepted(group.clone(), version, Depth::Assemble)?;
            let numbers = group.iter().map(|kernel| kernel.job.number);
            refused.extend(numbers.filter(|number| !accepted.contains(number)));
        }
        Ok(refused)
    }

    /// The job numbers of the kernels that ptxas accepts at `version`, when it runs as far as
    /// `depth`.
    fn accepted(
        &self,
        kernels: Vec<&Compiled<'_>>,
        version: PtxVersion,
        depth: Depth,
    ) -> Result<BTreeSet<usize>> {
        let Assembler { ptxas, trial, has_samplers } = *self;
        let check =
            BatchCheck { ptxas, trial, version, depth, has_samplers, expects_crashes: true };
        let texts = kernels.iter().map(|kernel| kernel.text.as_str()).collect_vec();
        let verdicts = kernels.iter().zip(check.accepted(&texts)?);
        let accepted = verdicts.filter(|(_, is_accepted)| *is_accepted);
        Ok(accepted.map(|(kernel, _)| kernel.job.number).collect())
    }
}
