//! Implements the `vendor` command, which stores the NVPTX data of one LLVM release in
//! `vendor-td/TAG/`, so that later runs need neither LLVM nor a network.

use std::path::PathBuf;

use clap::Args;

use super::{Timeout, Verdict};
use crate::cli::project::{Project, noting};
use crate::llvm::extract::{Release, measure};
use crate::llvm::pins::{self, NewPin};
use crate::llvm::source::{
    Backend, Mirror, Source, Tag, UpstreamLocation, checkout_root, commit_of,
};
use crate::model::settings::Baseline;
use crate::runtime::{CudaVersion, Feature};
use crate::support::diagnostic::{Diagnostic, Result, list};
use crate::support::terminal::{print, report};

/// Record what an LLVM release knows about NVPTX in vendor-td/TAG, for use without a network
#[derive(Args)]
#[command(after_help = "Example:\n  nvptx-featgen vendor llvmorg-21.1.0 --from ../llvm-project")]
pub struct Vendor {
    /// A tag such as llvmorg-21.1.0 or 21.1.0, or llvmorg-24.0.0git for a snapshot of main
    tag: Source,
    /// Read a checkout of llvm-project or rust instead of downloading
    #[arg(long, value_name = "CHECKOUT", group = "origin")]
    from: Option<PathBuf>,
    /// Measure this llc, for a release whose source is out of reach
    #[arg(long, value_name = "PATH", group = "origin")]
    llc: Option<PathBuf>,
    /// Measure this clang, which also tells its PTX version for each CUDA toolkit
    #[arg(long, value_name = "PATH", group = "origin")]
    clang: Option<PathBuf>,
    /// Download from URL/TAG/llvm/lib/...
    #[arg(long, value_name = "URL", group = "origin")]
    mirror: Option<String>,
    /// The directory in which to store the release [default: vendor-td]
    #[arg(long, value_name = "DIR")]
    vendor_dir: Option<PathBuf>,
    #[command(flatten)]
    timeout: Timeout,
}

impl Vendor {
    pub fn run(self, mut project: Project) -> Result<Verdict> {
        let Some(tag) = project.tag(&self.tag)? else {
            return Err(Diagnostic::error(
                "TAG must be an LLVM tag such as llvmorg-21.1.0 or 21.1.0",
            ));
        };
        project.store.vendor_dir = self.vendor_dir.clone();
        let release = noting(|notes| {
            let pin = self.new_pin(&project, tag, notes)?;
            pin.store(&project.store, notes)
        })?;
        warn_of_unknown_minimums(&release, project.settings.baseline);

        let folder = project.store.tag_dir(tag);
        let archs = release.archs().count();
        let versions = release.features.len() - archs;
        let commit = release.commit.as_ref().map(|hash| format!(", at commit {hash}"));
        let commit = commit.unwrap_or_default();
        print(format_args!(
            "wrote {}: {archs} archs, {versions} PTX versions{commit}\n",
            folder.display()
        ))?;
        if self.vendor_dir.is_none() && !project.settings.llvm.contains(&tag) {
            let next =
                format!("to use it, add \"{tag}\" to `llvm` in featgen.toml and run `regen`");
            report(&Diagnostic::note(next));
        }
        Ok(Verdict::Fine)
    }

    fn new_pin(&self, project: &Project, tag: Tag, notes: &mut Vec<Diagnostic>) -> Result<NewPin> {
        let timeout = self.timeout.duration();
        if let Some(backend) = Backend::of_flags(self.llc.clone(), self.clang.clone(), timeout) {
            let toolkits: Vec<CudaVersion> = project.cuda.toolkits.keys().copied().collect();
            return NewPin::measured(&project.store, tag, || measure::release(&backend, &toolkits));
        }
        if let Some(checkout) = &self.from {
            let root = checkout_root(checkout)?;
            // Record the git commit only for a snapshot of LLVM's main branch. The tag of a release
            // already identifies its commit.
            let commit = if tag.is_snapshot() { commit_of(&root, timeout) } else { None };
            let location = UpstreamLocation::Checkout(root);
            return Ok(NewPin::from_source(&project.store, tag, location, notes)?.at_commit(commit));
        }
        pins::check_downloadable(tag)?;
        if project.offline {
            let message = format!("`--offline` forbids the download of {tag}");
            return Err(Diagnostic::error(message).help(pins::offline_advice(tag)));
        }
        let base = self.mirror.as_ref().unwrap_or(&project.settings.mirror).clone();
        let location = UpstreamLocation::Mirror(Mirror { base, timeout }, tag);
        NewPin::from_source(&project.store, tag, location, notes)
    }
}

fn warn_of_unknown_minimums(release: &Release, baseline: Baseline) {
    let kept = release.archs().filter(|arch| baseline.keeps(Feature::Arch(*arch)));
    let unknown = list(kept.filter(|arch| !release.minimums.contains_key(arch)));
    if !unknown.is_empty() {
        report(&Diagnostic::warning(format!(
            "{} states no minimum PTX for {unknown}; another pinned release may supply it",
            release.name
        )));
    }
}
