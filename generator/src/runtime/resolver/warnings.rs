//! Produces the warnings about a `Query`. A warning says what was assumed for a version or GPU that
//! is not in the table, or that two of the query's constraints do not work well together.

use crate::runtime::*;

impl Table {
    /// Returns the warnings about `query`. They say what was assumed for a version or GPU that is
    /// not in the table, and point out constraints that do not work well together, such as a driver
    /// that is older than the CUDA toolkit. A warning does not mean that the query fails.
    pub fn warnings(&self, query: &Query<'_>) -> impl Iterator<Item = Reason> {
        self.assumptions(query).chain(self.toolkit_after_driver(query).map(Reason))
    }

    /// Returns the warnings about `query` that apply whether a cubin or PTX is built, such as that
    /// its CUDA toolkit, driver, LLVM or GPU is not in the table.
    pub(crate) fn assumptions(&self, query: &Query<'_>) -> impl Iterator<Item = Reason> {
        let warnings = [
            self.unlisted_toolkit(query),
            query.driver.and_then(|driver| self.unlisted_driver(driver)),
            self.unlisted_llvm(query),
            self.unmeasured_llvm(query),
            self.unlisted_gpu(query),
        ];
        warnings.into_iter().flatten().map(Reason)
    }

    fn unlisted_toolkit(&self, query: &Query<'_>) -> Option<Why> {
        let given = query.cuda?;
        let known = self.cuda(given)?.version;
        if known == given {
            return None;
        }
        Some(Why::CountsAs(Limit::Cuda(given), Limit::Cuda(known)))
    }

    pub(crate) fn unlisted_driver(&self, given: Driver) -> Option<Why> {
        let branch = self.branch(given)?;
        let known = match given.cuda() {
            Some(cuda) if cuda == branch.cuda => return None,
            Some(_) => Driver::from(branch.cuda),
            None if branch.has_number(given.number()?.branch) => return None,
            None => Driver::from(DriverVersion::of_branch(branch.branch)),
        };
        Some(Why::CountsAs(Limit::Driver(given), Limit::Driver(known)))
    }

    fn unlisted_llvm(&self, query: &Query<'_>) -> Option<Why> {
        let given = query.llvm?;
        let newest = *self.llvm.last()?;
        if given <= newest {
            return None;
        }
        Some(Why::CountsAs(Limit::Llvm(given), Limit::Llvm(newest)))
    }

    fn unlisted_gpu(&self, query: &Query<'_>) -> Option<Why> {
        let gpu = query.gpu?;
        self.arch(gpu).is_none().then_some(Why::UnknownGpu(gpu))
    }

    /// Returns a warning if the driver in `query` is too old for the PTX version that nvcc emits in
    /// the query's CUDA toolkit. This is not an error, because LLVM, unlike nvcc, can be told to
    /// emit an older PTX version.
    fn toolkit_after_driver(&self, query: &Query<'_>) -> Option<Why> {
        let cuda = query.cuda?;
        let have = query.driver?;
        // Give no warning for a CUDA toolkit or driver that the table does not cover, because that
        // is already reported as an error.
        self.cuda(cuda)?;
        self.branch(have)?;
        let mut why = self.driver_refuses(CodeKind::Ptx, cuda, have)?;
        if let (Why::NvccPtxTooNew { instead, .. }, Some(gpu)) = (&mut why, query.gpu) {
            *instead = self.code_for_gpu(gpu, query).ok();
        }
        Some(why)
    }
}
