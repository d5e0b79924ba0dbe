//! Puts into words which archs and PTX versions a file builds for, and which of its lines or
//! instructions set those limits.

use itertools::Itertools;

use super::{Bench, Survey, Working};
use crate::advice::answer::{Kind, Remark};
use crate::measure::Complaint;
use crate::runtime::{Arch, ArchRanges, Suffix};
use crate::support::diagnostic::Result;

impl Survey<'_> {
    /// The sentence that names every arch for which the file builds, such as `k.ll builds for sm_80
    /// or newer.` There must be such an arch.
    pub(super) fn verdict(&self) -> Remark {
        let name = self.bench.file_name;
        let all = self.results().map(|(trial, _)| trial.arch).collect_vec();
        let has = |arch: Arch| self.refused().all(|(refused, _)| refused != arch);
        let archs = ArchRanges { all: &all, has };
        let message = match self.refused().next() {
            Some(_) => format!("{name} builds for {archs}."),
            None => format!("{name} builds for every arch that was tried: {archs}."),
        };
        Remark::new(Kind::Verdict, message)
    }

    /// Notes that give the versions that `floor`, the oldest working arch, needs, and the errors of
    /// the archs and versions just outside the limits.
    pub(super) fn limits(&self, floor: Working<'_>) -> Result<Vec<Remark>> {
        let mut notes = vec![self.versions(floor)];
        for (arch, errors) in self.below(floor.trial.arch).into_iter().chain(self.above()) {
            notes.push(self.why_not(&arch.to_string(), errors));
        }
        let versions = floor.trial.versions.iter().copied();
        let older = versions.clone().rfind(|version| *version < floor.oldest);
        let newer = versions.clone().find(|version| *version > floor.newest);
        for version in older.into_iter().chain(newer) {
            let Bench { module, ptxas, .. } = self.bench;
            let errors = module.errors(ptxas, floor.trial, version)?;
            notes.push(self.why_not(&format!("PTX {version}"), &errors));
        }
        Ok(notes)
    }

    /// The sentence that gives the PTX versions, the toolkit and the driver for one arch.
    fn versions(&self, working: Working<'_>) -> Remark {
        let mut message = format!("On {} it needs {}", working.trial.arch, working.ptx_in_words());
        let target = self.target(working);
        if let Some((cuda, driver)) = target.min_cuda.zip(target.min_driver) {
            message += &format!(", and at least CUDA {cuda} with driver {driver}");
        }
        Remark::new(Kind::OldestPtx, message + ".")
    }

    /// The refused arch that has the most instructions of those that `floor` includes, with its
    /// errors. For example, that is sm_75 for sm_80, and sm_100f for sm_100a.
    fn below(&self, floor: Arch) -> Option<(Arch, &[Complaint])> {
        self.refused().rfind(|(arch, _)| self.bench.table.includes(floor, *arch))
    }

    /// The oldest refused arch without a suffix that is newer than a working arch without a suffix,
    /// with its errors. There is one if the file uses an instruction that PTX has removed.
    fn above(&self) -> Option<(Arch, &[Complaint])> {
        let is_plain = |arch: &Arch| arch.suffix == Suffix::Plain;
        let floor = self.working().map(|working| working.trial.arch).find(is_plain)?;
        self.refused().find(|(arch, _)| is_plain(arch) && *arch > floor)
    }

    fn why_not(&self, subject: &str, errors: &[Complaint]) -> Remark {
        Remark::new(Kind::Limit, format!("Not {subject}:{}", self.bench.quote(errors)))
    }
}

impl Working<'_> {
    /// Describes the PTX versions that work, as in `PTX 7.0 or newer` or `PTX 6.2 to 6.3`.
    pub(super) fn ptx_in_words(&self) -> String {
        let oldest = self.oldest;
        if !self.has_ceiling() {
            format!("PTX {oldest} or newer")
        } else if self.newest == oldest {
            format!("PTX {oldest}")
        } else {
            format!("PTX {oldest} to {}", self.newest)
        }
    }
}
