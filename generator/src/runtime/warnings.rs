//! What the resolver assumes about limits that the tables do not have.

use super::*;

impl Table {
    /// What was assumed about limits that the tables do not have. None of it is a failure.
    pub fn warnings(&self, query: &Query<'_>) -> impl Iterator<Item = Reason> {
        let warnings = [
            self.unlisted_toolkit(query),
            self.unlisted_driver(query),
            self.unlisted_llvm(query),
            self.unlisted_gpu(query),
            self.driver_before_gpu(query),
        ];
        warnings.into_iter().flatten().map(Reason)
    }

    fn unlisted_toolkit(&self, query: &Query<'_>) -> Option<Why> {
        let given = query.cuda?;
        let known = self.cuda(given)?.version;
        if known == given {
            return None;
        }
        Some(Why::CountsAs(Subject::Cuda(given), Subject::Cuda(known)))
    }

    fn unlisted_driver(&self, query: &Query<'_>) -> Option<Why> {
        let given = query.driver?;
        let newest = self.cuda.iter().rev().find_map(|info| info.driver)?;
        if newest.is_at_least(given) {
            return None;
        }
        Some(Why::CountsAs(Subject::Driver(given), Subject::Driver(newest)))
    }

    fn unlisted_llvm(&self, query: &Query<'_>) -> Option<Why> {
        let given = query.llvm?;
        let newest = *self.llvm.last()?;
        if given <= newest {
            return None;
        }
        Some(Why::CountsAs(Subject::Llvm(given), Subject::Llvm(newest)))
    }

    fn unlisted_gpu(&self, query: &Query<'_>) -> Option<Why> {
        let gpu = query.gpu?;
        self.arch(gpu).is_none().then_some(Why::UnknownGpu(gpu))
    }

    fn driver_before_gpu(&self, query: &Query<'_>) -> Option<Why> {
        let have = query.driver?;
        let gpu = self.arch(query.gpu?)?;
        if have.is_at_least(gpu.min_driver?) {
            return None;
        }
        let subject = Subject::Gpu(gpu.arch);
        Some(Why::DriverTooOld { subject, have, cuda: gpu.min_cuda?, needs: gpu.min_driver })
    }
}
