//! The LLVMs of an audit. Each is known by a checkout or by its llc alone.

use std::collections::BTreeMap;

use itertools::{Itertools, iproduct};

use super::{Finding, Kind, Line};
use crate::llvm::extract::target::{Target, llvm_version};
use crate::llvm::source::{Backend, Checkout, Tag};
use crate::rustc::targets::{LlvmTarget, NVPTX};
use crate::support::diagnostic::{Diagnostic, Place, Result};
use crate::support::threads::in_parallel;

/// How the finding starts that an LLVM lacks a whole back end. Accept files hold these words.
pub const LACKS_TARGET: &str = "not checked, as this LLVM has no target";

pub enum LlvmSource {
    Checkout(Checkout),
    /// An llc tells names, but no implications.
    Llc(Backend),
}

pub struct Llvm {
    source: LlvmSource,
    pub tag: Tag,
    /// The targets that rustc uses and that this LLVM has.
    pub targets: BTreeMap<&'static str, Target>,
    /// The targets that rustc uses and that this LLVM lacks.
    pub lacked: Vec<&'static str>,
}

/// All that an audit knows of LLVM.
pub struct Llvms {
    /// The LLVMs that rustc is checked against.
    pub audited: Vec<Llvm>,
    /// NVPTX in each pin, with its major version. With these, an arm is the one that `patch` writes.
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

    /// The target `name` in each LLVM that has it, with the major version. Oldest first.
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

    /// The line of LLVM's record of this feature.
    pub fn record(&self, target: &Target, name: &str) -> Option<Line> {
        self.line(target.features.get(name)?.place.as_ref()?)
    }

    /// The line of LLVM's record of this CPU.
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
