//! Implements `explain`: finds known error messages in a build log, and gives the cause and the
//! fixes of each.
//!
//! `messages` lists the patterns, each with the function that explains it. Those functions get
//! their facts about archs and versions from the table, mostly by asking `answer` the question that
//! `query` would ask. What they know themselves is how each tool behaves. An error that no pattern
//! matches is left to one general rule: `mentions` reads the archs and versions that it names,
//! `wording` reads what it says of them, and `refusals` and `versions` check that against the table.

mod bundled;
mod clues;
mod command;
mod cure;
mod explanation;
mod finder;
mod flags;
mod functions;
mod headers;
mod instructions;
mod libraries;
mod linking;
mod llvm;
mod loading;
mod mentions;
mod messages;
mod nodes;
mod one_arch;
mod passages;
mod reading;
mod refusals;
mod selection;
mod stated;
mod template;
mod toolkits;
mod versions;
mod window;
mod wording;

use std::collections::{BTreeMap, HashSet};
use std::io::{self, Read};

use itertools::Itertools;
use serde::Serialize;

pub use self::clues::Clue;
use self::clues::{CLUES, Named};
use self::explanation::Explanation;
pub use self::finder::MOST_HITS;
use self::finder::{Finder, Hit, Values, Worth};
use self::messages::{Explain, KNOWN};
pub use self::one_arch::OneArch;
use self::passages::{Passage, Passages};
pub use self::stated::Build;
use self::stated::{STATED, Stated};
use crate::advice::answer::{self, ArchList, Form, Machine, Question, Report, Request};
use crate::measure::Intrinsic;
use crate::model::gpus::Products;
use crate::runtime::{Arch, Code, CudaVersion, Table};

/// The result of scanning a log. The log itself is read as a stream, and is not kept.
pub struct Log {
    /// The known error messages, in the order in which they appear.
    messages: Vec<Hit<Explain>>,
    /// The errors that are no known message, but that name an arch or a toolkit.
    passages: Vec<Passage>,
    /// What the log says about the GPU, the driver, the toolkit and the compiler flags.
    pub stated: Stated,
    /// The places that mention an arch or a PTX version. They are shown if no message is known.
    named: Vec<Hit<Named>>,
    pub is_empty: bool,
    /// Whether some matches were dropped, because one pattern had more than `MOST_HITS`
    /// different explanations.
    pub is_cut: bool,
}

impl Log {
    /// Reads `log` to its end. `explainer` need not know the facts that the log states: it only
    /// decides which matches get an explanation, so that harmless ones cannot crowd out the others.
    pub fn read(log: impl Read, explainer: &Explainer<'_>, products: &Products) -> io::Result<Log> {
        let mut messages = Finder::new(KNOWN);
        let mut passages = Passages::new(explainer.table, products);
        let mut stated = Finder::new(STATED);
        let mut named = Finder::new(CLUES);
        let mut explanations: HashSet<(String, String)> = HashSet::new();
        let mut judge_message = |explain: &Explain, values: &Values| {
            let Some(explanation) = explain(explainer, values) else { return Worth::Harmless };
            let is_new = explanations.insert((explanation.cause, explanation.query));
            if is_new { Worth::Keep } else { Worth::Repeat }
        };
        let judge_clue = |named: &Named, values: &Values| {
            explainer.request_about(*named, values).map_or(Worth::Harmless, |_| Worth::Keep)
        };
        let mut is_empty = true;
        window::slide(log, |window, new| {
            is_empty &= window.text.is_empty();
            let known = messages.search(window, new.clone(), &mut judge_message);
            passages.search(window, new.clone(), &known);
            stated.search(window, new.clone(), |_, _| Worth::Keep);
            named.search(window, new, judge_clue);
        })?;
        messages.hits.dedup_by(|later, earlier| is_modifier_of(later, earlier));
        Ok(Log {
            messages: messages.hits,
            is_cut: messages.is_cut || passages.is_cut,
            passages: passages.found,
            stated: Stated(stated.hits),
            named: named.hits,
            is_empty,
        })
    }

    /// The `llvm.nvvm` intrinsics that the log's error messages name.
    pub fn intrinsics(&self) -> Vec<&str> {
        let values = self.messages.iter().flat_map(|hit| &hit.values.0).map(String::as_str);
        values.filter(|value| value.starts_with(selection::NVVM)).collect()
    }
}

