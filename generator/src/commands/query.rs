//! `query`

use std::str::FromStr;

use clap::Args;
use itertools::{Itertools, chain};

use super::Verdict;
use crate::diagnostic::{Diagnostic, Result, list};
use crate::emit::answer::{Answer, Remark};
use crate::project::Project;
use crate::runtime::{
    self, Arch, CudaVersion, DriverVersion, FeatureFlag, ParseError, PtxVersion, Table, Target,
};
use crate::source::Tag;
use crate::{emit, terminal};

/// Tell which archs and PTX versions work with a toolkit, driver, LLVM and GPU
#[derive(Args)]
#[command(after_help = "Examples:
  nvptx-featgen query --arch sm_90a --cuda 12.4
  nvptx-featgen query --gpu 12.0 --driver 570.26 --llvm 21")]
pub struct Query {
    /// What to compile for: sm_90a, 9.0a, compute_90, or a list of them
    #[arg(long, value_name = "LIST", value_parser = archs)]
    arch: Vec<std::vec::Vec<Arch>>,
    /// A chosen PTX version: 8.7, 87 or ptx87
    #[arg(long, value_name = "V")]
    ptx: Option<PtxVersion>,
    /// rustc's or llc's feature list: +ptx80,+sm_90
    #[arg(long, value_name = "LIST", value_parser = features, allow_hyphen_values = true)]
    features: Vec<std::vec::Vec<FeatureFlag>>,
    /// The toolkit whose ptxas assembles the PTX
    #[arg(long, value_name = "V")]
    cuda: Option<CudaVersion>,
    /// The driver that compiles the PTX at load time
    #[arg(long, value_name = "V")]
    driver: Option<DriverVersion>,
    /// The LLVM that emits the PTX
    #[arg(long, value_name = "V", value_parser = llvm_major)]
    llvm: Option<u16>,
    /// The compute capability of the device; without --arch, the best arch for it is picked
    #[arg(long, value_name = "CC")]
    gpu: Option<Arch>,
    /// The archs are crates linked into one module: find the least arch that includes them all
    #[arg(long, requires = "arch")]
    mix: bool,
    /// Print JSON instead
    #[arg(long)]
    json: bool,
}

fn archs(text: &str) -> std::result::Result<Vec<Arch>, ParseError> {
    let archs: Vec<Arch> = Arch::parse_list(text).try_collect()?;
    if archs.is_empty() {
        // This fails, with the spellings that would do.
        text.parse::<Arch>()?;
    }
    Ok(archs)
}

fn features(text: &str) -> std::result::Result<Vec<FeatureFlag>, ParseError> {
    text.split([',', ';']).flat_map(str::split_whitespace).map(FeatureFlag::from_str).collect()
}

fn llvm_major(text: &str) -> std::result::Result<u16, &'static str> {
    for missing_parts in ["", ".0", ".0.0"] {
        if let Ok(tag) = format!("{}{missing_parts}", text.trim()).parse::<Tag>() {
            return Ok(tag.major);
        }
    }
    Err("expected an LLVM version such as 21 or 21.1.0")
}

impl Query {
    pub fn run(self, project: &Project) -> Result<Verdict> {
        let model = project.model(&[])?;
        let answer = self.answer(&model.table)?;
        if self.json {
            terminal::print(emit::answer::json(&answer))?;
        } else {
            for warning in &answer.warnings {
                terminal::report(&Diagnostic::warning(&warning.message));
            }
            terminal::print(emit::answer::text(&answer, &model))?;
        }
        Ok(if answer.problems.is_empty() { Verdict::Fine } else { Verdict::No })
    }

    fn answer(&self, table: &Table) -> Result<Answer> {
        let archs = self.arch.concat();
        let features = self.features.concat();
        let in_features = features.iter().filter_map(|flag| flag.feature.arch());
        let suffixed_gpu = self.gpu.filter(|gpu| *gpu != gpu.plain());
        for arch in chain!(archs.iter().copied(), in_features, suffixed_gpu) {
            must_exist(table, arch)?;
        }

        let query = runtime::Query::default()
            .ptx(self.ptx)
            .features(&features)
            .cuda(self.cuda)
            .driver(self.driver)
            .llvm(self.llvm)
            .gpu(self.gpu);
        let mut answer = if self.mix {
            check_mix(table, &archs, &query)
        } else if archs.is_empty() {
            search(table, &query)
        } else {
            check_each(table, &archs, &query)
        };
        answer.warnings.extend(table.warnings(&query).map(Remark::from));
        Ok(answer)
    }
}

fn check_each(table: &Table, archs: &[Arch], query: &runtime::Query<'_>) -> Answer {
    let mut answer = Answer::default();
    for arch in archs {
        let target = table.resolve(*arch, query);
        answer.add_problems(target.problems());
        answer.targets.push(target);
    }
    answer
}

fn check_mix(table: &Table, archs: &[Arch], query: &runtime::Query<'_>) -> Answer {
    let targets = archs.iter().map(|arch| table.resolve(*arch, query)).collect();
    let mut answer = Answer { targets, ..Answer::default() };
    match table.resolve_mix(archs, query) {
        Ok(combined) => {
            answer.combined = Some(Some(combined.arch));
            answer.add_problems(combined.problems());
            if !archs.contains(&combined.arch) {
                answer.targets.push(combined);
            }
        }
        Err(conflict) => {
            answer.combined = Some(None);
            answer.problems.push(Remark { kind: "no-common-arch", message: conflict.to_string() });
        }
    }
    answer
}

/// The best arch for the GPU or, without one, every arch that meets the limits.
fn search(table: &Table, query: &runtime::Query<'_>) -> Answer {
    let nearest = table.pick(query);
    let mut targets: Vec<Target> = match query.gpu {
        Some(_) => nearest.into_iter().collect(),
        None => table.archs.iter().map(|info| table.resolve(info.arch, query)).collect(),
    };
    targets.retain(Target::is_ok);
    let mut answer = Answer { targets, ..Answer::default() };
    if answer.targets.is_empty() {
        answer.add_problems(nearest.iter().flat_map(Target::problems));
    }
    answer
}

fn must_exist(table: &Table, arch: Arch) -> Result<()> {
    if table.arch(arch).is_some() {
        return Ok(());
    }
    let known = table.archs.iter().map(|info| info.arch);
    let nearest = known.min_set_by_key(|other| other.number.abs_diff(arch.number));
    let error = Diagnostic::error(format!("no such arch: no known LLVM or toolkit has {arch}"));
    Err(error.help(format!("the nearest: {}", list(nearest))))
}
