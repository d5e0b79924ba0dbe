//! Measures every intrinsic of one LLVM: it tries calls until both LLVM and ptxas take one.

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

/// Calls of the names that some LLVM upgrades as it reads them. No API lists those.
const OLD_NAMES: &str = include_str!("old_names.txt");

/// How many intrinsics a worker takes at a time. Neighbours mostly share their answer.
const CHUNK: usize = 64;

/// The most calls of one intrinsic that ptxas is given.
const ROUNDS: usize = 4;

/// The tools, and the archs and versions that both have.
pub struct IntrinsicBench<'b> {
    library: &'b Path,
    timeout: Duration,
    ptxas: &'b Ptxas<'b>,
    llvm: Tag,
    trials: Vec<Trial>,
}

/// A name that is being measured.
#[derive(Clone)]
struct Subject {
    /// The intrinsic's name, without a suffix of types.
    intrinsic: String,
    /// The name that the answer is stored under, and later the call that gave the answer.
    member: Member,
    untried: VecDeque<Call>,
    answer: Answer,
}

/// A subject's call that LLVM selects somewhere.
struct Selected {
    index: usize,
    call: Call,
    selects: ByArch,
}

impl<'b> IntrinsicBench<'b> {
    /// `library` is a libLLVM of the major version of `release`.
    pub fn new(
        library: &'b Path,
        timeout: Duration,
        ptxas: &'b Ptxas<'b>,
        release: &Release,
        table: &Table,
    ) -> Result<IntrinsicBench<'b>> {
        let refusal = |what: String| Diagnostic::error(format!("{} {what}", library.display()));
        let version = Worker::new(library, timeout).version()?;
        let llvm: Tag =
            version.parse().map_err(|_| refusal(format!("is of the unknown version {version}")))?;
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

    /// A measurement that names the tools and the archs, and has no answers yet.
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
        // An old name that this LLVM does not upgrade is not one of its intrinsics, nor is an
        // overload that its verifier refuses.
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

    /// Each intrinsic that LLVM lists, its overloads for values, and the old names, sorted.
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
            // A listed name comes before an overload or an old name that is spelt the same.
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

    /// Tries each subject's calls, up to the next one that LLVM selects somewhere.
    fn select(
        &self,
        subjects: &mut [Subject],
        show: &(impl Fn(String) + Sync),
    ) -> Result<Vec<Selected>> {
        let open = subjects.iter().cloned().enumerate().filter(|(_, own)| !own.untried.is_empty());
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
                // A crash may be our call's fault: some intrinsics want a global variable, say.
                subject.answer = match is_plain_refusal {
                    true => Answer::Gated(Gates::default()),
                    false => Answer::NotProbed("LLVM fails on each call that we tried".to_owned()),
                };
                subject.member.call = Some(call);
            }
        }
        Ok(None)
    }

    /// By each subject's index: where both tools take its call, or why that is unknown.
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
            let jobs =
                jobs(subjects, selected, has_samplers, |own| own.selects.get(&trial.arch).copied());
            let mut worker = self.worker();
            let kernels = assembler.compile(&jobs, &mut worker)?;
            let compiled: BTreeSet<usize> = kernels.iter().map(|own| own.job.number).collect();
            let lost = jobs.iter().map(|job| job.number).filter(|own| !compiled.contains(own));
            Ok((trial.arch, assembler.versions(&kernels, &mut worker)?, lost.collect_vec()))
        })?;
        let mut works: BTreeMap<usize, ByArch> = BTreeMap::new();
        for (arch, versions, _) in &by_case {
            for (index, support) in versions {
                works.entry(*index).or_default().insert(*arch, *support);
            }
        }

        // Some errors come only from ptxas's back end, which is slow. It gets each call once, on the
        // newest arch that has it.
        let refused = in_parallel(&cases, |&(trial, has_samplers)| {
            show(format!("ptxas assembles them for {}", trial.arch));
            let assembler = Assembler { ptxas: self.ptxas, trial, has_samplers };
            let jobs = jobs(subjects, selected, has_samplers, |own| {
                let (arch, support) = works.get(&own.index)?.last_key_value()?;
                (*arch == trial.arch).then_some(*support)
            });
            assembler.refused_by_back_end(&assembler.compile(&jobs, &mut self.worker())?)
        })?;
        works.retain(|index, _| !refused.iter().flatten().contains(index));

        let mut answers: BTreeMap<_, _> =
            works.into_iter().map(|(own, all)| (own, Ok(all))).collect();
        for index in by_case.into_iter().flat_map(|(.., lost)| lost) {
            let why = "LLVM selects it on an arch, and fails on a later one";
            answers.insert(index, Err(why.to_owned()));
        }
        Ok(answers)
    }
}

/// A job for each call to which `versions` gives any, of those that take a sampler or of the others.
fn jobs<'j>(
    subjects: &'j [Subject],
    selected: &'j [Selected],
    has_samplers: bool,
    versions: impl Fn(&Selected) -> Option<Support>,
) -> Vec<Job<'j>> {
    let job = |own: &'j Selected| {
        let name = &subjects[own.index].intrinsic;
        Some(Job { number: own.index, name, call: &own.call, selected: versions(own)? })
    };
    selected
        .iter()
        .filter_map(job)
        .filter(|job| takes_a_sampler(job.name) == has_samplers)
        .collect()
}
