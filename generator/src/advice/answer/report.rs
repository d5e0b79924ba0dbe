//! The result of `ask`: the archs to compile for, the flags for each tool, and any problems and
//! warnings. The answer is "yes" if there are no problems.

use std::fmt::Display;

use itertools::Itertools;
use serde::Serialize;

use super::Kind;
use crate::runtime::{
    Arch, Code, CodeList, CudaVersion, DriverVersion, Feature, PtxVersion, Reason, ReasonKind,
    Target, Why,
};

#[derive(Default)]
pub struct Report {
    /// For a "yes" of `ask`, the one sentence that opens the answer, such as `compile for sm_89`.
    pub summary: Option<String>,
    pub targets: Vec<Target>,
    /// If the user named several GPUs and no arch, the cubins and PTX that a binary should hold.
    pub to_ship: Option<CodeList>,
    /// Whether `targets` lists alternatives to choose from. That is the case when the user named no
    /// arch and no GPU, so that every arch that meets the constraints is shown.
    pub is_menu: bool,
    /// Whether the request named any instruction or intrinsic with `--needs`.
    pub has_needs: bool,
    /// The answer to `--mix`: the lowest arch whose features include those of all the given archs.
    /// It is `Some(None)` if there is no such arch, and `None` if `--mix` was not given.
    pub combined: Option<Option<Arch>>,
    /// The `f` and `a` archs of the user's GPUs, which are offered as alternatives with more
    /// instructions. `None` if no GPU was given.
    pub gpu_archs: Option<Vec<GpuArch>>,
    /// The answer to `--code`; `None` without that flag.
    pub binary: Option<Binary>,
    pub flags: Vec<FlagGroup>,
    /// Remarks that help to interpret the answer, such as which opcode was measured for an
    /// instruction.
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

    /// Removes each problem or warning whose text duplicates an earlier one, and each warning that
    /// duplicates a problem. Different reasons of the resolver can have the same text.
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

/// Appends each item of `more` that is not yet in `remarks`. Several archs often give the same
/// remark.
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

/// The answer to `query --code`, which asks about the list of cubins and PTX in a fat binary.
pub struct Binary {
    /// The cubins and PTX that the user listed.
    pub holds: CodeList,
    /// The entries of `holds` that the user's toolkit can build, or all of them if no toolkit was
    /// given.
    pub built: CodeList,
    /// The list that we recommend instead: `holds` without the entries that fail, plus the entries
    /// that the user's GPUs need. It is empty if no list would work.
    pub advised: CodeList,
    /// Each GPU that the user named, with the entry that the driver loads on it, or `None` if it
    /// loads none.
    pub gpus: Vec<(Arch, Option<Code>)>,
    /// On which of all known GPUs the binary loads. This is set only if the user named no GPU.
    pub covers: Option<Coverage>,
}

impl Binary {
    /// The entries of the user's list that the toolkit cannot build.
    pub fn refused(&self) -> impl Iterator<Item = Code> {
        self.holds.iter().filter(|code| !self.built.contains(*code))
    }
}

/// The known GPUs on which a fat binary loads, and those on which it does not.
pub struct Coverage {
    /// The GPUs on which some entry of the binary loads. The other known GPUs are in `uncovered`.
    pub gpus: Vec<Covered>,
    pub uncovered: Vec<Arch>,
    /// If the user named no toolkit, this is the oldest toolkit that can build every entry. The
    /// minimum driver shown for each GPU assumes that this toolkit built the binary.
    pub assumed_toolkit: Option<CudaVersion>,
    /// The entry that would load on a future GPU, one newer than any that we know. It can only be
    /// PTX.
    pub future: Option<Code>,
}

pub struct Covered {
    pub gpu: Arch,
    /// The cubin or PTX that the driver picks from the binary on this GPU.
    pub code: Code,
    pub min_driver: Option<DriverVersion>,
}

/// The command-line flags with which each tool (rustc, llc, nvcc and so on) builds the same GPU
/// code.
pub struct FlagGroup {
    pub code: FlagsFor,
    pub tools: Vec<ToolFlags>,
}

pub enum FlagsFor {
    Arch(Arch),
    /// The flags build one fat binary, with the report's list to ship or else with all its targets.
    Targets,
    /// The flags build a corrected version of the user's `--code` list. `has_dropped` says whether
    /// entries were removed from it, and `added` lists the new entries.
    Advice {
        has_dropped: bool,
        added: Vec<Code>,
    },
}

pub struct ToolFlags {
    pub tool: &'static str,
    /// The tool's flags or, as the error, the reason why this tool cannot build the code.
    pub flags: Result<String, String>,
    pub note: Option<String>,
    /// Whether the flags leave out PTX that the question asked for, because the user's driver would
    /// refuse it, and build only the cubin.
    pub(super) omits_ptx: bool,
    /// The rustc target features that the flags name. Empty for the other tools.
    pub(super) rustc_features: Vec<Feature>,
}

impl ToolFlags {
    pub(super) fn new(tool: &'static str, flags: impl Display) -> ToolFlags {
        ToolFlags {
            tool,
            flags: Ok(flags.to_string()),
            note: None,
            omits_ptx: false,
            rustc_features: Vec::new(),
        }
    }

    pub(super) fn refused(tool: &'static str, reason: impl Display) -> ToolFlags {
        ToolFlags { flags: Err(reason.to_string()), ..ToolFlags::new(tool, "") }
    }
}

/// A problem, a warning or a note in a report.
#[derive(Clone, Serialize, PartialEq, Eq, Hash)]
pub struct Remark {
    pub kind: Kind,
    pub message: String,
    /// The resolver's structured reason, if `message` was made from one. Later steps match on it to
    /// reword or drop the remark.
    #[serde(skip)]
    pub(super) why: Option<Box<Why>>,
}

impl Remark {
    pub fn new(kind: impl Into<Kind>, message: impl Display) -> Remark {
        Remark { kind: kind.into(), message: message.to_string(), why: None }
    }

    /// Whether this problem says that we do not know the answer, rather than that the answer is no.
    pub fn is_lack_of_knowledge(&self) -> bool {
        self.is(Kind::NotMeasured)
            || self.is(Kind::Listing)
            || self.is(ReasonKind::Unknown)
            || self.is(ReasonKind::NoSuchPtx)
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
