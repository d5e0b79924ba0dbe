//! Answers for `llvm.nvvm` intrinsics. Each becomes an instruction of the runtime, as one LLVM has
//! it, and the resolver's reasons then get the tool that refuses.

use itertools::Itertools;

use super::{Kind, Remark, Report, Request};
use crate::measure::{InLlvm, Intrinsic, Measured};
use crate::measure::{archs_in_words, spans_among};
use crate::runtime::{Arch, Instruction, InstructionArchs, ReasonKind, Table, Target, Tool, Why};
use crate::support::diagnostic::list;

/// The intrinsics of a request, as the LLVM that the answer is for has them.
pub struct Basis<'r> {
    llvm: u16,
    intrinsics: Vec<(&'r Intrinsic, &'r Measured)>,
}

impl<'r> Basis<'r> {
    /// The basis is the request's LLVM, or else the newest that has every name. `None` if the
    /// request has no intrinsic. The error is the problems of names that this LLVM gives no archs.
    pub fn of(table: &Table, request: &'r Request) -> Result<Option<Basis<'r>>, Vec<Remark>> {
        let Some(first) = request.intrinsics.first() else { return Ok(None) };
        let has_all =
            |major: &u16| request.intrinsics.iter().all(|own| own.llvms().contains(major));
        let newest = table.llvm.iter().copied().rfind(has_all).or(first.llvms().pop());
        let llvm = request.llvm.or(newest).unwrap_or_default();
        let measured = |intrinsic: &'r Intrinsic| Ok((intrinsic, measured_in(intrinsic, llvm)?));
        let (intrinsics, problems): (Vec<_>, Vec<Remark>) =
            request.intrinsics.iter().map(measured).partition_result();
        if problems.is_empty() {
            Ok(Some(Basis { llvm, intrinsics }))
        } else {
            Err(problems.into_iter().unique().collect())
        }
    }

    /// `request` for the resolver, which knows only instructions.
    pub fn resolved(&self, request: &Request) -> Request {
        let instructions = self.intrinsics.iter().map(|(intrinsic, measured)| Instruction {
            name: intrinsic.name.clone().leak(),
            ptxas: spans_among(&measured.gates.works, &measured.tried).leak(),
            llvm: None,
        });
        let needs = request.needs.iter().copied().chain(instructions).collect();
        Request { needs, llvm: Some(self.llvm), ..request.clone() }
    }

    /// The first LLVM that builds the intrinsics with the flags of `target`.
    pub fn min_llvm(&self, table: &Table, target: &Target) -> Option<u16> {
        let (oldest, ptx) = target.min_llvm.zip(table.ptx_for(Tool::Llc, target))?;
        let works = |major: u16, intrinsic: &Intrinsic| {
            intrinsic.measured(major).is_some_and(|own| own.works(target.arch, ptx))
        };
        let all_work = |major: &u16| self.intrinsics.iter().all(|(own, _)| works(*major, own));
        table.llvm.iter().copied().filter(|major| *major >= oldest).find(all_work)
    }

    /// Makes the problems say which tool refuses, and adds what the answer rests on.
    pub fn add_remarks(&self, report: &mut Report, request: &Request) {
        for problem in std::mem::take(&mut report.problems) {
            report.add_problems([self.reworded(&problem).unwrap_or(problem)]);
        }
        let llvm = self.llvm;
        let mut sentences = vec![format!("The intrinsics are those of LLVM {llvm}.")];
        for (intrinsic, measured) in &self.intrinsics {
            let name = &intrinsic.name;
            match &measured.call {
                Some(call) if measured.is_other_overload => {
                    let message = format!("{name} was measured with other pointers: `{call}`");
                    report.warnings.push(Remark::new(Kind::UnmeasuredModifier, message));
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
            if request.llvm.is_none() {
                let newer = intrinsic.by_llvm.range(llvm + 1..);
                report.add_warnings(
                    newer.filter_map(|(major, _)| measured_in(intrinsic, *major).err()),
                );
            }
        }
        report.notes.push(Remark::new(Kind::MeasuredForm, sentences.join("\n")));
    }

    fn named(&self, name: &str) -> Option<(&Intrinsic, &Measured)> {
        self.intrinsics.iter().copied().find(|(intrinsic, _)| intrinsic.name == name)
    }

    /// What to say in place of `problem`. `None` if it is about no intrinsic.
    fn reworded(&self, problem: &Remark) -> Option<Remark> {
        let llvm = self.llvm;
        Some(match *problem.why.as_deref()? {
            Why::LacksInstruction(InstructionArchs { name, asked: Some(arch), .. }) => {
                let (intrinsic, measured) = self.named(name)?;
                self.arch_lacks(intrinsic, measured, arch)
            }
            Why::NeverTogether(first, second) => {
                let mut both = [first, second].into_iter().filter_map(|own| self.named(own.name));
                let (intrinsic, measured) = both.find(|(_, own)| own.gates.works.is_empty())?;
                self.works_nowhere(intrinsic, measured)
            }
            Why::BeforeInstruction { arch, have, needs: bound }
            | Why::AfterInstruction { arch, have, last: bound } => {
                let who = match self.named(bound.name)?.1.selects(arch, have) {
                    true => format!("LLVM {llvm} selects it there, but ptxas refuses the result"),
                    false => format!("LLVM {llvm} cannot select it there"),
                };
                Remark::new(problem.kind, format_args!("{}: {who}", problem.message))
            }
            _ => return None,
        })
    }

    fn arch_lacks(&self, intrinsic: &Intrinsic, measured: &Measured, arch: Arch) -> Remark {
        let (name, llvm) = (&intrinsic.name, self.llvm);
        let mut message = if measured.gates.selects.contains_key(&arch) {
            format!("LLVM {llvm} selects {name} on {arch}, but ptxas refuses the result")
        } else {
            format!("LLVM {llvm} cannot select {name} on {arch}")
        };
        message +=
            &format!("; it works on {}", archs_in_words(&measured.gates.works, &measured.tried));
        let others = list(intrinsic.llvms_where(|own| own.gates.works.contains_key(&arch)));
        if others.is_empty() {
            return Remark::new(ReasonKind::NoInstruction, message);
        }
        Remark::new(
            ReasonKind::LlvmLacks,
            format_args!("{message}; on {arch} it needs LLVM {others}"),
        )
    }

    fn works_nowhere(&self, intrinsic: &Intrinsic, measured: &Measured) -> Remark {
        let (name, llvm) = (&intrinsic.name, self.llvm);
        let message = if measured.gates.selects.is_empty() {
            format!("LLVM {llvm} cannot select {name} on any arch")
        } else {
            format!("LLVM {llvm} selects {name}, but ptxas refuses the result on every arch")
        };
        let others = list(intrinsic.llvms_where(|own| !own.gates.works.is_empty()));
        if others.is_empty() {
            return Remark::new(ReasonKind::NoInstruction, message);
        }
        Remark::new(ReasonKind::LlvmLacks, format_args!("{message}; it works with LLVM {others}"))
    }
}

/// What was measured of `intrinsic` in `llvm`, or the problem that nothing was.
fn measured_in(intrinsic: &Intrinsic, llvm: u16) -> Result<&Measured, Remark> {
    let name = &intrinsic.name;
    Err(match intrinsic.in_llvm(llvm) {
        InLlvm::Measured(measured) => return Ok(measured),
        InLlvm::Absent => Remark::new(
            ReasonKind::LlvmLacks,
            format_args!("LLVM {llvm} has no {name}; it is in LLVM {}", list(intrinsic.llvms())),
        ),
        InLlvm::Unmeasured => Remark::new(
            Kind::NotMeasured,
            format_args!("the intrinsics of LLVM {llvm} were not measured"),
        ),
        InLlvm::NotProbed(why) => Remark::new(
            Kind::NotMeasured,
            format_args!("{name} was not measured with LLVM {llvm}: {why}"),
        ),
    })
}
