//! The report that answers a request: targets, flags, problems and warnings.

use std::fmt::Display;

use itertools::Itertools;
use serde::Serialize;

use super::Kind;
use crate::runtime::{
    Arch, Code, CodeList, CudaVersion, DriverVersion, Feature, PtxVersion, Reason, Target, Why,
};

#[derive(Default)]
pub struct Report {
    pub targets: Vec<Target>,
    /// Whether the targets are all the archs that work, and not archs that were asked for.
    pub is_menu: bool,
    /// Whether `--needs` was given.
    pub has_needs: bool,
    /// The least arch that includes all the archs of `--mix`, if one does. `None` without `--mix`.
    pub combined: Option<Option<Arch>>,
    /// The `f` and `a` archs of the GPUs.
    pub gpu_archs: Option<Vec<GpuArch>>,
    /// The answer to `--code`; `None` without that flag.
    pub binary: Option<Binary>,
    pub flags: Vec<FlagGroup>,
    /// Remarks on how to read the answer.
    pub notes: Vec<Remark>,
    pub problems: Vec<Remark>,
    pub warnings: Vec<Remark>,
}

impl Report {
    pub fn is_ok(&self) -> bool {
        self.problems.is_empty()
    }

    pub fn add_problems(&mut self, problems: impl IntoIterator<Item = impl Into<Remark>>) {
        add_new(&mut self.problems, problems);
    }

    /// Keeps each sentence once: different reasons may read the same, and a warning may repeat a problem.
    pub(super) fn drop_repeats(&mut self) {
        let as_text = |remark: Remark| Remark { why: None, ..remark };
        self.problems = self.problems.drain(..).map(as_text).unique().collect();
        let warnings = self.warnings.drain(..).map(as_text).unique();
        self.warnings = warnings.filter(|warning| !self.problems.contains(warning)).collect();
    }

    pub fn add_warnings(&mut self, warnings: impl IntoIterator<Item = impl Into<Remark>>) {
        add_new(&mut self.warnings, warnings);
    }
}

/// Adds each remark of `more` that `remarks` lacks. Several archs often give the same remark.
fn add_new(remarks: &mut Vec<Remark>, more: impl IntoIterator<Item = impl Into<Remark>>) {
    for remark in more.into_iter().map(Into::into) {
        if !remarks.contains(&remark) {
            remarks.push(remark);
        }
    }
}

/// An `f` or `a` arch of a GPU that was asked about, such as `sm_90a` for an H100.
pub struct GpuArch {
    pub arch: Arch,
    /// The PTX version that the request chose, or else the oldest that would work on the arch.
    pub ptx: Option<PtxVersion>,
    /// Why the arch does not meet the request's limits. Empty if it meets them.
    pub problems: Vec<Remark>,
}

impl GpuArch {
    pub fn is_ok(&self) -> bool {
        self.problems.is_empty()
    }
}

impl From<Target> for GpuArch {
    fn from(target: Target) -> GpuArch {
        let problems = target.problems().map(Remark::from).collect();
        GpuArch { arch: target.arch, ptx: target.ptx, problems }
    }
}

pub struct Binary {
    /// The list as it was given.
    pub holds: CodeList,
    /// The entries of `holds` that the toolkit builds.
    pub built: CodeList,
    /// The list to build: without the entries that fail, and with the entries that the GPUs need.
    /// Empty if no list would do.
    pub advised: CodeList,
    /// Each GPU that was asked about, with the entry that the driver takes there.
    pub gpus: Vec<(Arch, Option<Code>)>,
    /// Where the list loads among all the GPUs of the table. Set only if `gpus` is empty.
    pub covers: Option<Coverage>,
}

impl Binary {
    /// The entries that the toolkit refuses.
    pub fn refused(&self) -> impl Iterator<Item = Code> {
        self.holds.iter().filter(|code| !self.built.contains(*code))
    }
}

pub struct Coverage {
    /// The GPUs of the table on which an entry loads. `uncovered` has the others.
    pub gpus: Vec<Covered>,
    pub uncovered: Vec<Arch>,
    /// If no toolkit was named, the oldest toolkit that has every entry. Each `min_driver` assumes
    /// it.
    pub assumed_toolkit: Option<CudaVersion>,
    /// The entry that a GPU newer than the table loads.
    pub future: Option<Code>,
}

pub struct Covered {
    pub gpu: Arch,
    /// The entry that the driver takes.
    pub code: Code,
    pub min_driver: Option<DriverVersion>,
}

/// The flags that ask several tools for the same code.
pub struct FlagGroup {
    pub code: FlagsFor,
    pub tools: Vec<ToolFlags>,
}

pub enum FlagsFor {
    Arch(Arch),
    /// All the report's targets, in one binary.
    Targets,
    /// The list that was asked about, mended.
    Advice {
        has_dropped: bool,
        added: Vec<Code>,
    },
}

pub struct ToolFlags {
    pub tool: &'static str,
    /// The flags, or why the tool would fail on them.
    pub flags: Result<String, String>,
    pub note: Option<String>,
    /// The rustc target features that the flags name. Empty for the other tools.
    pub(super) rustc_features: Vec<Feature>,
}

impl ToolFlags {
    pub(super) fn new(tool: &'static str, flags: impl Display) -> ToolFlags {
        ToolFlags { tool, flags: Ok(flags.to_string()), note: None, rustc_features: Vec::new() }
    }

    pub(super) fn refused(tool: &'static str, reason: impl Display) -> ToolFlags {
        ToolFlags { tool, flags: Err(reason.to_string()), note: None, rustc_features: Vec::new() }
    }
}

#[derive(Clone, Serialize, PartialEq, Eq, Hash)]
pub struct Remark {
    pub kind: Kind,
    pub message: String,
    /// The runtime's reason, if the remark is its sentence.
    #[serde(skip)]
    pub(super) why: Option<Box<Why>>,
}

impl Remark {
    pub fn new(kind: impl Into<Kind>, message: impl Display) -> Remark {
        Remark { kind: kind.into(), message: message.to_string(), why: None }
    }

    pub fn is(&self, kind: impl Into<Kind>) -> bool {
        self.kind == kind.into()
    }
}

impl From<Reason> for Remark {
    fn from(reason: Reason) -> Remark {
        Remark { why: Some(Box::new(reason.0)), ..Remark::new(reason.class(), reason) }
    }
}
