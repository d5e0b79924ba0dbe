//! `diff`: what changed between two LLVMs, in NVPTX, in any target, or for rustc.

use std::path::{Path, PathBuf};
use std::slice;

use clap::Args;
use itertools::iproduct;

use super::specs::SpecFlags;
use super::{Timeout, Verdict};
use crate::cli::project::Project;
use crate::llvm::extract::Release;
use crate::llvm::extract::target::{Target, llvm_version};
use crate::llvm::source::{Backend, Checkout, Source};
use crate::measure::intrinsics::IntrinsicChanges;
use crate::model::diff::changes::Changes;
use crate::model::diff::target_changes::{AllTargetChanges, TargetChanges};
use crate::model::diff::{page, target_page};
use crate::outputs::json;
use crate::rustc::audit::bump::Bump;
use crate::rustc::audit::{LlvmSource, Rustc, version_of};
use crate::rustc::pages;
use crate::rustc::{NVPTX, arch_named};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::terminal;
use crate::support::threads::in_parallel;

/// Show what changed between two LLVM releases, as Markdown for a pull request
#[derive(Args)]
#[command(after_help = "Examples:
  nvptx-featgen diff 21 22
  nvptx-featgen diff ~/llvm-21 ~/llvm-22 --target X86
  nvptx-featgen diff ~/llvm-21 ~/llvm-22 --rust ~/rust --rustc rustc --llc llc-22")]
pub struct Diff {
    /// A tag, a .td file, or a checkout of llvm-project or rust
    old: Source,
    /// The newer side, in any of the same forms
    new: Source,
    /// Compare the features and processors of an LLVM target, such as X86 or x86_64, or of `all`. OLD and NEW must then be checkouts
    #[arg(long, value_name = "NAME")]
    target: Option<String>,
    /// Tell what changes for the users of this checkout of rust. OLD and NEW must then be checkouts
    #[arg(long, value_name = "RUST_CHECKOUT", conflicts_with = "target")]
    rust: Option<PathBuf>,
    /// The llc of NEW, with which data layouts are compared and changed intrinsics are tried
    #[arg(long, value_name = "PATH", requires = "rust")]
    llc: Option<PathBuf>,
    #[command(flatten)]
    specs: SpecFlags,
    /// Print JSON instead of Markdown
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    timeout: Timeout,
}

impl Diff {
    pub fn run(self, project: &Project) -> Result<Verdict> {
        terminal::print(match (&self.target, &self.rust) {
            (Some(target), _) => self.of_target(target)?,
            (_, Some(rust)) => self.for_rust(rust, project)?,
            (None, None) => self.of_nvptx(project)?,
        })?;
        Ok(Verdict::Fine)
    }

    fn of_nvptx(&self, project: &Project) -> Result<String> {
        let (changes, [old, new]) = self.nvptx_changes(project)?;
        if self.json {
            return Ok(json::pretty(&changes));
        }
        Ok(page::markdown(&changes, &old, &new))
    }

    /// The changes of NVPTX, and the names of the two releases.
    fn nvptx_changes(&self, project: &Project) -> Result<(Changes, [String; 2])> {
        let old = project.model_without_instructions(slice::from_ref(&self.old))?;
        let new = project.model_without_instructions(slice::from_ref(&self.new))?;
        let names = [&old, &new].map(|model| name_with_commit(&model.releases[0]));
        let measured = |side: &Source| project.measurements(slice::from_ref(side));
        let sides = measured(&self.old)?.pop_last().zip(measured(&self.new)?.pop_last());
        let intrinsics = sides.map(|((_, old), (_, new))| IntrinsicChanges::between(&old, &new));
        Ok((Changes::between(&old.facts(), &new.facts(), intrinsics), names))
    }

