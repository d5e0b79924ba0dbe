//! From a message in a log to the request that explains it. The facts are all in `answer` and the
//! table; this module only words them.

mod clues;
mod command;
mod cure;
mod explanation;
mod finder;
mod flags;
mod instructions;
mod libraries;
mod llvm;
mod loading;
mod messages;
mod selection;
mod stated;
mod toolkits;
mod window;

use std::collections::BTreeMap;
use std::io::{self, Read};

use itertools::Itertools;
use serde::Serialize;

pub use self::clues::Clue;
use self::clues::{CLUES, Named};
use self::explanation::Explanation;
pub use self::finder::MOST_HITS;
use self::finder::{Finder, Hit};
use self::messages::{Explain, KNOWN};
use self::stated::{Build, STATED, Stated};
use crate::advice::answer::{self, ArchList, Form, Machine, Question, Report, Request};
use crate::measure::Intrinsic;
use crate::runtime::{Arch, Code, CudaVersion, Table};

/// All that is kept of a log.
pub struct Log {
    messages: Vec<Hit<Explain>>,
    pub stated: Stated,
    pub named: Vec<Hit<Named>>,
    pub is_empty: bool,
    /// Whether one kind of message came with more than `MOST_HITS` values.
    pub is_cut: bool,
}

impl Log {
    pub fn read(log: impl Read) -> io::Result<Log> {
        let mut messages = Finder::new(KNOWN);
        let mut stated = Finder::new(STATED);
        let mut named = Finder::new(CLUES);
        let mut is_empty = true;
        window::slide(log, |window, new| {
            is_empty &= window.text.is_empty();
            messages.search(window, new.clone());
            stated.search(window, new.clone());
            named.search(window, new);
        })?;
        messages.hits.dedup_by(|later, earlier| is_modifier_of(later, earlier));
        Ok(Log {
            messages: messages.hits,
            stated: Stated(stated.hits),
            named: named.hits,
            is_empty,
            is_cut: messages.is_cut,
        })
    }

    /// The names of the intrinsics in the log's messages.
    pub fn intrinsics(&self) -> Vec<&str> {
        let values = self.messages.iter().flat_map(|hit| &hit.values.0).map(String::as_str);
        values.filter(|value| value.starts_with(selection::NVVM)).collect()
    }
}

/// Whether `later` only names a modifier of the instruction in `earlier`. After an instruction that
/// a target lacks, ptxas names each of its modifiers too.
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

pub struct Explainer<'a> {
    pub table: &'a Table,
    pub forms: &'a [Form],
    /// What the flags and the log tell of the machine.
    pub machine: &'a Machine,
    pub build: &'a Build,
    /// What was measured of `Log::intrinsics`.
    pub intrinsics: &'a BTreeMap<&'a str, Intrinsic>,
}

impl Explainer<'_> {
    pub fn explain(&self, log: &Log) -> Vec<Explained> {
        let explained = |hit: &Hit<Explain>| {
            let explanation = (hit.meaning)(self, &hit.values)?;
            Some(Explained { line: hit.line, message: hit.text.clone(), explanation })
        };
        let all = log.messages.iter().filter_map(explained);
        // One instruction often gets a message for each of its forms.
        all.unique_by(|one| (one.explanation.cause.clone(), one.explanation.query.clone()))
            .collect()
    }

    fn ask(&self, request: &Request) -> Report {
        answer::ask(self.table, request)
    }

    /// Why the answer to `request` is no; `None` if it is yes.
    fn why_not(&self, request: &Request) -> Option<String> {
        let report = self.ask(request);
        if report.is_ok() {
            return None;
        }
        Some(report.problems.iter().map(|problem| &problem.message).join("; "))
    }

    /// The one arch that answers `request`, if there is one.
    fn chosen(&self, request: &Request) -> Option<Arch> {
        self.ask(request).targets.iter().map(|target| target.arch).exactly_one().ok()
    }

    /// What `explain` gives for the toolkit that a message names, or else for the machine's.
    fn with_toolkit(
        &self,
        cuda: Option<CudaVersion>,
        explain: impl FnOnce(&Explainer<'_>) -> Explanation,
    ) -> Explanation {
        let machine = Machine { cuda: cuda.or(self.machine.cuda), ..self.machine.clone() };
        explain(&Explainer { machine: &machine, ..*self })
    }

    fn about_machine(&self) -> Request {
        Request { machine: self.machine.clone(), ..Request::default() }
    }
}

fn about_arch(arch: Arch) -> Request {
    let list = ArchList { codes: vec![Code::ptx(arch)], is_like_pytorch: false };
    Request { question: Question::Each(list), ..Request::default() }
}

fn about_gpu(gpu: Arch) -> Request {
    Request {
        machine: Machine { gpus: vec![gpu.plain()], ..Machine::default() },
        ..Request::default()
    }
}
