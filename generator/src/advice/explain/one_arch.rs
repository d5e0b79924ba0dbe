//! Chooses one arch for a log whose errors each ask for another. If one error needs sm_53 and the
//! next needs sm_80, the advice for both is sm_80, so that the user has to build only once more.

use itertools::Itertools;

use super::{Explained, Explainer};
use crate::runtime::{Arch, Suffix};

/// How every fix starts that does nothing but name an arch for the error's code.
const NAMES_AN_ARCH: &str = "compile for ";

/// An arch that mends several errors of a log.
#[derive(Clone, Copy)]
pub struct OneArch {
    pub arch: Arch,
    /// The number of errors that it mends.
    pub mends: usize,
}

impl Explainer<'_> {
    /// Finds an arch that runs on the user's GPUs, and that mends each of `errors` that any arch
    /// mends. It then becomes the first fix of those errors, in place of their own archs. Returns
    /// `None`, and changes nothing, if fewer than two errors ask for an arch or if no arch suits all.
    pub(super) fn agree_on_one_arch(&self, errors: &mut [Explained]) -> Option<OneArch> {
        let mut asking = errors.iter_mut().map(|error| &mut error.explanation).collect_vec();
        asking.retain(|error| error.mended_by.as_ref().is_some_and(|archs| !archs.is_empty()));
        if asking.len() < 2 {
            return None;
        }
        let gpus = &self.machine.gpus;
        let mends_all = |arch: &Arch| {
            asking.iter().flat_map(|error| &error.mended_by).all(|archs| archs.contains(arch))
        };
        let runs = |arch: &Arch| gpus.iter().all(|gpu| self.table.runs_on(*arch, *gpu));
        let archs = self.table.archs.iter().map(|info| info.arch).filter(mends_all).filter(runs);
        // Prefer an arch that the user's toolkit has, then that of a GPU, then the most portable.
        let arch = archs.min_by_key(|arch| {
            let is_of_a_gpu = gpus.contains(&arch.plain());
            (!self.may_build(*arch), !is_of_a_gpu, arch.suffix != Suffix::Plain, *arch)
        })?;

        let fix = format!(
            "{NAMES_AN_ARCH}{}: {}, and for no older arch",
            self.with_toolkits(arch),
            self.gencode_for_gpus(arch)
        );
        for error in &mut asking {
            error.fixes.retain(|fix| !fix.starts_with(NAMES_AN_ARCH) || fix.contains("ptx"));
            error.fixes.insert(0, fix.clone());
        }
        Some(OneArch { arch, mends: asking.len() })
    }
}
