//! Chooses the best architecture that satisfies the constraints of a `Query`. If none does, it
//! chooses the closest one, so that its problems can be reported to the user.

use crate::runtime::*;

impl Table {
    /// Chooses the architecture to compile for under the constraints of `query`.
    ///
    /// It returns the newest suitable architecture without a suffix. If there is none, it returns
    /// the newest suitable `f` architecture, and failing that the newest `a`. A Tegra architecture
    /// is considered only if the query names that GPU, or enables it as a feature.
    ///
    /// If no architecture satisfies the query, the closest one is returned, and
    /// [`Target::problems`] says what is wrong; [`Table::try_pick`] returns an error instead. The
    /// result is `None` only if the table is empty.
    pub fn pick(&self, query: &Query<'_>) -> Option<Target> {
        let best = self.candidates(query).filter(Target::is_ok).max_by_key(portable_then_new);
        best.or_else(|| self.nearest_miss(query))
    }

    /// Chooses an architecture as [`Table::pick`] does, but returns an error with the first problem
    /// if no architecture satisfies `query`.
    pub fn try_pick(&self, query: &Query<'_>) -> Result<Target, Reason> {
        self.pick(query).ok_or(Reason(Why::EmptyTable))?.into_result()
    }

    /// Chooses the architecture that offers the most instructions on `gpu` and satisfies `query`:
    /// the GPU's `a` variant (such as `sm_90a`) if possible, then an `f` variant, and then the
    /// newest architecture without a suffix. The resulting code might not run on any other GPU.
    ///
    /// Returns an error if the GPU is newer than the query's CUDA toolkit. [`Table::specific_arch`]
    /// gives an older architecture to use in that case.
    pub fn most_specific(&self, gpu: Arch, query: &Query<'_>) -> Result<Target, Reason> {
        let query = query.gpu(gpu);
        let specific_then_new =
            |target: &Target| (specificity(target.arch.suffix), target.arch.number);
        let best = self.candidates(&query).filter(Target::is_ok).max_by_key(specific_then_new);
        best.map_or_else(|| self.try_pick(&query), Ok)
    }

    /// Returns those of the `f` and `a` variants of `gpu` that exist, in that order: `sm_100f` and
    /// `sm_100a` for `sm_100`.
    pub(crate) fn specific_archs(&self, gpu: Arch) -> impl Iterator<Item = Arch> + '_ {
        let archs = [Suffix::F, Suffix::A].map(|suffix| Arch::new(gpu.number, suffix));
        archs.into_iter().filter(|arch| self.arch(*arch).is_some())
    }

    /// Returns the architectures without a suffix that are candidates for `gpu`, oldest first. That
    /// is all of them except the Tegra architectures of other GPUs; the caller must still check
    /// that the code runs on `gpu`.
    pub(crate) fn plain_archs_for(&self, gpu: Arch) -> impl Iterator<Item = Arch> {
        self.gpus().filter(move |info| !info.tegra || is_of_gpu(info, gpu)).map(|info| info.arch)
    }

    /// Checks every architecture against `query`, and returns the results, including the failures.
    /// A Tegra architecture is skipped unless the query names its GPU or enables it as a feature.
    pub(crate) fn candidates<'q>(
        &'q self,
        query: &'q Query<'_>,
    ) -> impl Iterator<Item = Target> + 'q {
        let gpu = query.gpu.map(|gpu| query.cuda.map_or(gpu, |cuda| self.name_in(cuda, gpu)));
        let is_asked_for = move |info: &ArchInfo| {
            let is_named = query.enabled().any(|feature| feature == Feature::Arch(info.arch));
            is_named || gpu.is_some_and(|gpu| is_of_gpu(info, gpu))
        };
        let archs = self.archs.iter().filter(move |info| !info.tegra || is_asked_for(info));
        archs.map(|info| self.resolve(info.arch, query))
    }

    fn nearest_miss(&self, query: &Query<'_>) -> Option<Target> {
        let named = query.enabled().filter_map(Feature::arch).max();
        let aim = named.or(query.gpu).map_or(0, |arch| arch.number);
        let mut nearest = self.candidates(query).min_by_key(|target| Miss::of(target, aim))?;

        // If the query fails for every architecture alike, for example because its PTX version does
        // not exist, report that problem instead of the problems of the closest architecture.
        let of_limits = self.check_limits_alone(query);
        if of_limits != Problems::default() {
            nearest.problems = of_limits.raised_to(nearest.problems);
        }
        Some(nearest)
    }
}

fn is_of_gpu(info: &ArchInfo, gpu: Arch) -> bool {
    info.arch.plain() == gpu || info.renamed_to.map(Arch::plain) == Some(gpu)
}

/// A sort key for choosing among valid targets; the greatest is best. An architecture without a
/// suffix beats `f`, which beats `a`, because it runs on more GPUs. Ties go to the newest
/// architecture.
pub(crate) fn portable_then_new(target: &Target) -> (core::cmp::Reverse<u8>, u16) {
    (core::cmp::Reverse(specificity(target.arch.suffix)), target.arch.number)
}

/// Ranks the suffixes of architectures: 0 for none, 1 for `f` and 2 for `a`. A higher rank means
/// more instructions, but fewer GPUs that can run the code.
pub(crate) const fn specificity(suffix: Suffix) -> u8 {
    match suffix {
        Suffix::Plain => 0,
        Suffix::F => 1,
        Suffix::A => 2,
    }
}

/// A sort key for how badly an architecture fails a query. When every architecture fails, the one
/// with the smallest key is reported to the user. Fields are compared in order, so earlier fields
/// matter more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Miss {
    contradicts_a_feature: bool,
    is_for_another_gpu: bool,
    lacks_an_instruction: bool,
    was_dropped: bool,
    problems: usize,
    /// If the query's CUDA toolkit is too old for this architecture, the oldest toolkit that would
    /// work. An architecture that needs a smaller upgrade ranks as closer.
    newer_toolkit: Option<CudaVersion>,
    specificity: u8,
    distance: u16,
}

impl Miss {
    /// Computes how badly `target` fails the query. `aim` is the `sm_` number that the user most
    /// likely wants: that of the newest architecture enabled as a feature, or else that of the
    /// query's GPU.
    fn of(target: &Target, aim: u16) -> Miss {
        let is_toolkit_too_old = matches!(target.problems.cuda, Some(Why::CudaTooOld { .. }));
        let lacks_an_instruction = matches!(
            target.problems.needs,
            Some(Why::LacksInstruction(_) | Why::ArchNotAllowed(_))
        );
        Miss {
            contradicts_a_feature: target.problems.features.is_some(),
            is_for_another_gpu: target.problems.gpu.is_some(),
            lacks_an_instruction,
            was_dropped: matches!(target.problems.cuda, Some(Why::CudaTooNew { .. })),
            // Do not count the problem that the CUDA toolkit or the driver does not support the GPU.
            // That problem is dropped for architectures that need an even newer version, so
            // counting it would favour those architectures.
            problems: target.problems().count()
                - usize::from(target.problems.cuda_for_gpu.is_some())
                - usize::from(target.problems.driver_for_gpu.is_some()),
            newer_toolkit: target.min_cuda.filter(|_| is_toolkit_too_old),
            specificity: specificity(target.arch.suffix),
            distance: target.arch.number.abs_diff(aim),
        }
    }
}
