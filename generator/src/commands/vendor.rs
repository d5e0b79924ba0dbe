//! `vendor`

use std::path::PathBuf;

use clap::Args;

use super::{Timeout, Verdict};
use crate::diagnostic::{Diagnostic, Result, list};
use crate::extract::llc;
use crate::project::Project;
use crate::source::{Mirror, Origin, Program, Source, checkout_root};
use crate::terminal::{print, report};

/// Pin an LLVM release: write its facts and hashes to vendor-td/TAG
#[derive(Args)]
#[command(after_help = "Example:\n  nvptx-featgen vendor llvmorg-21.1.0 --from ../llvm-project")]
pub struct Vendor {
    /// A tag such as llvmorg-21.1.0 or 21.1.0
    tag: Source,
    /// Read a checkout of llvm-project or rust instead of downloading
    #[arg(long, value_name = "CHECKOUT", group = "origin")]
    from: Option<PathBuf>,
    /// Measure this llc, for a release whose source is out of reach
    #[arg(long, value_name = "PATH", group = "origin")]
    llc: Option<PathBuf>,
    /// Download from URL/TAG/llvm/lib/...
    #[arg(long, value_name = "URL", group = "origin")]
    mirror: Option<String>,
    /// The folder of the pins [default: vendor-td]
    #[arg(long, value_name = "DIR")]
    vendor_dir: Option<PathBuf>,
    #[command(flatten)]
    timeout: Timeout,
}

impl Vendor {
    pub fn run(self, mut project: Project) -> Result<Verdict> {
        let not_a_tag =
            || Diagnostic::error("TAG must be an LLVM tag such as llvmorg-21.1.0 or 21.1.0");
        let (tag, timeout) =
            (project.tag(&self.tag)?.ok_or_else(not_a_tag)?, self.timeout.duration());
        project.store.vendor_dir = self.vendor_dir;
        let release = match (self.from, self.llc) {
            (Some(checkout), _) => {
                project.vendor_source(tag, Origin::Checkout(checkout_root(&checkout)?), true)?
            }
            (_, Some(_)) if !project.store.sums(tag)?.0.is_empty() => {
                let error = Diagnostic::error(format!(
                    "{tag} is pinned by the hashes of its source, which an llc cannot match"
                ));
                return Err(error.help("`verify --llc PATH` holds an llc against the pin"));
            }
            (_, Some(path)) => project.store_listing(
                tag,
                llc::measure(&Program { path, timeout })?,
                Vec::new(),
                true,
            )?,
            (None, None) => {
                let base = self.mirror.unwrap_or_else(|| project.settings.mirror.clone());
                project.vendor_source(tag, Origin::Mirror(Mirror { base, timeout }, tag), true)?
            }
        };
        let unknown = list(release.archs().filter(|arch| !release.minimums.contains_key(arch)));
        if !unknown.is_empty() {
            report(&Diagnostic::warning(format!(
                "{tag} states no minimum PTX for {unknown}; another pinned release may supply it"
            )));
        }
        let (archs, folder) = (release.archs().count(), project.store.tag_dir(tag));
        print(format_args!(
            "wrote {}: {archs} archs, {} PTX versions\n",
            folder.display(),
            release.features.len() - archs
        ))?;
        if project.store.vendor_dir.is_none() && !project.settings.llvm.contains(&tag) {
            report(&Diagnostic::note(format!(
                "to use it, add \"{tag}\" to `llvm` in featgen.toml and run `regen`"
            )));
        }
        Ok(Verdict::Fine)
    }
}
