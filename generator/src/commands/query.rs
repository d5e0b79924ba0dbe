//! `query`

use std::str::FromStr;

use clap::Args;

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
    match Arch::parse_list(text).collect::<std::result::Result<Vec<_>, _>>()? {
        none if none.is_empty() => text.parse().map(|arch| vec![arch]),
        archs => Ok(archs),
    }
}

fn features(text: &str) -> std::result::Result<Vec<FeatureFlag>, ParseError> {
    text.split([',', ';']).flat_map(str::split_whitespace).map(FeatureFlag::from_str).collect()
}

fn llvm_major(text: &str) -> std::result::Result<u16, &'static str> {
    let tags = ["", ".0", ".0.0"].map(|rest| format!("{}{rest}", text.trim()).parse::<Tag>());
    tags.into_iter()
        .flatten()
        .next()
        .map(|tag| tag.major)
        .ok_or("expected an LLVM version such as 21 or 21.1.0")
}

impl Query {
    pub fn run(self, project: &Project) -> Result<Verdict> {
        let model = project.model(&[])?;
        let (table, archs, flags) = (&model.table, self.arch.concat(), self.features.concat());
        let named = flags.iter().filter_map(|flag| flag.feature.arch());
        let suffixed_gpu = self.gpu.filter(|gpu| *gpu != gpu.plain());
        archs
            .iter()
            .copied()
            .chain(named)
            .chain(suffixed_gpu)
            .try_for_each(|arch| must_exist(table, arch))?;

        let query = runtime::Query::default()
            .ptx(self.ptx)
            .features(&flags)
            .cuda(self.cuda)
            .driver(self.driver)
            .llvm(self.llvm)
            .gpu(self.gpu);
        let resolve = |arch: &Arch| table.resolve(*arch, &query);
        let mut answer = Answer {
            warnings: table.warnings(&query).map(Remark::from).collect(),
            ..Answer::default()
        };
        // The targets whose problems count.
        let judged: Vec<Target> = if self.mix {
            let combined = table.combine(&archs);
            answer.combined = Some(combined);
            answer.problems.extend(combined.is_none().then(|| no_common_arch(table, &archs)));
            answer.targets = archs
                .iter()
                .chain(combined.iter().filter(|arch| !archs.contains(arch)))
                .map(resolve)
                .collect();
            combined.iter().map(resolve).collect()
        } else if !archs.is_empty() {
            answer.targets = archs.iter().map(resolve).collect();
            answer.targets.clone()
        } else {
            let nearest: Vec<Target> = table.pick(&query).into_iter().collect();
            answer.targets = match self.gpu {
                Some(_) => nearest.clone(),
                None => table.archs.iter().map(|info| resolve(&info.arch)).collect(),
            };
            answer.targets.retain(Target::is_ok);
            if answer.targets.is_empty() { nearest } else { Vec::new() }
        };
        for problem in judged.iter().flat_map(Target::problems).map(Remark::from) {
            answer.problems.extend((!answer.problems.contains(&problem)).then_some(problem));
        }

        if self.json {
            terminal::print(emit::answer::json(&answer))?;
        } else {
            answer
                .warnings
                .iter()
                .for_each(|warning| terminal::report(&Diagnostic::warning(&warning.message)));
            terminal::print(emit::answer::text(&answer, &model))?;
        }
        Ok(if answer.problems.is_empty() { Verdict::Fine } else { Verdict::No })
    }
}

fn must_exist(table: &Table, arch: Arch) -> Result<()> {
    let known = || table.archs.iter().map(|info| info.arch);
    let nearest = known().map(|other| other.number.abs_diff(arch.number)).min();
    match table.arch(arch) {
        Some(_) => Ok(()),
        None => {
            Err(Diagnostic::error(format!("no such arch: no known LLVM or toolkit has {arch}"))
                .help(format!(
                    "the nearest: {}",
                    list(
                        known().filter(|other| Some(other.number.abs_diff(arch.number)) == nearest)
                    )
                )))
        }
    }
}

fn no_common_arch(table: &Table, archs: &[Arch]) -> Remark {
    let plain = table.combine(&archs.iter().map(|arch| arch.plain()).collect::<Vec<_>>());
    let instead = plain
        .map(|arch| format!("; without their suffixes they combine to {arch}"))
        .unwrap_or_default();
    Remark {
        kind: "no-common-arch",
        message: format!(
            "no arch includes all of {}, so they cannot share a module{instead}",
            list(archs)
        ),
    }
}
