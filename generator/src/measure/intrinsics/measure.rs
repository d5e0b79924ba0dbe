//! Measures every NVVM intrinsic of one LLVM release.
//!
//! The work goes in rounds. In each round, LLVM compiles test calls of an intrinsic until it
//! selects one, and ptxas then checks the result. If ptxas rejects it on every arch, the next round
//! goes on with other types or constants.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use itertools::{Itertools, iproduct};

use super::assembly::{Assembler, Job};
use super::call::{Call, PREFIX, takes_a_sampler};
use super::declaration::Declaration;
use super::native::library::CANNOT_SELECT;
use super::record::{Answer, Measurement, Member, NameKind};
use super::selection::{self, Cell};
use super::server::Request;
use super::worker::Worker;
use crate::llvm::extract::Release;
use crate::llvm::source::Tag;
use crate::measure::ptxas::{Ptxas, Trial};
use crate::measure::{ByArch, Gates};
use crate::runtime::{Feature, Support, Table};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::terminal::Progress;
use crate::support::threads::in_parallel;

/// A test call for each old intrinsic name that some LLVM auto-upgrades when it reads IR, such as
/// `barrier0`. LLVM has no API that lists these names.
const OLD_NAMES: &str = include_str!("old_names.txt");

/// The number of intrinsics that one worker process measures in a row. They are neighbours by name
/// and mostly have the same answer, so each search can start from the previous result.
const CHUNK: usize = 64;

/// The maximum number of different calls of one intrinsic that are checked with ptxas.
const ROUNDS: usize = 4;

/// The libLLVM and the ptxas that intrinsics are measured with, and the archs and PTX versions that
/// both of them support.
pub struct IntrinsicBench<'b> {
    library: &'b Path,
    timeout: Duration,
    ptxas: &'b Ptxas<'b>,
    llvm: Tag,
    trials: Vec<Trial>,
}

/// The state of one intrinsic, or one overload of it, while it is being measured.
#[derive(Clone)]
struct Subject {
    /// The intrinsic's name, without a suffix of types.
    intrinsic: String,
    /// The name to store the answer under. It also gets the call that gave the answer, once there
    /// is one.
    member: Member,
    /// The test calls that have not been tried yet, likeliest first.
    untried: VecDeque<Call>,
    answer: Answer,
}

/// A test call that LLVM selects on at least one arch, with the archs and PTX versions where it
/// does. `index` is the position of its intrinsic in the list of subjects.
struct Selected {
    index: usize,
    call: Call,
    selects: ByArch,
}

