//! Answers `needs`: builds a file of PTX or LLVM IR for each arch with the real tools, and turns
//! the results into a report with a verdict and its reasons.

mod directives;
mod gpus;
mod limits;

use itertools::Itertools;

use crate::advice::answer::{Kind, Remark, Report};
use crate::llvm::source::Tag;
use crate::measure::ptxas::{Ptxas, Trial};
use crate::measure::{Complaint, Module, Outcome, faults};
use crate::runtime::{Arch, ArchRanges, PtxVersion, Query, Table, Target};
use crate::support::diagnostic::{Diagnostic, Result, first_few};

/// The maximum number of errors, or of names of functions, that one message quotes.
const MOST_QUOTED: usize = 3;

/// A file, the tools that build it, and the archs and PTX versions to try.
pub struct Bench<'b> {
    pub file_name: &'b str,
    pub module: &'b dyn Module,
    pub ptxas: &'b Ptxas<'b>,
    /// The version of the LLVM that compiles the file, or `None` if the file is PTX.
    pub llvm: Option<Tag>,
    /// One trial for each arch that all the tools have, oldest first.
    pub trials: Vec<Trial>,
    pub table: &'b Table,
}

/// The results of building a file for each arch in turn.
pub struct Survey<'s> {
    bench: Bench<'s>,
    /// The outcome of each of `bench.trials`.
    outcomes: Vec<Outcome>,
}

/// An arch for which the file builds, with the oldest and newest PTX version that was seen to work.
#[derive(Clone, Copy)]
struct Working<'w> {
    trial: &'w Trial,
    oldest: PtxVersion,
    newest: PtxVersion,
}

impl<'b> Bench<'b> {
    /// Builds the file for each arch. `on_progress` is called with the number of archs that are
    /// finished. An error that the tools give on every arch, such as a syntax error, is an `Err`.
    pub fn survey(self, on_progress: &(dyn Fn(usize) + Sync)) -> Result<Survey<'b>> {
        let tools = self.tools();
        if self.trials.is_empty() {
            return Err(Diagnostic::error(format!("no arch of the tables is known to {tools}")));
        }
        let outcomes = self.module.survey(self.ptxas, &self.trials, on_progress)?;
        let faults = faults(&outcomes);
        if faults.is_empty() {
            return Ok(Survey { bench: self, outcomes });
        }
        let name = self.file_name;
        let errors = self.quote(&faults);
        let message = format!("{name} is refused whatever the arch and version:{errors}");
        let help = format!("mend the file; or, if it is too new for {tools}, name newer tools");
        Err(Diagnostic::error(message).help(help))
    }

    /// Names the tools for a message, as in `LLVM 22 and the ptxas of CUDA 12.9`.
    fn tools(&self) -> String {
        let ptxas = format!("the ptxas of CUDA {}", self.ptxas.cuda);
        match self.llvm {
            Some(llvm) => format!("LLVM {} and {ptxas}", llvm.major),
            None => ptxas,
        }
    }

    /// Formats the first few `errors` as indented lines. Each line starts with a line break, so
    /// that the result can be appended to a sentence.
    fn quote(&self, errors: &[Complaint]) -> String {
        let mut lines = String::new();
        for Complaint { line, message } in errors.iter().take(MOST_QUOTED) {
            let place = line.map(|line| format!("{}:{line}: ", self.file_name));
            lines += &format!("\n  {}{message}", place.unwrap_or_default());
        }
        if errors.len() > MOST_QUOTED {
            lines += &format!("\n  and {} more", errors.len() - MOST_QUOTED);
        }
        lines
    }
}

