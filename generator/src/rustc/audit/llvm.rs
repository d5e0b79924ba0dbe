//! Loads the LLVM releases that rustc is audited against, each from a source tree or by running its
//! llc.

use std::collections::BTreeMap;

use itertools::{Itertools, iproduct};

use super::{Finding, Kind, Line};
use crate::llvm::extract::target::{Target, llvm_version};
use crate::llvm::source::{Backend, Checkout, Tag};
use crate::rustc::targets::{LlvmTarget, NVPTX};
use crate::support::diagnostic::{Diagnostic, Place, Result};
use crate::support::threads::in_parallel;

/// Prefix of the message for an LLVM that lacks a whole back end, such as an llc that was built
/// without CSKY. Do not reword it: users' files of accepted findings contain this text.
pub const LACKS_TARGET: &str = "not checked, as this LLVM has no target";

/// Where an audit reads the features and CPUs of one LLVM release from.
pub enum LlvmSource {
    Checkout(Checkout),
    /// An llc program. Its help output lists the names of features and CPUs, but not which features
    /// they imply.
    Llc(Backend),
}

pub struct Llvm {
    source: LlvmSource,
    pub tag: Tag,
    /// The features and CPUs of each back end that rustc uses and this LLVM has, by name, such as
    /// `X86`.
    pub targets: BTreeMap<&'static str, Target>,
    /// The names of the back ends that rustc uses but this LLVM does not have.
    pub lacked: Vec<&'static str>,
}

/// All the LLVM releases that one audit has loaded.
pub struct Llvms {
    /// The LLVMs that rustc is checked against.
    pub audited: Vec<Llvm>,
    /// The NVPTX back end of each LLVM release that is stored in `vendor-td/`, with its major
    /// version. These are not audited. They are consulted so that `audit` proposes the same arms
    /// for `to_llvm_features` as the `patch` command writes.
    pinned_nvptx: Vec<(u16, Target)>,
}

impl Llvms {
    pub fn read(
        sources: Vec<LlvmSource>,
        wanted: &[&'static LlvmTarget],
        pinned_nvptx: Vec<(u16, Target)>,
    ) -> Result<Llvms> {
        let mut audited: Vec<Llvm> = sources.into_iter().map(Llvm::open).try_collect()?;
        let jobs: Vec<(usize, &&LlvmTarget)> = iproduct!(0..audited.len(), wanted).collect();
        let targets = in_parallel(&jobs, |&(llvm, wanted)| audited[llvm].read(wanted))?;
        for ((llvm, wanted), target) in jobs.into_iter().zip(targets) {
            match target {
                Some(target) => _ = audited[llvm].targets.insert(wanted.name, target),
                None => audited[llvm].lacked.push(wanted.name),
            }
        }
        Ok(Llvms { audited, pinned_nvptx })
    }

    /// Returns the definition of the back end `name` in each loaded LLVM that has it, paired with
    /// that LLVM's major version. The oldest comes first.
    pub fn history(&self, name: &str) -> Vec<(u16, &Target)> {
        let audited = self.audited.iter();
        let mut history: Vec<(u16, &Target)> =
            audited.filter_map(|llvm| Some((llvm.tag.major, llvm.targets.get(name)?))).collect();
        if name == NVPTX {
            let majors: Vec<u16> = history.iter().map(|(major, _)| *major).collect();
            let others = self.pinned_nvptx.iter().filter(|(major, _)| !majors.contains(major));
            history.extend(others.map(|(major, target)| (*major, target)));
        }
        history.sort_by_key(|(major, _)| *major);
        history
    }
}

impl Llvm {
    fn open(source: LlvmSource) -> Result<Llvm> {
        let tag = match &source {
            LlvmSource::Checkout(checkout) => version_of(checkout)?,
            LlvmSource::Llc(llc) => llc.version()?,
        };
        Ok(Llvm { source, tag, targets: BTreeMap::new(), lacked: Vec::new() })
    }

    fn read(&self, wanted: &LlvmTarget) -> Result<Option<Target>> {
        match &self.source {
            LlvmSource::Checkout(checkout) => {
                let name = checkout.target_named(wanted.name);
                name.map(|name| Target::read(checkout, name)).transpose()
            }
            LlvmSource::Llc(llc) => Ok(llc.help_for(wanted.march)?.map(Target::of_help)),
        }
    }

    pub fn knows_implications(&self) -> bool {
        matches!(self.source, LlvmSource::Checkout(_))
    }

    /// Returns the file and line of the TableGen record that defines the feature `name` in the back
    /// end `target`. Returns `None` if there is no such feature, or if this LLVM was not read from
    /// source.
    pub fn record(&self, target: &Target, name: &str) -> Option<Line> {
        self.line(target.features.get(name)?.place.as_ref()?)
    }

    /// Returns the file and line of the TableGen record that defines the CPU `name` in the back end
    /// `target`. Returns `None` if there is no such CPU, or if this LLVM was not read from source.
    pub fn cpu_record(&self, target: &Target, name: &str) -> Option<Line> {
        self.line(target.processors.get(name)?.place.as_ref()?)
    }

    fn line(&self, place: &Place) -> Option<Line> {
        let LlvmSource::Checkout(checkout) = &self.source else { return None };
        Some(Line::of(place, &checkout.root))
    }

    pub fn lacks(&self, target: &str, in_rustc: &Line) -> Finding {
        let message = format!("{LACKS_TARGET} `{target}`");
        Finding::new(Kind::NotUnderstood, message, in_rustc.clone()).against(self.tag)
    }
}

fn version_of(checkout: &Checkout) -> Result<Tag> {
    llvm_version(&checkout.root)?.ok_or_else(|| {
        let message = format!(
            "cannot tell the LLVM version of {}, which `to_llvm_features` depends on",
            checkout.root.display()
        );
        let help = "the checkout needs cmake/Modules/LLVMVersion.cmake, \
                    or before LLVM 19 llvm/CMakeLists.txt";
        Diagnostic::error(message).help(help)
    })
}
