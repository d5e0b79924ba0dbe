//! Loads the LLVM releases that rustc is audited against, each from its source tree, by running
//! its llc, or both.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::{Itertools, iproduct, izip};

use super::intrinsics::{Support, Verifier};
use super::layouts::Layouts;
use super::specs::Spec;
use super::stdarch::Stdarch;
use super::{Finding, Kind, Line, Rustc};
use crate::llvm::extract::target::{Target, llvm_version};
use crate::llvm::source::{Backend, Checkout, Tag};
use crate::rustc::targets::{LlvmTarget, NVPTX};
use crate::support::diagnostic::{Diagnostic, Place, Result};
use crate::support::threads::in_parallel;

/// Prefix of the message for an LLVM that lacks a whole back end, such as an llc that was built
/// without CSKY. Do not reword it: users' files of accepted findings contain this text.
pub const LACKS_TARGET: &str = "not checked, as this LLVM has no target";

/// Prefix of the message for a back end that an LLVM's source tree has and its llc was built
/// without. Do not reword it: users may copy it into their files of accepted findings.
pub const LLC_LACKS_TARGET: &str =
    "checked only against the source, as the llc was built without the target";

/// Where an audit reads the features and CPUs of one LLVM release from.
pub enum LlvmSource {
    Checkout(Checkout),
    /// An llc program. Its help output lists the names of features and CPUs, but not which features
    /// they imply.
    Llc(Backend),
}