impl<'b> IntrinsicBench<'b> {
    /// Prepares to measure the libLLVM at `library`. It is an error if that is not of the same
    /// major version as the pinned `release`.
    pub fn new(
        library: &'b Path,
        timeout: Duration,
        ptxas: &'b Ptxas<'b>,
        release: &Release,
        table: &Table,
    ) -> Result<IntrinsicBench<'b>> {
        let refusal = |what: String| Diagnostic::error(format!("{} {what}", library.display()));
        let version = Worker::new(library, timeout).version()?;
        let llvm = Tag::of_reported_version(&version)
            .ok_or_else(|| refusal(format!("is of the unknown version {version}")))?;
        if release.tag.is_none_or(|pinned| pinned.major != llvm.major) {
            return Err(refusal(format!(
                "is {llvm}, and not of the major version of {}",
                release.name
            )));
        }
        let mut trials = ptxas.trials(table);
        for trial in &mut trials {
            trial.versions.retain(|version| release.has(Feature::Ptx(*version)));
        }
        trials.retain(|trial| release.has(Feature::Arch(trial.arch)) && !trial.versions.is_empty());
        Ok(IntrinsicBench { library, timeout, ptxas, llvm, trials })
    }

    /// A measurement without any intrinsics. It holds only the versions of the tools and the archs
    /// to try, which is enough to tell whether a stored measurement is up to date.
    pub fn blank(&self) -> Measurement {
        let range = |trial: &Trial| {
            let newest = trial.versions.last().copied();
            (trial.arch, Support { oldest: trial.versions[0], newest })
        };
        let tried = self.trials.iter().map(range).collect();
        Measurement { llvm: self.llvm, ptxas: self.ptxas.cuda, tried, groups: Vec::new() }
    }

    pub fn measure(&self, progress: &Progress) -> Result<Measurement> {
        let mut subjects = self.subjects()?;
        for round in 1..=ROUNDS {
            let show = |step: String| progress.show(format_args!("round {round}: {step}"));
            let selected = self.select(&mut subjects, &show)?;
            let mut answers = self.assemble(&subjects, &selected, &show)?;
            for Selected { index, call, selects } in selected {
                let subject = &mut subjects[index];
                let answer = match answers.remove(&index).unwrap_or(Ok(ByArch::new())) {
                    Ok(works) => Answer::Gated(Gates { selects, works }),
                    Err(why) => Answer::NotProbed(why),
                };
                if answer.works_anywhere() {
                    subject.untried.clear();
                }
                if answer.works_anywhere() || round == 1 {
                    subject.member.call = Some(call);
                    subject.answer = answer;
                }
            }
        }
        // Drop the names that this LLVM turned out not to have: old names that it does not
        // auto-upgrade, and overloads that its verifier rejects.
        subjects.retain(|subject| match subject.member.kind {
            NameKind::Listed => true,
            NameKind::Upgraded => subject.answer.is_selected_anywhere(),
            NameKind::Overload => subject.member.call.is_some(),
        });
        Ok(self.blank().with(subjects.into_iter().map(|subject| (subject.member, subject.answer))))
    }

    fn worker(&self) -> Worker {
        Worker::new(self.library, self.timeout)
    }

    /// Lists everything to measure, sorted by name: each intrinsic that LLVM defines, its overloads
    /// for non-pointer types, and the old names that LLVM may auto-upgrade.
    fn subjects(&self) -> Result<Vec<Subject>> {
        let listed = self.worker().ask(&Request::Declarations)?.map_err(|cause| {
            Diagnostic::error(format!("{} lists no intrinsics: {cause}", self.library.display()))
        })?;
        let mut subjects: BTreeMap<String, Subject> = BTreeMap::new();
        let mut add = |intrinsic: &str, name: String, kind: NameKind, calls: Vec<Call>| {
            let subject = Subject {
                intrinsic: intrinsic.to_owned(),
                member: Member { name: name.clone(), kind, call: None },
                untried: calls.into(),
                answer: Answer::NotProbed("no call that we can write is valid IR".to_owned()),
            };
            // If an overload or an old name is spelled like an intrinsic that LLVM defines, that
            // intrinsic wins.
            if kind == NameKind::Listed || !subjects.contains_key(&name) {
                subjects.insert(name, subject);
            }
        };
        for (name, line) in listed.lines().filter_map(|line| line.split_once('\t')) {
            let name = &name[PREFIX.len()..];
            let declaration = Declaration::parse(line);
            let calls = declaration.as_ref().map(Declaration::calls).unwrap_or_default();
            add(name, name.to_owned(), NameKind::Listed, calls);
            for (suffix, calls) in declaration.iter().flat_map(Declaration::calls_by_value_type) {
                add(name, format!("{name}.{suffix}"), NameKind::Overload, calls);
            }
        }
        for (name, call) in OLD_NAMES.lines().filter_map(|line| line.split_once(" = ")) {
            let call = call.parse().expect("old_names.txt holds calls");
            add(name, name.to_owned(), NameKind::Upgraded, vec![call]);
        }
        Ok(subjects.into_values().collect())
    }

    /// For each subject that has untried calls, tries them until LLVM selects one on some arch, and
    /// returns those calls. `show` displays the progress.
    fn select(
        &self,
        subjects: &mut [Subject],
        show: &(impl Fn(String) + Sync),
    ) -> Result<Vec<Selected>> {
        let open =
            subjects.iter().cloned().enumerate().filter(|(_, subject)| !subject.untried.is_empty());
        let open = open.collect_vec();
        let chunks = open.chunks(CHUNK).collect_vec();
        let done = AtomicUsize::new(0);
        let results = in_parallel(&chunks, |chunk| {
            let mut worker = self.worker();
            let mut hint: Vec<Cell> = Vec::new();
            let mut results = Vec::new();
            for (index, mut subject) in chunk.iter().cloned() {
                let found = self.next_selected(&mut subject, &mut worker, &mut hint)?;
                results.push((index, subject, found));
            }
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            show(format!("LLVM has selected {}%", 100 * done / chunks.len()));
            Ok(results)
        })?;
        let mut selected = Vec::new();
        for (index, subject, found) in results.into_iter().flatten() {
            subjects[index] = subject;
            selected.extend(found.map(|(call, selects)| Selected { index, call, selects }));
        }
        Ok(selected)
    }

    /// Tries the untried calls of `subject` in order. Returns the first that LLVM selects on some
    /// arch, with the archs and PTX versions where it does. `hint` is passed on to
    /// `selection::find`.
    fn next_selected(
        &self,
        subject: &mut Subject,
        worker: &mut Worker,
        hint: &mut Vec<Cell>,
    ) -> Result<Option<(Call, ByArch)>> {
        while let Some(call) = subject.untried.pop_front() {
            let ir = call.module(&subject.intrinsic);
            if worker.ask(&Request::Verify { ir: ir.clone() })?.is_err() {
                continue;
            }
            let mut is_plain_refusal = true;
            let selects = selection::find(&self.trials, hint, |Cell { arch, ptx }| {
                let reply = worker.compile(ir.clone(), arch, ptx)?;
                is_plain_refusal &= reply.as_ref().is_err_and(|why| why.starts_with(CANNOT_SELECT));
                Ok(reply.is_ok())
            })?;
            if !selects.is_empty() {
                return Ok(Some((call, selects)));
            }
            if subject.member.call.is_none() {
                // Only "Cannot select" shows that no arch has the intrinsic. Another failure may be
                // the fault of our call: for example, some intrinsics need a global variable as
                // their argument.
                subject.answer = match is_plain_refusal {
                    true => Answer::Gated(Gates::default()),
                    false => Answer::NotProbed("LLVM fails on each call that we tried".to_owned()),
                };
                subject.member.call = Some(call);
            }
        }
        Ok(None)
    }

    /// Checks the `selected` calls with ptxas. The result is keyed by the subject's index, and
    /// holds the archs and PTX versions at which both tools accept the call, or the reason why
    /// those are unknown. A call that ptxas rejects everywhere is missing from it.
    fn assemble(
        &self,
        subjects: &[Subject],
        selected: &[Selected],
        show: &(impl Fn(String) + Sync),
    ) -> Result<BTreeMap<usize, std::result::Result<ByArch, String>>> {
        let cases = iproduct!(&self.trials, [false, true]).collect_vec();
        let by_case = in_parallel(&cases, |&(trial, has_samplers)| {
            show(format!("ptxas reads them for {}", trial.arch));
            let assembler = Assembler { ptxas: self.ptxas, trial, has_samplers };
            let jobs = jobs(subjects, selected, has_samplers, |call| {
                call.selects.get(&trial.arch).copied()
            });
            let mut worker = self.worker();
            let kernels = assembler.compile(&jobs, &mut worker)?;
            let compiled: BTreeSet<usize> =
                kernels.iter().map(|kernel| kernel.job.number).collect();
            let lost =
                jobs.iter().map(|job| job.number).filter(|number| !compiled.contains(number));
            Ok((trial.arch, assembler.versions(&kernels, &mut worker)?, lost.collect_vec()))
        })?;
        let mut works: BTreeMap<usize, ByArch> = BTreeMap::new();
        for (arch, versions, _) in &by_case {
            for (index, support) in versions {
                works.entry(*index).or_default().insert(*arch, *support);
            }
        }

        // So far only ptxas's front end has run. Its back end finds more errors but is slow, so it
        // gets each call only once, on the newest arch that has the call.
        let refused = in_parallel(&cases, |&(trial, has_samplers)| {
            show(format!("ptxas assembles them for {}", trial.arch));
            let assembler = Assembler { ptxas: self.ptxas, trial, has_samplers };
            let jobs = jobs(subjects, selected, has_samplers, |call| {
                let (arch, support) = works.get(&call.index)?.last_key_value()?;
                (*arch == trial.arch).then_some(*support)
            });
            assembler.refused_by_back_end(&assembler.compile(&jobs, &mut self.worker())?)
        })?;
        works.retain(|index, _| !refused.iter().flatten().contains(index));

        let mut answers: BTreeMap<_, _> =
            works.into_iter().map(|(index, by_arch)| (index, Ok(by_arch))).collect();
        for index in by_case.into_iter().flat_map(|(.., lost)| lost) {
            let why = "LLVM selects it on an arch, and fails on a later one";
            answers.insert(index, Err(why.to_owned()));
        }
        Ok(answers)
    }
}

/// Makes a job for each of the `selected` calls for which `versions` returns a range of PTX
/// versions. If `has_samplers` is true, only the calls that take a texture sampler are included,
/// and otherwise only the other calls.
fn jobs<'j>(
    subjects: &'j [Subject],
    selected: &'j [Selected],
    has_samplers: bool,
    versions: impl Fn(&Selected) -> Option<Support>,
) -> Vec<Job<'j>> {
    let job = |selected: &'j Selected| {
        let name = &subjects[selected.index].intrinsic;
        Some(Job {
            number: selected.index,
            name,
            call: &selected.call,
            selected: versions(selected)?,
        })
    };
    selected
        .iter()
        .filter_map(job)
        .filter(|job| takes_a_sampler(job.name) == has_samplers)
        .collect()
}
