//! Answers a request that names `llvm.nvvm` intrinsics.
//!
//! The resolver knows nothing of intrinsics. It is only told which archs and PTX versions are
//! allowed, namely those at which all the intrinsics work. Where it reports that a target is not
//! allowed, this module asks `diagnosis` why, and puts the answer into words.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::diagnosis::{Fault, Gap, Refuser, diagnose, measurement, working_llvms};
use super::{Kind, Remark, Report, Request};
use crate::measure::{Intrinsic, Measured, archs_in_words};
use crate::runtime::{Arch, PtxVersion, ReasonKind, Support, Table, Target, Tool, Why};
use crate::support::diagnostic::list;

/// The intrinsics that a request names, each with its measurement in one LLVM release.
pub struct Calls<'r> {
    table: &'r Table,
    request: &'r Request,
    /// The major version of the LLVM that the answer is for.
    llvm: u16,
    intrinsics: Vec<(&'r Intrinsic, &'r Measured)>,
}

impl<'r> Calls<'r> {
    /// Looks up the request's intrinsics in the request's LLVM or, if it names none, in the newest
    /// LLVM that has them all. Returns `Ok(None)` if the request has no intrinsics, and an error
    /// for each intrinsic that has no measurement in that LLVM.
    pub fn of(table: &'r Table, request: &'r Request) -> Result<Option<Calls<'r>>, Vec<Remark>> {
        let Some(first) = request.intrinsics.first() else { return Ok(None) };
        let has_all = |major: &u16| {
            request.intrinsics.iter().all(|intrinsic| intrinsic.llvms().contains(major))
        };
        let newest = table.llvm.iter().copied().rfind(has_all).or(first.llvms().pop());
        let llvm = request.llvm.or(newest).unwrap_or_default();
        let mut intrinsics = Vec::new();
        let mut problems = Vec::new();
        for intrinsic in &request.intrinsics {
            match measurement(intrinsic, llvm) {
                Ok(measured) => intrinsics.push((intrinsic, measured)),
                Err(gap) => problems.push(describe_gap(intrinsic, llvm, &gap)),
            }
        }
        if !problems.is_empty() {
            return Err(problems.into_iter().unique().collect());
        }
        Ok(Some(Calls { table, request, llvm, intrinsics }))
    }

    /// A copy of the request that is limited to this LLVM, and to the archs and PTX versions at
    /// which all the intrinsics work.
    pub fn limited_request(&self) -> Request {
        let archs = self.table.archs.iter().map(|info| info.arch);
        let allowed = archs.filter_map(|arch| Some((arch, self.common_versions(arch)?))).collect();
        Request { allowed: Some(allowed), llvm: Some(self.llvm), ..self.request.clone() }
    }

    /// The PTX versions at which all the intrinsics work on `arch`, or `None` if there are none.
    fn common_versions(&self, arch: Arch) -> Option<Support> {
        let ranges: Vec<Support> = self.diagnoses(arch, None).try_collect().ok()?;
        let oldest = ranges.iter().map(|range| range.oldest).max()?;
        let newest = ranges.iter().filter_map(|range| range.newest).min();
        Some(Support { oldest, newest }).filter(|common| common.contains(oldest))
    }

    /// The diagnosis of each intrinsic on `arch`, in the order of `self.intrinsics`.
    fn diagnoses(
        &self,
        arch: Arch,
        ptx: Option<PtxVersion>,
    ) -> impl Iterator<Item = Result<Support, Fault>> {
        let intrinsics = self.intrinsics.iter();
        intrinsics.map(move |(intrinsic, _)| diagnose(self.table, intrinsic, self.llvm, arch, ptx))
    }

    /// The oldest pinned LLVM that builds all the intrinsics with the flags that we print for
    /// `target`.
    pub fn min_llvm(&self, target: &Target) -> Option<u16> {
        let oldest = target.min_llvm?;
        let ptx = self.table.ptx_for(Tool::Llc, target)?;
        let mut majors = self.table.llvm.to_vec();
        for (intrinsic, _) in &self.intrinsics {
            let working = working_llvms(self.table, intrinsic, target.arch, Some(ptx));
            majors.retain(|major| working.contains(major));
        }
        majors.into_iter().find(|major| *major >= oldest)
    }

    /// Replaces each "not allowed" problem of `report` with the fault of the intrinsic behind it.
    /// Also adds notes and warnings that say how the intrinsics were measured.
    pub fn add_remarks(&self, report: &mut Report) {
        let gpu_archs = report.gpu_archs.iter_mut().flatten();
        let of_gpu_archs = gpu_archs.flat_map(|gpu_arch| &mut gpu_arch.problems);
        for problem in report.problems.iter_mut().chain(of_gpu_archs) {
            if let Some(better) = problem.why.as_deref().and_then(|why| self.explain(why)) {
                *problem = better;
            }
        }
        let llvm = self.llvm;
        let mut sentences = vec![format!("The intrinsics are those of LLVM {llvm}.")];
        sentences.extend(self.gap_in_menu(report));
        for (intrinsic, measured) in &self.intrinsics {
            let name = &intrinsic.name;
            match &measured.call {
                Some(call) if measured.is_other_overload && names_other_pointers(name, call) => {
                    let message = format!(
                        "{name} was measured only with other pointers, as `{call}`; to settle it, \
                         run `nvptx-featgen needs FILE.ll` on code that calls it"
                    );
                    report.problems.push(Remark::new(Kind::NotMeasured, message));
                    report.targets.clear();
                    report.flags.clear();
                }
                Some(call) => sentences.push(format!(
                    "{name} was measured as `{call}`; other types or constants may need more."
                )),
                None => {}
            }
            if measured.takes_a_sampler {
                let message = format!(
                    "{name} takes a sampler, so its `.target` must have `texmode_independent`, \
                     which LLVM writes only for the triple nvptx64-nvidia-nvcl"
                );
                report.warnings.push(Remark::new(Kind::UnmeasuredModifier, message));
            }
            if self.request.llvm.is_none() {
                for &newer in intrinsic.by_llvm.keys().filter(|major| **major > llvm) {
                    let gap = measurement(intrinsic, newer).err();
                    report.add_warnings(gap.map(|gap| describe_gap(intrinsic, newer, &gap)));
                }
            }
        }
        report.notes.push(Remark::new(Kind::MeasuredForm, sentences.join("\n")));
    }

    /// If `report` lists all the archs that work, a sentence that names the newer archs which are
    /// missing from that list because the LLVM does not have them.
    fn gap_in_menu(&self, report: &Report) -> Option<String> {
        let oldest = report.targets.first().filter(|_| report.is_menu)?.arch;
        let newer = self.table.archs.iter().filter(|info| info.arch > oldest);
        let lacking = newer.filter(|info| !info.llvm.contains(&self.llvm));
        let names = list(lacking.map(|info| info.arch));
        if names.is_empty() {
            return None;
        }
        Some(format!("LLVM {} does not have {names}.", self.llvm))
    }

    /// The problem to show in place of the resolver's `why`, or `None` if the intrinsics did not
    /// cause it.
    fn explain(&self, why: &Why) -> Option<Remark> {
        match *why {
            Why::NothingAllowed => Some(self.no_arch_has_all()),
            Why::ArchNotAllowed(arch) => self.first_fault(arch, None).or_else(|| self.clash(arch)),
            Why::PtxNotAllowed { arch, have, .. } => self.first_fault(arch, Some(have)),
            _ => None,
        }
    }

    /// Describes the first intrinsic that does not work on `arch` at `ptx`.
    fn first_fault(&self, arch: Arch, ptx: Option<PtxVersion>) -> Option<Remark> {
        let mut diagnosed = self.intrinsics.iter().zip(self.diagnoses(arch, ptx));
        diagnosed.find_map(|((intrinsic, measured), diagnosis)| {
            Some(self.describe(intrinsic, measured, arch, diagnosis.err()?))
        })
    }

    fn describe(
        &self,
        intrinsic: &Intrinsic,
        measured: &Measured,
        arch: Arch,
        fault: Fault,
    ) -> Remark {
        let name = &intrinsic.name;
        let llvm = self.llvm;
        let refusal = match fault {
            Fault::NoMeasurement(gap) => return describe_gap(intrinsic, llvm, &gap),
            Fault::ArchNotTried => {
                let message = format!("{name} was not measured on {arch} with LLVM {llvm}");
                return Remark::new(Kind::NotMeasured, message);
            }
            Fault::PtxRefused { have, works, by } => {
                let (kind, needs) = match works.newest {
                    Some(newest) if newest < have => {
                        (ReasonKind::PtxTooNew, format!("{newest} or older"))
                    }
                    _ => (ReasonKind::PtxTooOld, format!("{} or newer", works.oldest)),
                };
                let refusal = match by {
                    Refuser::Llvm => "cannot select it there",
                    Refuser::Ptxas => "selects it there, but ptxas refuses the result",
                };
                let message = format!(
                    "{name} needs PTX {needs} on {arch}, not {have}: LLVM {llvm} {refusal}"
                );
                return Remark::new(kind, message);
            }
            Fault::LlvmLacksArch => format!("LLVM {llvm} has no {arch} to select {name} on"),
            Fault::ArchRefused(Refuser::Llvm) => {
                format!("LLVM {llvm} cannot select {name} on {arch}")
            }
            Fault::ArchRefused(Refuser::Ptxas) => {
                format!("LLVM {llvm} selects {name} on {arch}, but ptxas refuses the result")
            }
        };
        let archs = archs_in_words(&measured.gates.works, &measured.tried);
        let message = format!("{refusal}; it works on {archs}");
        let others = list(working_llvms(self.table, intrinsic, arch, None));
        if others.is_empty() {
            return Remark::new(ReasonKind::NoInstruction, message);
        }
        Remark::new(ReasonKind::LlvmLacks, format!("{message}; on {arch} it needs LLVM {others}"))
    }

    /// Describes why the request's instructions and intrinsics, which each work on `arch`, share no
    /// PTX version there: one of them is removed before another arrives.
    fn clash(&self, arch: Arch) -> Option<Remark> {
        let mut ranges: Vec<(&str, Support)> = Vec::new();
        for instruction in &self.request.needs {
            ranges.push((instruction.name(), self.table.support(instruction.ptxas, arch)?));
        }
        for ((intrinsic, _), diagnosis) in self.intrinsics.iter().zip(self.diagnoses(arch, None)) {
            ranges.push((&intrinsic.name, diagnosis.ok()?));
        }
        let ends = ranges.iter().filter_map(|(name, range)| Some((range.newest?, name)));
        let (last, removed) = ends.min()?;
        let (first, added) = ranges.iter().map(|(name, range)| (range.oldest, name)).max()?;
        let message = format!(
            "{removed} needs PTX {last} or older on {arch}, and {added} needs {first} or newer"
        );
        Some(Remark::new(ReasonKind::NoInstruction, message))
    }

    /// Describes why no arch at all has the request's instructions and intrinsics together. Of the
    /// many that a file may use, it names two that share no arch, if there are two.
    fn no_arch_has_all(&self) -> Remark {
        let mut needs: Vec<(String, BTreeSet<Arch>)> = Vec::new();
        for instruction in &self.request.needs {
            let has = |arch: &Arch| self.table.support(instruction.ptxas, *arch).is_some();
            let archs = self.table.measured.archs.iter().copied().filter(has).collect();
            let sentence = Why::LacksInstruction(self.table.archs_with(*instruction)).to_string();
            needs.push((sentence, archs));
        }
        for (intrinsic, measured) in &self.intrinsics {
            if measured.gates.works.is_empty() {
                return self.works_nowhere(intrinsic, measured);
            }
            let archs = archs_in_words(&measured.gates.works, &measured.tried);
            let sentence = format!("{} exists only on {archs}", intrinsic.name);
            needs.push((sentence, measured.gates.works.keys().copied().collect()));
        }
        let mut pairs = needs.iter().array_combinations();
        let message = match pairs.find(|[(_, first), (_, second)]| first.is_disjoint(second)) {
            Some([(first, _), (second, _)]) => format!("no arch has both: {first}; {second}"),
            None => {
                let sentences = needs.iter().map(|(sentence, _)| sentence).join("; ");
                format!("no one arch and PTX version has all of these: {sentences}")
            }
        };
        Remark::new(ReasonKind::NoInstruction, message)
    }

    fn works_nowhere(&self, intrinsic: &Intrinsic, measured: &Measured) -> Remark {
        let name = &intrinsic.name;
        let llvm = self.llvm;
        let message = if measured.gates.selects.is_empty() {
            format!("LLVM {llvm} cannot select {name} on any arch")
        } else {
            format!("LLVM {llvm} selects {name}, but ptxas refuses the result on every arch")
        };
        let others = list(intrinsic.llvms_where(|other| !other.gates.works.is_empty()));
        if others.is_empty() {
            return Remark::new(ReasonKind::NoInstruction, message);
        }
        Remark::new(ReasonKind::LlvmLacks, format!("{message}; it works with LLVM {others}"))
    }
}

/// Whether the intrinsic's `name` has a pointer type, such as `.p3`, that the measured `call` lacks.
fn names_other_pointers(name: &str, call: &str) -> bool {
    let is_pointer = |part: &str| {
        part.strip_prefix('p').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    name.split('.').any(is_pointer) && !call.contains(&format!("@{name}("))
}

/// The problem to report when the LLVM with the major version `llvm` has no measurement of
/// `intrinsic`.
pub fn describe_gap(intrinsic: &Intrinsic, llvm: u16, gap: &Gap) -> Remark {
    let name = &intrinsic.name;
    match gap {
        Gap::LlvmLacksName => Remark::new(
            ReasonKind::LlvmLacks,
            format_args!("LLVM {llvm} has no {name}; it is in LLVM {}", list(intrinsic.llvms())),
        ),
        Gap::LlvmNotMeasured => Remark::new(
            Kind::NotMeasured,
            format_args!("the intrinsics of LLVM {llvm} were not measured"),
        ),
        Gap::NotProbed(reason) => Remark::new(
            Kind::NotMeasured,
            format_args!("{name} was not measured with LLVM {llvm}: {reason}"),
        ),
    }
}
