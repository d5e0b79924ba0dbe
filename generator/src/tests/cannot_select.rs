//! Follows the advice of `explain` for "Cannot select" through `query`, which must accept it.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::{Itertools, iproduct};
use regex_lite::Regex;

use super::runtime::TABLE;
use crate::advice::answer::{ArchList, Machine, Question, Request, ask};
use crate::advice::explain::{Build, Explainer, Log};
use crate::cli::project::Project;
use crate::measure::Intrinsic;
use crate::runtime::{Arch, Code, PtxVersion};

/// What the log and the flags tell `explain` about a build.
#[derive(Clone, Copy, Debug, Default)]
struct Known {
    gpu: Option<Arch>,
    arch: Option<Arch>,
    ptx: Option<PtxVersion>,
    llvm: Option<u16>,
}

/// One intrinsic for each distinct pattern of measurements across the pinned LLVM releases.
/// Intrinsics with the same measurements get the same advice, so these stand for all.
fn distinct_intrinsics() -> Vec<Intrinsic> {
    let project = Project::open(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap();
    let catalogue = project.intrinsics().unwrap();
    let mut patterns: BTreeMap<String, Vec<(u16, usize)>> = BTreeMap::new();
    for (llvm, measurement) in &catalogue.all().unwrap() {
        let mut answers = Vec::new();
        for (member, answer) in measurement.members() {
            if !answers.contains(&answer) {
                answers.push(answer);
            }
            let index = answers.iter().position(|other| *other == answer).unwrap();
            patterns.entry(member.full_name()).or_default().push((*llvm, index));
        }
    }
    let distinct = patterns.iter().unique_by(|(_, pattern)| *pattern);
    let mut names = distinct.map(|(name, _)| name.as_str()).collect_vec();
    // LLVM 19 to 22 select this one on sm_90, but ptxas refuses the result.
    names.push("llvm.nvvm.atomic.add.gen.f.cta.f16");
    catalogue.find(&names).unwrap().into_values().collect()
}

/// A mix of builds of which the GPU, the arch, both or neither is known.
fn builds() -> Vec<Known> {
    let arch = |name: &str| name.parse::<Arch>().ok();
    let gpus = ["5.0", "7.5", "8.9", "9.0", "10.1", "10.3", "12.1"].map(|gpu| (arch(gpu), None));
    let archs = ["sm_50", "sm_80", "sm_90a", "sm_100", "sm_103a"].map(|name| (None, arch(name)));
    let others = [(arch("9.0"), arch("sm_75")), (None, None)];
    let places = gpus.into_iter().chain(archs).chain(others);
    let llvms = TABLE.llvm.iter().copied().map(Some).chain([None]);
    let versions = [None, Some(PtxVersion::new(70)), Some(PtxVersion::new(88))];
    let all = iproduct!(places, llvms, versions);
    all.map(|((gpu, arch), llvm, ptx)| Known { gpu, arch, ptx, llvm }).collect()
}

/// Reads the fixes as a user would, and returns each build that they advise.
struct Reader {
    llvms: Regex,
    arch: Regex,
    ptx: Regex,
}

impl Reader {
    fn new() -> Reader {
        Reader {
            llvms: Regex::new(r"LLVM (\d+(?:(?:, | or )\d+)*)").unwrap(),
            arch: Regex::new(r"sm_\w+").unwrap(),
            ptx: Regex::new(r"\+ptx\d+").unwrap(),
        }
    }

    /// The builds that result from applying `fix` to `before`, one for each LLVM that it offers.
    fn follow(&self, fix: &str, before: Known) -> Vec<Known> {
        let arch = self.arch.find(fix).map(|found| found.as_str().parse().unwrap());
        let ptx = self.ptx.find(fix).map(|found| found.as_str().parse().unwrap());
        let llvms = match self.llvms.captures(fix) {
            Some(found) => {
                found[1].split([',', ' ']).filter_map(|word| word.parse().ok()).collect()
            }
            None if arch.is_none() && ptx.is_none() => Vec::new(),
            // A fix that names no LLVM must work with whichever one the user has.
            None => before.llvm.map_or(TABLE.llvm.to_vec(), |llvm| vec![llvm]),
        };
        let after = Known { arch: arch.or(before.arch), ptx: ptx.or(before.ptx), ..before };
        llvms.into_iter().map(|llvm| Known { llvm: Some(llvm), ..after }).collect()
    }
}

fn machine(build: Known) -> Machine {
    Machine { gpus: Vec::from_iter(build.gpu), ..Machine::default() }
}

/// The problems that `query` reports for `intrinsic` in `build`. If the build names no PTX version,
/// it gets LLVM's default, which is the arch's oldest.
fn problems(intrinsic: &Intrinsic, build: Known) -> Vec<String> {
    let arch = build.arch.unwrap();
    let list = ArchList { codes: vec![Code::ptx(arch)], is_like_pytorch: false };
    let request = Request {
        question: Question::Each(list),
        machine: machine(build),
        intrinsics: vec![intrinsic.clone()],
        ptx: build.ptx.or(TABLE.arch(arch).unwrap().min_ptx),
        llvm: build.llvm,
        ..Request::default()
    };
    ask(&TABLE, &request).problems.into_iter().map(|problem| problem.message).collect()
}

#[test]
fn query_accepts_each_llvm_and_arch_that_explain_advises() {
    // Each intrinsic is tried in every `STRIDE`th build. A prime gives each a different mix.
    const STRIDE: usize = 11;

    let intrinsics = distinct_intrinsics();
    let builds = builds();
    let reader = Reader::new();
    let project = Project::open(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap();
    let products = project.products().unwrap();
    let knowing_nothing = Explainer {
        table: &TABLE,
        forms: &[],
        machine: &Machine::default(),
        build: &Build::default(),
        intrinsics: &BTreeMap::new(),
    };
    let mut followed = 0;
    for (index, intrinsic) in intrinsics.iter().enumerate() {
        let name = intrinsic.name.as_str();
        let text = format!("Cannot select: intrinsic %{name}\n");
        let log = Log::read(text.as_bytes(), &knowing_nothing, &products).unwrap();
        let by_name = BTreeMap::from([(name, intrinsic.clone())]);
        for &before in builds.iter().skip(index % STRIDE).step_by(STRIDE) {
            let mut build = log.stated.build(before.llvm);
            build.arch = before.arch;
            build.ptx = before.ptx;
            let explainer = Explainer {
                table: &TABLE,
                forms: &[],
                machine: &machine(before),
                build: &build,
                intrinsics: &by_name,
            };
            let explanation = explainer.explain(&log).errors.pop().unwrap().explanation;
            assert!(!explanation.fixes.is_empty(), "{name} in {before:?}: {}", explanation.cause);
            for fix in &explanation.fixes {
                for after in reader.follow(fix, before) {
                    assert_eq!(problems(intrinsic, after), [""; 0], "{name} in {before:?}: {fix}");
                    followed += 1;
                }
            }
        }
    }
    println!("followed {followed} pieces of advice for {} intrinsics", intrinsics.len());
    assert!(intrinsics.len() > 100 && followed > 2000);
}
