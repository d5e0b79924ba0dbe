//! The explanation of one error message, and helpers that build the phrases that many explanations
//! share.

use itertools::Itertools;
use serde::Serialize;

use super::{Explainer, command};
use crate::advice::answer::Request;
use crate::model::Toolkits;
use crate::runtime::{Arch, CudaVersion, DriverInfo, PtxVersion, Spelling};

pub const NO_FIX: &str = "none is needed";

#[derive(Serialize)]
pub struct Explanation {
    pub cause: String,
    /// Alternative ways to fix the error. The user needs to apply only one of them.
    pub fixes: Vec<String>,
    /// A command line, usually `nvptx-featgen query ...`, that the user can run to confirm the
    /// explanation.
    pub query: String,
    /// The number of fixes that work with the user's current toolkit. They come first in `fixes`.
    #[serde(skip)]
    fitting: usize,
    /// The archs for which the code compiles without this error. It is `None` if the error is not
    /// one that another arch mends.
    #[serde(skip)]
    pub(super) mended_by: Option<Vec<Arch>>,
    /// Whether tools often print this error beside another one that tells more.
    #[serde(skip)]
    pub(super) is_symptom: bool,
}

impl Explanation {
    pub(super) fn new(cause: impl Into<String>, request: &Request) -> Explanation {
        let query = command::query(request);
        Explanation {
            cause: cause.into(),
            fixes: Vec::new(),
            query,
            fitting: 0,
            mended_by: None,
            is_symptom: false,
        }
    }

    pub(super) fn fix(self, fix: impl Into<String>) -> Explanation {
        self.fix_that(true, fix)
    }

    pub(super) fn fixes(self, fixes: impl IntoIterator<Item = String>) -> Explanation {
        fixes.into_iter().fold(self, Explanation::fix)
    }

    /// Adds a fix. `fits` says whether it works with the user's current toolkit; the fixes that do
    /// are listed before those that need another toolkit.
    pub(super) fn fix_that(mut self, fits: bool, fix: impl Into<String>) -> Explanation {
        let place = if fits { self.fitting } else { self.fixes.len() };
        self.fixes.insert(place, fix.into());
        self.fitting += usize::from(fits);
        self
    }

    /// Adds a fix that is listed before all others.
    pub(super) fn fix_first(mut self, fix: impl Into<String>) -> Explanation {
        self.fixes.insert(0, fix.into());
        self.fitting += 1;
        self
    }

    /// Records that compiling for any one of `archs` mends the error, so that one arch can be chosen
    /// for all the errors of a log.
    pub(super) fn mended_by(self, archs: impl IntoIterator<Item = Arch>) -> Explanation {
        Explanation { mended_by: Some(archs.into_iter().collect()), ..self }
    }

    /// Whether the message is only a warning, about which nothing has to be done.
    pub fn is_harmless(&self) -> bool {
        self.fixes.first().is_some_and(|fix| fix.starts_with(NO_FIX))
    }

    /// Marks the error as one to leave out if a more exact error stands beside it.
    pub(super) fn symptom(self) -> Explanation {
        Explanation { is_symptom: true, ..self }
    }

    /// Replaces the command line that the user can run to confirm the explanation.
    pub(super) fn backed_by(self, query: String) -> Explanation {
        Explanation { query, ..self }
    }
}

