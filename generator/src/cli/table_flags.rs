//! The command-line flags that `regen` and `patch` share. They choose the LLVM releases and the
//! settings from which rustc's feature table is built.

use clap::{Args, ValueEnum};
use itertools::Itertools;

use crate::cli::project::Project;
use crate::llvm::source::{Source, Tag};
use crate::model::settings::{Baseline, BelowBaseline, Settings, Stability};
use crate::rustc::Asked;
use crate::support::diagnostic::Result;

#[derive(Args)]
pub struct TableFlags {
    /// Read SOURCE instead of the pinned tags: a tag, a .td file, or a checkout of llvm-project or
    /// rust
    #[arg(long, value_name = "SOURCE")]
    pub llvm: Vec<Source>,
    /// The oldest arch and PTX version that rustc supports, as in `sm_70,ptx70`, or `none`
    #[arg(long, value_name = "ARCH,PTX")]
    baseline: Option<Baseline>,
    /// What to do with features older than the baseline [default with --baseline: omit]
    #[arg(long, value_enum, ignore_case = true, value_name = "WHAT")]
    below_baseline: Option<BelowBaseline>,
    /// The stability that rustc's table gives to the supported features
    #[arg(long, value_enum, ignore_case = true)]
    stability: Option<Stability>,
    /// The oldest major version of LLVM that rustc supports
    #[arg(long, value_name = "MAJOR")]
    oldest_llvm: Option<u16>,
    /// Write nothing; print a diff and exit with 1 if anything is out of date
    #[arg(long)]
    pub check: bool,
}

impl TableFlags {
    pub fn configure(&self, project: &mut Project) {
        project.may_vendor = !self.check;
        self.apply(&mut project.settings);
    }

    pub fn apply(&self, settings: &mut Settings) {
        if let Some(baseline) = self.baseline {
            settings.baseline = baseline;
            settings.baseline_place = None;
            settings.below_baseline = BelowBaseline::Omit;
        }
        settings.below_baseline = self.below_baseline.unwrap_or(settings.below_baseline);
        settings.stability = self.stability.unwrap_or(settings.stability);
        settings.oldest_llvm = self.oldest_llvm.unwrap_or(settings.oldest_llvm);
    }

    pub fn asked(&self) -> Asked {
        Asked { baseline: self.baseline.is_some(), stability: self.stability.is_some() }
    }

    /// Returns the flags that make the output differ from what featgen.toml alone would give, such
    /// as `" --stability forbidden"`. They are shown in the headers of generated files as part of
    /// the command that regenerates them. Each flag is preceded by a space, and a local path is
    /// written as `PATH`.
    pub fn effective(&self, project: &Project) -> Result<String> {
        let stored = &project.settings;
        let mut given = stored.clone();
        self.apply(&mut given);

        let mut flags = self.effective_sources(project)?;
        let mut implied_below = stored.below_baseline;
        if given.baseline != stored.baseline {
            flags += &format!(" --baseline {}", given.baseline);
            implied_below = BelowBaseline::Omit;
        }
        if given.below_baseline != implied_below {
            flags += &format!(" --below-baseline {}", spelling(&given.below_baseline));
        }
        if given.stability != stored.stability {
            flags += &format!(" --stability {}", spelling(&given.stability));
        }
        if given.oldest_llvm != stored.oldest_llvm {
            flags += &format!(" --oldest-llvm {}", given.oldest_llvm);
        }
        Ok(flags)
    }

    fn effective_sources(&self, project: &Project) -> Result<String> {
        let mut tags: Vec<Option<Tag>> =
            self.llvm.iter().map(|source| project.tag(source)).try_collect()?;
        tags.sort();
        tags.dedup();
        if tags.iter().copied().eq(project.settings.llvm.iter().copied().map(Some)) {
            return Ok(String::new());
        }
        let flag = |tag: &Option<Tag>| match tag {
            Some(tag) => format!(" --llvm {tag}"),
            None => " --llvm PATH".to_owned(),
        };
        Ok(tags.iter().map(flag).collect())
    }
}

fn spelling(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