    fn for_rust(&self, rust: &Path, project: &Project) -> Result<String> {
        let sides = [checkout(&self.old, "--rust")?, checkout(&self.new, "--rust")?];
        let specs = self.specs.read(rust, self.timeout.duration())?;
        if specs.is_empty() {
            let note = Diagnostic::note("the default features of targets were not compared");
            terminal::report(&note.help("name the targets with `--rustc` or `--spec`"));
        }
        let rustc = Rustc::read(rust, &specs)?;
        let has_nvptx = sides.iter().all(|side| side.target_named(NVPTX).is_some());
        let nvptx = if has_nvptx { Some(self.nvptx_changes(project)?.0) } else { None };
        let llc = self.llc_of(&sides[1])?;
        let sources = sides.into_iter().map(LlvmSource::Checkout).chain(llc).collect();
        let llvms = rustc.read_llvms(sources, || project.pinned_nvptx())?;
        let bump = Bump::of(&rustc, &llvms, nvptx);
        Ok(if self.json { json::pretty(&bump) } else { pages::bump::markdown(&bump) })
    }

    /// Returns the llc that `--llc` names, if any. It is an error if it does not have the major
    /// version of the checkout `new`.
    fn llc_of(&self, new: &Checkout) -> Result<Option<LlvmSource>> {
        let Some(llc) = Backend::of_flags(self.llc.clone(), None, self.timeout.duration()) else {
            return Ok(None);
        };
        let of_llc = llc.version()?.major;
        let of_checkout = version_of(new)?.major;
        if of_llc != of_checkout {
            let error =
                llc.program.error(format!("is LLVM {of_llc}, but NEW is LLVM {of_checkout}"));
            return Err(error.help("`--llc` takes the llc of the newer LLVM"));
        }
        Ok(Some(LlvmSource::Llc(llc)))
    }

    fn of_target(&self, name: &str) -> Result<String> {
        let old = checkout(&self.old, "--target")?;
        let new = checkout(&self.new, "--target")?;
        let [old_title, new_title] = [title(&old)?, title(&new)?];
        if name.trim().eq_ignore_ascii_case("all") {
            let all = all_changes(&old, &new)?;
            if self.json {
                return Ok(json::pretty(&all));
            }
            return Ok(target_page::all_markdown(&all, &old_title, &new_title));
        }
        let name = arch_named(name).map_or(name, |(_, target)| target.name);
        let changes = changes(&[name], &old, &new)?.remove(0);
        if self.json {
            return Ok(json::pretty(&changes));
        }
        Ok(target_page::markdown(&changes, &old_title, &new_title))
    }
}

/// The name of `release` in a page's title. The tag of a snapshot moves, so its commit is added.
fn name_with_commit(release: &Release) -> String {
    match &release.commit {
        Some(hash) => format!("{} at commit {hash:.12}", release.name),
        None => release.name.clone(),
    }
}

fn changes(names: &[&str], old: &Checkout, new: &Checkout) -> Result<Vec<TargetChanges>> {
    let jobs: Vec<(&&str, &Checkout)> = iproduct!(names, [old, new]).collect();
    let targets =
        in_parallel(&jobs, |(name, side)| Target::read(side, side.require_target(name)?))?;
    let between = |(name, sides): (&&str, &[Target])| {
        Ok(TargetChanges::between(new.require_target(name)?, &sides[0], &sides[1]))
    };
    names.iter().zip(targets.chunks(2)).map(between).collect()
}

fn all_changes(old: &Checkout, new: &Checkout) -> Result<AllTargetChanges> {
    let only_in = |this: &Checkout, that: &Checkout| -> Vec<String> {
        this.targets.iter().filter(|name| !that.targets.contains(name)).cloned().collect()
    };
    let common = new.targets.iter().filter(|name| old.targets.contains(name));
    Ok(AllTargetChanges {
        targets_added: only_in(new, old),
        targets_removed: only_in(old, new),
        targets: changes(&common.map(String::as_str).collect::<Vec<&str>>(), old, new)?,
    })
}

/// Opens `source` as a checkout of LLVM. `flag` is the flag that requires one, for the error.
fn checkout(source: &Source, flag: &str) -> Result<Checkout> {
    let Source::Path(folder) = source else {
        let help = "a pinned tag has only NVPTX; write a folder called 21 as `./21`";
        let message = format!("`{flag}` needs two checkouts of LLVM, not a tag");
        return Err(Diagnostic::error(message).help(help));
    };
    Checkout::open(folder)
}

fn title(checkout: &Checkout) -> Result<String> {
    Ok(match llvm_version(&checkout.root)? {
        Some(tag) => tag.to_string(),
        None => checkout.root.display().to_string(),
    })
}