impl Explainer<'_> {
    /// Every arch of the tables that has all the instructions of `floor`, oldest first.
    pub(super) fn archs_from(&self, floor: Arch) -> impl Iterator<Item = Arch> {
        let archs = self.table.archs.iter().map(|info| info.arch);
        archs.filter(move |arch| self.table.includes(*arch, floor))
    }

    /// The clause that asks for `--gpu`, for a cause that depends on the GPU. It is empty if the GPU is
    /// already known.
    pub(super) fn ask_for_gpu(&self) -> &'static str {
        if self.machine.gpus.is_empty() { "; run again with --gpu for an exact answer" } else { "" }
    }

    /// Whether the user's toolkit can build `arch`. True if the toolkit is unknown.
    pub(super) fn may_build(&self, arch: Arch) -> bool {
        self.machine.cuda.is_none_or(|cuda| self.table.toolkit_has(cuda, arch))
    }

    /// Whether the toolkit `cuda` can build for each of the user's GPUs.
    pub(super) fn has_users_gpus(&self, cuda: CudaVersion) -> bool {
        self.machine.gpus.iter().all(|gpu| self.table.toolkit_has(cuda, *gpu))
    }

    /// Whether the user's toolkit accepts the PTX version `ptx`. True if the toolkit is unknown.
    pub(super) fn may_take(&self, ptx: PtxVersion) -> bool {
        let toolkit = self.machine.cuda.and_then(|cuda| self.table.cuda(cuda));
        toolkit.is_none_or(|toolkit| ptx <= toolkit.max_ptx)
    }

    /// The toolkits that have `arch`. They print as `CUDA 12.8 or newer`, or `CUDA 9.0 to 12.9`.
    pub(super) fn toolkits_with(&self, arch: Arch) -> Option<Toolkits> {
        Toolkits::of(self.table, arch)
    }

    /// The arch and its toolkits, in words: `sm_120, with CUDA 12.8 or newer`.
    pub(super) fn with_toolkits(&self, arch: Arch) -> String {
        match self.toolkits_with(arch) {
            Some(toolkits) => format!("{arch}, with {toolkits}"),
            None => arch.to_string(),
        }
    }

    /// The archs of the user's GPUs, each with its toolkits, in words that can follow "build for". It
    /// is empty if no GPU is known.
    pub(super) fn users_archs(&self) -> String {
        self.machine.gpus.iter().map(|gpu| self.with_toolkits(*gpu)).join(", and for ")
    }

    /// The branch of the user's driver, if that is known.
    pub(super) fn users_branch(&self) -> Option<&DriverInfo> {
        self.table.branch(self.machine.driver?)
    }

    /// The toolkits whose newest PTX is `ptx`.
    pub(super) fn toolkits_up_to(&self, ptx: PtxVersion) -> Vec<CudaVersion> {
        let toolkits = self.table.cuda.iter().filter(|toolkit| toolkit.max_ptx == ptx);
        toolkits.map(|toolkit| toolkit.version).collect()
    }

    /// The toolkits that accept `ptx`, in words: `CUDA 12.4 or newer`.
    pub(super) fn toolkits_from(&self, ptx: PtxVersion) -> String {
        match self.table.cuda.iter().find(|toolkit| toolkit.max_ptx >= ptx) {
            Some(first) => format!("CUDA {} or newer", first.version),
            None => "a toolkit that the tables do not know".to_owned(),
        }
    }

    /// The advice to compile for the older arch `other` in place of `arch`. It warns if `other`
    /// runs on the GPU of `arch` only as PTX.
    pub(super) fn fall_back(&self, other: Arch, arch: Arch) -> String {
        let gpu = arch.plain().spelled(Spelling::Capability);
        if self.table.cubin_runs_on(other, arch.plain()) {
            return format!("compile for {other}, which runs on GPU {gpu}");
        }
        let ptx = other.spelled(Spelling::Compute);
        format!(
            "compile for {other}, which runs on GPU {gpu} only as PTX for {ptx}, not as a cubin"
        )
    }

    /// The nvcc flags that build `arch` for the user's GPUs, in backticks. If one of those GPUs runs
    /// that arch only as PTX, as an RTX 5090 does sm_80, the flags ask for the PTX too.
    pub(super) fn gencode_for_gpus(&self, arch: Arch) -> String {
        let needs_ptx =
            |gpu: &Arch| self.table.runs_on(arch, *gpu) && !self.table.cubin_runs_on(arch, *gpu);
        if !self.machine.gpus.iter().any(needs_ptx) {
            return gencode(arch);
        }
        let ptx = arch.spelled(Spelling::Compute);
        format!("`-gencode arch={ptx},code={arch} -gencode arch={ptx},code={ptx}`")
    }
}

/// The nvcc flag that builds a cubin for `arch`, in backticks: `-gencode
/// arch=compute_90,code=sm_90`.
pub fn gencode(arch: Arch) -> String {
    format!("`-gencode arch={},code={arch}`", arch.spelled(Spelling::Compute))
}
