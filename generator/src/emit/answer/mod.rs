//! What `query` found, and its two printed forms.

mod flags;
mod json;
mod lists;
mod text;

use serde::Serialize;

pub use self::json::json;
pub use self::text::{ranges, text};
use crate::runtime::{Arch, Code, CodeList, Reason, Target};

#[derive(Default)]
pub struct Answer {
    pub targets: Vec<Target>,
    /// Whether the targets are all that work, and not what was asked for.
    pub is_menu: bool,
    /// Whether `--needs` was given.
    pub has_needs: bool,
    /// Only with `--mix`.
    pub combined: Option<Option<Arch>>,
    /// The `f` and `a` archs of `--gpu`.
    pub gpu_archs: Option<Vec<Target>>,
    /// Only with `--code`.
    pub binary: Option<Binary>,
    pub problems: Vec<Remark>,
    pub warnings: Vec<Remark>,
}

/// Several archs often give the same remark, which is then kept once.
impl Answer {
    pub fn add_problems(&mut self, problems: impl IntoIterator<Item = impl Into<Remark>>) {
        add_new(&mut self.problems, problems);
    }

    pub fn add_warnings(&mut self, warnings: impl IntoIterator<Item = impl Into<Remark>>) {
        add_new(&mut self.warnings, warnings);
    }
}

fn add_new(remarks: &mut Vec<Remark>, more: impl IntoIterator<Item = impl Into<Remark>>) {
    for remark in more.into_iter().map(Into::into) {
        if !remarks.contains(&remark) {
            remarks.push(remark);
        }
    }
}

pub struct Binary {
    /// The list as it was given.
    pub holds: CodeList,
    /// Its entries that the toolkit builds.
    pub built: CodeList,
    /// The list to build: without what fails, and with what the GPU lacks. Empty if none would do.
    pub advised: CodeList,
    pub gpu: Option<Arch>,
    /// The entry that the driver takes on `gpu`.
    pub loads: Option<Code>,
    /// Only with no `gpu`.
    pub covers: Option<Coverage>,
}

impl Binary {
    /// The entries that the toolkit refuses.
    fn refused(&self) -> impl Iterator<Item = Code> {
        self.holds.iter().filter(|code| !self.built.contains(*code))
    }
}

pub struct Coverage {
    /// Each GPU of the table on which an entry loads, with that entry.
    pub gpus: Vec<(Arch, Code)>,
    /// What a GPU newer than the table loads.
    pub future: Option<Code>,
}

#[derive(Serialize, PartialEq)]
pub struct Remark {
    pub kind: &'static str,
    pub message: String,
}

impl From<Reason> for Remark {
    fn from(reason: Reason) -> Remark {
        Remark { kind: reason.kind(), message: reason.to_string() }
    }
}
