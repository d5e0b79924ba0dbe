//! Answers `needs --gpu`: whether a file can be built for each of the given GPUs.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Bench, Survey};
use crate::advice::answer::{Kind, Remark, Report};
use crate::runtime::{Arch, ReasonKind, Spelling, Suffix};
use crate::support::diagnostic::Result;

impl Survey<'_> {
    /// Adds a note to `report` for each of `gpus` for which the file builds, and a problem for each
    /// other one.
    pub(super) fn judge_gpus(&self, gpus: &[Arch], report: &mut Report) -> Result<()> {
        for &gpu in gpus {
            let remark = self.judge_gpu(gpu)?;
            if remark.is(Kind::ForGpu) {
                report.notes.push(remark);
            } else {
                report.problems.push(remark);
            }
        }
        Ok(())
    }

    /// Has ptxas assemble the file for `gpu` itself, under each working arch that runs on it, until
    /// one succeeds. The remark is of the kind `ForGpu` if one does.
    fn judge_gpu(&self, gpu: Arch) -> Result<Remark> {
        let Bench { module, ptxas, table, trials, file_name, .. } = &self.bench;
        let name = format!("GPU {}", gpu.spelled(Spelling::Capability));
        if !ptxas.gpus.contains(&gpu) {
            let message = format!("the ptxas of CUDA {} cannot build for {name}", ptxas.cuda);
            return Ok(Remark::new(Kind::NotTried, message));
        }
        // An arch without a suffix is preferred, because its PTX also runs on all later GPUs.
        let candidates = self.working().filter(|working| table.runs_on(working.trial.arch, gpu));
        let candidates = candidates.sorted_by_key(|working| {
            let arch = working.trial.arch;
            (arch.suffix != Suffix::Plain, Reverse(arch))
        });
        let mut on_this_gpu = None;
        for working in candidates {
            let arch = working.trial.arch;
            let errors = module.errors(ptxas, &ptxas.on_gpu(working.trial, gpu), working.oldest)?;
            if errors.is_empty() {
                let message = format!("For {name}, use {arch} and {}.", working.ptx_in_words());
                return Ok(Remark::new(Kind::ForGpu, message));
            }
            on_this_gpu.get_or_insert(errors);
        }

        // The arch of the GPU that has the most instructions decides between no and not known.
        let of_gpu = table.archs.iter().map(|info| info.arch).filter(|arch| arch.plain() == gpu);
        let richest = of_gpu.max_by_key(|arch| arch.suffix == Suffix::A);
        let was_tried = trials.iter().any(|trial| Some(trial.arch) == richest);
        if !was_tried && on_this_gpu.is_none() {
            let message = format!("not every arch of {name} was tried");
            return Ok(Remark::new(Kind::NotTried, message));
        }
        let on_richest = self.refused().find(|(arch, _)| Some(*arch) == richest);
        let errors = on_this_gpu.as_deref().or(on_richest.map(|(_, errors)| errors));
        let errors = self.bench.quote(errors.unwrap_or_default());
        let message = format!("{file_name} cannot be built for {name}:{errors}");
        Ok(Remark::new(ReasonKind::WrongGpu, message))
    }
}