/// Whether the message `later` merely repeats `earlier` for one of the instruction's modifiers.
/// When a target lacks an instruction, ptxas also reports each modifier of it, such as `.sync`, as
/// unsupported.
fn is_modifier_of(later: &Hit<Explain>, earlier: &Hit<Explain>) -> bool {
    match (&later.values.0[..], &earlier.values.0[..]) {
        ([words, limit], [_, same]) => words.starts_with('.') && limit == same,
        _ => false,
    }
}

#[derive(Serialize)]
pub struct Explained {
    pub line: usize,
    pub message: String,
    #[serde(flatten)]
    pub explanation: Explanation,
}

/// The answer of `explain`.
pub struct Findings {
    /// The errors that have an explanation, in the log's order.
    pub errors: Vec<Explained>,
    /// If several errors ask for another arch, the one arch that mends all of those.
    pub one_arch: Option<OneArch>,
    /// If no error has an explanation, the lines that mention an arch or a PTX version.
    pub clues: Vec<Clue>,
}

/// Everything that is needed to explain a message: our tables, and what is known of the user's
/// build.
pub struct Explainer<'a> {
    pub table: &'a Table,
    pub forms: &'a [Form],
    /// The user's GPUs, driver and toolkit, as far as the command-line flags and the log reveal
    /// them.
    pub machine: &'a Machine,
    pub build: &'a Build,
    /// The measurements of the intrinsics that the log names, by name.
    pub intrinsics: &'a BTreeMap<&'a str, Intrinsic>,
}

impl Explainer<'_> {
    pub fn explain(&self, log: &Log) -> Findings {
        let explained = |hit: &Hit<Explain>| {
            let explanation = (hit.meaning)(self, &hit.values)?;
            Some(Explained { line: hit.line, message: hit.text.clone(), explanation })
        };
        let known = log.messages.iter().filter_map(explained);
        let all = known.chain(self.refusals(&log.passages)).sorted_by_key(|error| error.line);
        // ptxas often reports several opcodes of one instruction. They have the same explanation,
        // so only the first is kept.
        let mut errors = all
            .unique_by(|one| (one.explanation.cause.clone(), one.explanation.query.clone()))
            .collect_vec();
        drop_symptoms(&mut errors);
        let one_arch = self.agree_on_one_arch(&mut errors);
        let clues = if errors.is_empty() { self.clues(&log.named) } else { Vec::new() };
        Findings { errors, one_arch, clues }
    }

    fn ask(&self, request: &Request) -> Report {
        answer::ask(self.table, request)
    }

    /// Answers `request`, and returns its problems as one sentence. Returns `None` if the answer is
    /// yes.
    fn why_not(&self, request: &Request) -> Option<String> {
        let report = self.ask(request);
        if report.is_ok() {
            return None;
        }
        Some(report.problems.iter().map(|problem| &problem.message).join("; "))
    }

    /// The arch that `query` recommends for `request`. Returns `None` unless it recommends exactly
    /// one.
    fn chosen(&self, request: &Request) -> Option<Arch> {
        self.ask(request).targets.iter().map(|target| target.arch).exactly_one().ok()
    }

    /// Runs `explain` as if the user's toolkit were `cuda`. This is for a message that names its
    /// toolkit. If `cuda` is `None`, the toolkit that is already known is used.
    fn with_toolkit(
        &self,
        cuda: Option<CudaVersion>,
        explain: impl FnOnce(&Explainer<'_>) -> Explanation,
    ) -> Explanation {
        let machine = Machine { cuda: cuda.or(self.machine.cuda), ..self.machine.clone() };
        explain(&Explainer { machine: &machine, ..*self })
    }

    /// A request for the best arch on the user's GPUs, driver and toolkit.
    fn about_machine(&self) -> Request {
        Request { machine: self.machine.clone(), ..Request::default() }
    }
}

/// Removes each error that is only a symptom, if an error within a few lines of it has the cause.
fn drop_symptoms(errors: &mut Vec<Explained>) {
    const NEAR: usize = 5;

    let causes = errors.iter().filter(|error| !error.explanation.is_symptom);
    let lines = causes.map(|error| error.line).collect_vec();
    errors.retain(|error| {
        !error.explanation.is_symptom || lines.iter().all(|line| line.abs_diff(error.line) > NEAR)
    });
}

/// The request that `query --arch ARCH` makes.
fn about_arch(arch: Arch) -> Request {
    let list = ArchList { codes: vec![Code::ptx(arch)], is_like_pytorch: false };
    Request { question: Question::Each(list), ..Request::default() }
}

/// The request that `query --gpu GPU` makes.
fn about_gpu(gpu: Arch) -> Request {
    Request {
        machine: Machine { gpus: vec![gpu.plain()], ..Machine::default() },
        ..Request::default()
    }
}