impl Survey<'_> {
    /// Makes the report. `gpus` are those that the user asked about. The first note is the verdict,
    /// if the file builds for any arch, and the other notes give the reasons.
    pub fn report(&self, gpus: &[Arch]) -> Result<Report> {
        let mut report = Report { has_needs: self.bench.llvm.is_some(), ..Report::default() };
        report.targets = self.working().map(|working| self.target(working)).collect();
        match self.working().next() {
            Some(floor) => {
                report.notes.push(self.verdict());
                report.notes.extend(self.limits(floor)?);
                self.judge_gpus(gpus, &mut report)?;
            }
            None => report.problems.push(self.no_arch()),
        }
        report.notes.push(Remark::new(Kind::Tools, format!("Built with {}.", self.bench.tools())));
        report.add_warnings(self.not_tried());
        report.add_warnings(self.bodies_not_seen());
        Ok(report)
    }

    /// Each arch that was tried, oldest first, with its outcome.
    fn results(&self) -> impl DoubleEndedIterator<Item = (&Trial, &Outcome)> {
        self.bench.trials.iter().zip(&self.outcomes)
    }

    /// The archs for which the file builds, oldest first.
    fn working(&self) -> impl DoubleEndedIterator<Item = Working<'_>> {
        self.results().filter_map(|(trial, outcome)| match *outcome {
            Outcome::Works { oldest, newest } => Some(Working { trial, oldest, newest }),
            Outcome::Fails(_) => None,
        })
    }

    /// The archs for which the file does not build, oldest first, each with the tools' errors.
    fn refused(&self) -> impl DoubleEndedIterator<Item = (Arch, &[Complaint])> {
        self.results().filter_map(|(trial, outcome)| match outcome {
            Outcome::Fails(errors) => Some((trial.arch, errors.as_slice())),
            Outcome::Works { .. } => None,
        })
    }

    /// The report's row for one arch. A limit that may be only the tools' own is left unknown.
    fn target(&self, working: Working<'_>) -> Target {
        let Working { trial, oldest, newest } = working;
        let mut target = self.bench.table.resolve(trial.arch, &Query::default().ptx(oldest));
        target.min_ptx = Some(oldest);
        if working.has_ceiling() {
            target.max_ptx = Some(newest);
        } else if target.max_ptx != Some(newest) {
            // The tables have PTX versions that the tools lack, so those were not tried.
            target.max_ptx = None;
        }
        if self.bench.llvm.is_some() {
            target.llvm_ptx = Some(oldest);
            // Only one LLVM was run, so it is not known which older ones compile the file.
            target.min_llvm = None;
        }
        target
    }

    /// The problem to report when the file builds for no arch. It quotes the errors of the oldest
    /// and the newest of the archs with the fewest errors, which shows the two sides of a conflict.
    fn no_arch(&self) -> Remark {
        let name = self.bench.file_name;
        let mut message = format!("no one arch and PTX version has all that {name} uses.");
        let nearest = self.refused().min_set_by_key(|(_, errors)| errors.len());
        let distinct = nearest.into_iter().dedup_by(|(_, one), (_, other)| one == other);
        if let Some((oldest, newest)) = distinct.minmax_by_key(|(arch, _)| *arch).into_option() {
            for (arch, errors) in [oldest, newest].into_iter().dedup() {
                message += &format!("\nNot {arch}:{}", self.bench.quote(errors));
            }
        }
        Remark::new(Kind::NoArch, message)
    }

    /// A warning that names the archs of the tables or of ptxas that were not tried, if any. It has
    /// one line for each thing that lacks archs: our tables, ptxas, or LLVM.
    fn not_tried(&self) -> Option<Remark> {
        let Bench { table, ptxas, trials, llvm, .. } = &self.bench;
        let in_table = table.archs.iter().map(|info| info.arch);
        let all = in_table.chain(ptxas.gpus.iter().copied()).sorted().dedup().collect_vec();
        let of_ptxas = ptxas.trials(table);
        let cause_of = |arch: Arch| {
            if trials.iter().any(|trial| trial.arch == arch) {
                None
            } else if table.arch(arch).is_none_or(|info| info.min_ptx.is_none()) {
                Some("our tables lack".to_owned())
            } else if of_ptxas.iter().all(|trial| trial.arch != arch) {
                Some(format!("the ptxas of CUDA {} lacks", ptxas.cuda))
            } else {
                llvm.map(|llvm| format!("LLVM {} lacks", llvm.major))
            }
        };
        let mut lines = Vec::new();
        for cause in all.iter().copied().filter_map(cause_of).unique() {
            let has = |arch: Arch| cause_of(arch).as_ref() == Some(&cause);
            let skipped = ArchRanges { all: &all, has };
            lines.push(format!("Not tried, because {cause} them: {skipped}."));
        }
        if lines.is_empty() {
            return None;
        }
        Some(Remark::new(Kind::NotTried, lines.join("\n")))
    }

    /// A warning that names the functions that the file calls but does not define, if any.
    fn bodies_not_seen(&self) -> Option<Remark> {
        let functions = self.bench.module.undefined_functions();
        if functions.is_empty() {
            return None;
        }
        let names = first_few(functions.iter(), MOST_QUOTED);
        let message =
            format!("The bodies of these functions were not seen, and may need more: {names}.");
        Some(Remark::new(Kind::NotJudged, message))
    }
}

impl Working<'_> {
    /// Whether a newer PTX version than `self.newest` was tried and refused.
    fn has_ceiling(&self) -> bool {
        self.trial.versions.last() != Some(&self.newest)
    }
}
