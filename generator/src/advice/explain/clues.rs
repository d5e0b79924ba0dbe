//! The fallback for a log in which `explain` knows no error message. It lists the lines that
//! mention an arch, a GPU or a PTX version, each with a `query` command that checks it.

use itertools::Itertools;
use serde::Serialize;

use super::finder::{Hit, Row, Values};
use super::{Explainer, about_arch, command};
use crate::advice::answer::Request;
use crate::runtime::Arch;

#[derive(Clone, Copy)]
pub enum Named {
    Arch,
    Gpu,
    Ptx,
}

pub const CLUES: &[Row<Named>] = &[
    Row(&["sm_", "compute_"], "{arch}", Named::Arch),
    Row(&["compute capability", "CUDA capability"], "[:] {version}", Named::Gpu),
    Row(&["PTX", ".version"], "[ISA] [.][version] {number}", Named::Ptx),
];

#[derive(Serialize)]
pub struct Clue {
    pub line: usize,
    pub text: String,
    /// The `query` command that checks whether the arch or version on this line suits the user's
    /// machine.
    pub query: String,
}

impl Explainer<'_> {
    /// Returns a clue for the first mention of each arch, GPU and PTX version among `hits`. Values
    /// that our tables do not know are skipped.
    pub(super) fn clues(&self, hits: &[Hit<Named>]) -> Vec<Clue> {
        let clue = |hit: &Hit<Named>| {
            let query = command::query(&self.request_about(*hit.meaning, &hit.values)?);
            Some(Clue { line: hit.line, text: hit.context.clone(), query })
        };
        hits.iter().filter_map(clue).unique_by(|clue| clue.query.clone()).collect()
    }

    /// The request that checks the arch, GPU or PTX version in `values` against the user's machine.
    /// Returns `None` if the tables do not have that value.
    pub(super) fn request_about(&self, named: Named, values: &Values) -> Option<Request> {
        let arch = values.at(0).filter(|arch: &Arch| self.table.arch(*arch).is_some());
        let mut request = self.about_machine();
        match named {
            Named::Arch => request.question = about_arch(arch?).question,
            Named::Gpu => request.machine.gpus = vec![arch?],
            Named::Ptx => request.ptx = Some(self.table.ptx(values.at(0)?)?.version),
        }
        Some(request)
    }
}