/// One LLVM release. Its source tree, its llc or both are known.
pub struct Llvm {
    checkout: Option<Checkout>,
    llc: Option<Backend>,
    pub tag: Tag,
    /// The features and CPUs of each back end that rustc uses and this LLVM has, by name, such as
    /// `X86`. They come from the source tree if there is one.
    pub targets: BTreeMap<&'static str, Target>,
    /// The names of the back ends that rustc uses and that are not in `targets`.
    pub lacked: Vec<&'static str>,
    /// The features and CPUs that the llc lists for each back end. It is filled only if `targets`
    /// comes from a source tree.
    pub in_llc: BTreeMap<&'static str, Target>,
    pub layouts: Layouts,
    /// What this LLVM makes of each of stdarch's declarations, in their order.
    pub intrinsics: Vec<Support>,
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
    /// Loads from `sources` the back ends `wanted`, and the data layouts and intrinsics that `rustc`
    /// relies on. A source tree and an llc of the same major version are one LLVM.
    pub fn read(
        rustc: &Rustc<'_>,
        sources: Vec<LlvmSource>,
        wanted: &[&'static LlvmTarget],
        pinned_nvptx: Vec<(u16, Target)>,
    ) -> Result<Llvms> {
        let mut audited = open_all(sources)?;
        let jobs: Vec<(usize, &&LlvmTarget)> = iproduct!(0..audited.len(), wanted).collect();
        let targets = in_parallel(&jobs, |&(llvm, wanted)| audited[llvm].read(wanted))?;
        for ((llvm, wanted), (in_source, in_llc)) in jobs.into_iter().zip(targets) {
            audited[llvm].add(wanted.name, in_source, in_llc);
        }
        let Rustc { stdarch, specs, root, .. } = rustc;
        // The intrinsics of one LLVM keep only one core busy, so the layouts are read meanwhile.
        let (intrinsics, layouts) = rayon::join(
            || in_parallel(&audited, |llvm| llvm.read_intrinsics(stdarch, wanted)),
            || {
                audited
                    .iter()
                    .map(|llvm| llvm.read_layouts(specs, root))
                    .collect::<Result<Vec<_>>>()
            },
        );
        for (llvm, intrinsics, layouts) in izip!(&mut audited, intrinsics?, layouts?) {
            llvm.intrinsics = intrinsics;
            llvm.layouts = layouts;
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

/// Makes an LLVM of each of `sources`, except that an llc joins the last source tree before it that
/// has its major version and no llc yet.
fn open_all(sources: Vec<LlvmSource>) -> Result<Vec<Llvm>> {
    let mut all: Vec<Llvm> = Vec::new();
    for source in sources {
        match source {
            LlvmSource::Checkout(checkout) => {
                let tag = version_of(&checkout)?;
                all.push(Llvm { checkout: Some(checkout), ..Llvm::empty(tag) });
            }
            LlvmSource::Llc(llc) => {
                let tag = llc.version()?;
                match all.iter_mut().rfind(|llvm| llvm.tag.major == tag.major && llvm.llc.is_none())
                {
                    Some(same) => same.llc = Some(llc),
                    None => all.push(Llvm { llc: Some(llc), ..Llvm::empty(tag) }),
                }
            }
        }
    }
    Ok(all)
}

impl Llvm {
    fn empty(tag: Tag) -> Llvm {
        Llvm {
            checkout: None,
            llc: None,
            tag,
            targets: BTreeMap::new(),
            lacked: Vec::new(),
            in_llc: BTreeMap::new(),
            layouts: Layouts::NotAsked,
            intrinsics: Vec::new(),
        }
    }

    /// Reads the back end `wanted` from the source tree, and then from the llc.
    fn read(&self, wanted: &LlvmTarget) -> Result<(Option<Target>, Option<Target>)> {
        let mut in_source = None;
        if let Some(checkout) = &self.checkout
            && let Some(name) = checkout.target_named(wanted.name)
        {
            in_source = Some(Target::read(checkout, name)?);
        }
        let help = self.llc.as_ref().map(|llc| llc.help_for(wanted.march)).transpose()?;
        Ok((in_source, help.flatten().map(Target::of_help)))
    }

    fn add(&mut self, name: &'static str, in_source: Option<Target>, in_llc: Option<Target>) {
        let target = if self.checkout.is_some() {
            self.in_llc.extend(in_llc.map(|target| (name, target)));
            in_source
        } else {
            in_llc
        };
        match target {
            Some(target) => _ = self.targets.insert(name, target),
            None => self.lacked.push(name),
        }
    }

    /// Whether the llc of this LLVM was given, and was built with the back end `name`.
    fn llc_has(&self, name: &str) -> bool {
        let listed = if self.checkout.is_some() { &self.in_llc } else { &self.targets };
        listed.contains_key(name)
    }

    /// The back ends that rustc uses and that the source tree or the llc does not have.
    pub fn lacked_by_either(&self) -> impl Iterator<Item = &'static str> {
        let not_built =
            self.targets.keys().filter(|name| self.llc.is_some() && !self.llc_has(name));
        self.lacked.iter().chain(not_built).copied()
    }

    fn read_intrinsics(&self, stdarch: &Stdarch, wanted: &[&LlvmTarget]) -> Result<Vec<Support>> {
        let declarations = &stdarch.declarations;
        if declarations.is_empty() {
            return Ok(Vec::new());
        }
        let built = wanted.iter().filter(|target| self.llc_has(target.name));
        let marches = built.map(|target| target.march).collect_vec();
        let llc = self.llc.as_ref().map(|llc| Verifier::new(&llc.program, &marches)).transpose()?;
        Support::of_each(declarations, self.checkout.as_ref(), llc.as_ref())
    }

    fn read_layouts(&self, specs: &[Spec], rust: &Path) -> Result<Layouts> {
        let Some(llc) = self.llc.as_ref().filter(|_| !specs.is_empty()) else {
            return Ok(Layouts::NotAsked);
        };
        let is_built = |spec: &&Spec| spec.arch().is_some_and(|(_, it)| self.llc_has(it.name));
        let specs = specs.iter().filter(is_built).collect_vec();
        Layouts::ask(&llc.program, self.tag.major, &specs, rust)
    }

    pub fn knows_implications(&self) -> bool {
        self.checkout.is_some()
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
        Some(Line::of(place, &self.checkout.as_ref()?.root))
    }

    /// Builds the finding that this LLVM lacks the back end `target`, or that only its llc does.
    pub fn lacks(&self, target: &str, in_rustc: &Line) -> Finding {
        let is_in_source = self.targets.contains_key(target);
        let prefix = if is_in_source { LLC_LACKS_TARGET } else { LACKS_TARGET };
        let message = format!("{prefix} `{target}`");
        Finding::new(Kind::NotUnderstood, message, in_rustc.clone()).against(self.tag)
    }
}

/// Reads the version of LLVM from its source tree. It is an error if the tree does not state it.
pub fn version_of(checkout: &Checkout) -> Result<Tag> {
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
