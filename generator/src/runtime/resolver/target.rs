//! Checks one architecture against the constraints of a `Query`. The result, a `Target`, gives the
//! PTX, CUDA, driver and LLVM versions that are needed, or the reasons why the architecture cannot
//! be used.

use crate::runtime::*;

/// The result of checking an architecture against a [`Query`]: the versions that it needs, and any
/// problems. A field that is `None` is unknown. Call [`Target::is_ok`] before using the versions,
/// because a `Target` is also returned for an architecture that fails the query.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[must_use]
pub struct Target {
    /// The architecture that was checked against the query.
    pub arch: Arch,
    /// The PTX version to compile for: the version that the query specifies, or `min_ptx` if it
    /// specifies none.
    pub ptx: Option<PtxVersion>,
    /// The PTX version to request from LLVM. It equals `ptx`, unless LLVM needs a newer version to
    /// compile the intrinsic for one of the query's instructions. `None` if the version is unknown,
    /// or if LLVM cannot compile those intrinsics in any PTX version that the query allows.
    pub llvm_ptx: Option<PtxVersion>,
    /// The oldest PTX version that supports both the architecture and all the instructions that the
    /// query requires.
    pub min_ptx: Option<PtxVersion>,
    /// The newest PTX version that is allowed by the architecture and by the query's instructions,
    /// CUDA toolkit, driver and LLVM version.
    pub max_ptx: Option<PtxVersion>,
    /// The oldest CUDA toolkit that supports both the architecture `arch` and the PTX version
    /// `ptx`.
    pub min_cuda: Option<CudaVersion>,
    /// The version of the Linux driver that shipped with `min_cuda`, the oldest CUDA toolkit that
    /// supports this target.
    pub min_driver: Option<DriverVersion>,
    /// The oldest LLVM major version in [`Table::llvm`] that supports `arch`, `ptx` and the query's
    /// target features. `None` if no version in the table does.
    pub min_llvm: Option<u16>,
    pub(crate) kind: CodeKind,
    pub(crate) problems: Problems,
    /// A warning that is set if CUDA dropped this architecture's GPU before it introduced the
    /// chosen PTX version, so that no single toolkit supports both.
    pub(crate) warning: Option<Why>,
}

impl Target {
    /// Returns whether the architecture satisfies every constraint of the query that it was checked
    /// against.
    pub fn is_ok(&self) -> bool {
        self.problems().next().is_none()
    }

    /// Returns each reason why the architecture does not satisfy the query. A constraint that
    /// cannot be checked because the table lacks the data is also reported, with the
    /// [`Reason::kind`] `unknown`.
    pub fn problems(&self) -> impl Iterator<Item = Reason> {
        self.problems.in_order().map(Reason)
    }

    /// Returns the warnings about this target, which do not make it fail the query. Warnings about
    /// the query itself come from [`Table::warnings`].
    pub fn warnings(&self) -> impl Iterator<Item = Reason> {
        self.warning.into_iter().map(Reason)
    }

    /// Returns `Ok(self)` if the architecture satisfies the query, and otherwise the first problem
    /// as an error.
    pub(crate) fn into_result(self) -> Result<Target, Reason> {
        self.problems().next().map_or(Ok(self), Err)
    }
}

impl Table {
    /// Checks whether PTX that is compiled for `arch` satisfies the constraints of `query`. The
    /// result gives the versions that are needed, and any problems.
    pub fn resolve(&self, arch: Arch, query: &Query<'_>) -> Target {
        self.resolve_code(Code::ptx(arch), query)
    }

    pub(crate) fn resolve_code(&self, code: Code, query: &Query<'_>) -> Target {
        let Code { arch, kind } = code;
        // Ignore the error if no PTX version supports all the required instructions.
        // `check.problems()` below finds and reports the same error.
        let window = self.window(arch, query).unwrap_or_default();
        let mut target = Target {
            arch,
            ptx: query.chosen_ptx(),
            llvm_ptx: None,
            min_ptx: None,
            max_ptx: self.max_ptx(code, window, query),
            min_cuda: None,
            min_driver: None,
            min_llvm: None,
            kind,
            problems: Problems::default(),
            warning: None,
        };
        let Some(info) = self.arch(arch) else {
            target.problems.arch = Some(Why::NoSuch(Subject::Arch(arch)));
            return target;
        };
        target.min_ptx = info.min_ptx.max(window.oldest());
        target.ptx = target.ptx.or(target.min_ptx);

        // If the requested PTX version is too old for the architecture, that is reported
        // separately. Check the toolkit, driver and LLVM against the oldest version that would work
        // instead.
        let version = target.ptx.max(target.min_ptx);
        let ptx = version.and_then(|version| self.ptx(version));
        let check = Check { table: self, query, info, kind, ptx, max_ptx: target.max_ptx };
        target.min_cuda = check.first_toolkit();
        target.min_driver = target.min_cuda.and_then(|cuda| self.cuda(cuda)?.driver);
        target.min_llvm = check.first_llvm();
        target.problems = check.problems();
        target.llvm_ptx = self.llvm_ptx(&target, query).unwrap_or_default();
        if target.is_ok() {
            target.warning = ptx.and_then(|ptx| dropped_before(info, ptx));
        }
        target
    }

    fn max_ptx(&self, code: Code, window: Window, query: &Query<'_>) -> Option<PtxVersion> {
        let mut limit = self.last_ptx(code.arch).unwrap_or(self.ptx.last()?.version);
        if let Some(newest) = window.newest() {
            limit = limit.min(newest);
        }
        if let Some(cuda) = query.cuda {
            limit = limit.min(self.cuda(cuda)?.max_ptx);
        }
        if let (Some(driver), CodeKind::Ptx) = (query.driver, code.kind) {
            limit = limit.min(self.branch(driver)?.max_ptx);
        }
        if let Some(major) = query.llvm {
            let major = self.known_llvm(major)?;
            let mut in_llvm = self.ptx.iter().filter(|ptx| ptx.llvm.contains(&major));
            limit = in_llvm.rfind(|ptx| ptx.version <= limit)?.version;
        }
        Some(limit)
    }
}

/// Returns a warning if CUDA dropped support for the GPU of `info` before it introduced the PTX
/// version `ptx`, so that no single toolkit supports both.
fn dropped_before(info: &ArchInfo, ptx: &PtxInfo) -> Option<Why> {
    let last = info.max_cuda?;
    let first = ptx.min_cuda?;
    let gpu = info.arch.plain();
    (first > last).then_some(Why::NoToolkitHasBoth { gpu, last, ptx: ptx.version, first })
}
