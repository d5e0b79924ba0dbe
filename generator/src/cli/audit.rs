//! The `audit` command, which checks that the target features and CPUs that rustc passes to LLVM
//! exist there. It also maintains the files of accepted findings and default features that let it
//! run as a check in CI.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{ArgGroup, Args};
use itertools::Itertools;

use super::specs::SpecFlags;
use super::{Timeout, Verdict};
use crate::cli::project::{Project, noting};
use crate::llvm::source::{Backend, Checkout, Compiler};
use crate::outputs::json;
use crate::rustc::audit::{
    self, Accepted, Coverage, DefaultsFile, Finding, LlvmSource, Llvms, Rustc,
};
use crate::rustc::pages;
use crate::support::diagnostic::{Diagnostic, Result, Text};
use crate::support::input::{read_text, read_text_to_rewrite};
use crate::support::output;
use crate::support::program::Program;
use crate::support::terminal;

/// Check the features, CPUs, data layouts and intrinsics that rustc gives LLVM, and report as Markdown for a pull request
#[derive(Args)]
#[command(group = ArgGroup::new("blessed").multiple(true))]
#[command(
    after_help = "It exits with 1 if LLVM lacks something that rustc relies on, if a default changed, or if
something could not be read. Only --fix and --bless change a file.

Examples:
  nvptx-featgen audit ~/rust --llvm ~/llvm-22 --llc llc-21 --fix
  nvptx-featgen audit ~/rust --rustc rustc --accept known.toml --defaults defaults.txt --deny"
)]
pub struct Audit {
    /// A checkout of rust
    #[arg(value_name = "RUST_CHECKOUT")]
    rust: PathBuf,
    /// A checkout of llvm-project; repeat it for several [default: RUST_CHECKOUT/src/llvm-project]
    #[arg(long, value_name = "CHECKOUT")]
    llvm: Vec<PathBuf>,
    /// An llc, for data layouts and outdated intrinsics; it joins the checkout of its major version, or else is an LLVM of its own; repeatable
    #[arg(long, value_name = "PATH")]
    llc: Vec<PathBuf>,
    #[command(flatten)]
    specs: SpecFlags,
    /// Known findings, which are left out and fail nothing
    #[arg(long, value_name = "FILE.toml", group = "blessed")]
    accept: Option<PathBuf>,
    /// Each target's default features, as they were reviewed; a difference is a finding
    #[arg(long, value_name = "FILE", group = "blessed", requires = "specs")]
    defaults: Option<PathBuf>,
    /// Write the files of --accept and --defaults as things stand; reasons and comments are kept
    #[arg(long, requires = "blessed")]
    bless: bool,
    /// Exit with 1 for every finding that is not accepted
    #[arg(long)]
    deny: bool,
    /// Write the arms of `to_llvm_features` that need no guess
    #[arg(long)]
    fix: bool,
    /// Print JSON instead of Markdown
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    timeout: Timeout,
}

impl Audit {
    pub fn run(self, project: &Project) -> Result<Verdict> {
        let sources = self.sources()?;
        let specs = self.specs.read(&self.rust, self.timeout.duration())?;
        let known = self.accept.as_ref().map(|path| self.stored(path)).transpose()?;
        let mut accepted = Accepted::parse(known.unwrap_or_else(|| Text::new("", "")))?;
        let mut rustc = Rustc::read(&self.rust, &specs)?;
        let llvms = rustc.read_llvms(sources, || project.pinned_nvptx())?;
        let mut audit = rustc.audit(&llvms);

        // All files are written together at the end, so that a run that is refused changes none.
        let mut to_write: Vec<(PathBuf, String)> = Vec::new();
        if self.fix {
            audit.findings.retain(|finding| !accepted.has(finding));
            let change = noting(|notes| rustc.fix(&audit.findings, notes))?;
            if let Some(change) = &change {
                rustc = rustc.after_fix(change)?;
                to_write.push((change.path.clone(), change.new.clone()));
            }
            audit = rustc.audit(&llvms);
            audit.fixed = change.map(|change| change.summary).unwrap_or_default();
        }
        if let Some(path) = &self.defaults {
            let content = self.check_defaults(path, &rustc, &llvms, &mut audit)?;
            to_write.extend(content.map(|content| (path.clone(), content)));
        }
        let coverage = Coverage::new(&rustc, &llvms, &audit.findings);
        if self.bless
            && let Some(path) = &self.accept
        {
            let content = accepted.blessed(&coverage)?;
            accepted = Accepted::parse(Text::new(path.display().to_string(), content.as_str()))?;
            to_write.push((path.clone(), content));
        }
        write_together(&to_write)?;
        accepted.notes(&coverage).iter().for_each(terminal::report);
        audit.accepted = audit.findings.extract_if(.., |finding| accepted.has(finding)).count();

        let fails = |finding: &&Finding| self.deny || finding.kind.fails_the_audit();
        let failing = audit.findings.iter().filter(fails).collect_vec();
        let report = if self.json {
            json::pretty(&audit)
        } else {
            pages::audit::markdown(&audit) + &pages::audit::next_step(&failing, self.fix)
        };
        terminal::print(report)?;
        Ok(if failing.is_empty() { Verdict::Fine } else { Verdict::No })
    }

    /// Returns the LLVM checkouts and llc programs to audit against, as chosen by `--llvm` and
    /// `--llc`.
    fn sources(&self) -> Result<Vec<LlvmSource>> {
        let mut sources: Vec<LlvmSource> = Vec::new();
        for folder in self.llvm.iter().unique() {
            sources.push(LlvmSource::Checkout(Checkout::open(folder)?));
        }
        // Without `--llvm`, use the LLVM submodule of the rust checkout. The submodule may be
        // missing only if `--llc` names another LLVM.
        if sources.is_empty() {
            let help = "run `git submodule update --init src/llvm-project` in the checkout of rust, \
                        or name an LLVM with `--llvm` or `--llc`";
            match Checkout::open(&self.rust.join("src/llvm-project")) {
                Ok(submodule) => sources.push(LlvmSource::Checkout(submodule)),
                Err(error) if self.llc.is_empty() => return Err(error.help(help)),
                Err(_) => {}
            }
        }
        for path in self.llc.iter().unique() {
            let program = Program { path: path.clone(), timeout: self.timeout.duration() };
            sources.push(LlvmSource::Llc(Backend { compiler: Compiler::Llc, program }));
        }
        Ok(sources)
    }

    /// Compares the features that each Rust target enables by default with those recorded in the
    /// file at `path`, and adds a finding to `audit` for each difference. With `--bless`, it
    /// returns the file's new text instead.
    fn check_defaults(
        &self,
        path: &Path,
        rustc: &Rustc<'_>,
        llvms: &Llvms,
        audit: &mut audit::Audit,
    ) -> Result<Option<String>> {
        let checkouts = llvms.audited.iter().filter(|llvm| llvm.knows_implications());
        let Some(llvm) = checkouts.max_by_key(|llvm| llvm.tag) else {
            let error = Diagnostic::error("`--defaults` needs a checkout of LLVM");
            return Err(error.help("an llc does not tell what a CPU turns on; add `--llvm`"));
        };
        let now = DefaultsFile::of(rustc, llvm)?;
        let text = self.stored(path)?;
        let stored = DefaultsFile::parse(&text)?;
        let has_all_targets = self.specs.lists_all_targets();
        audit.not_compared = now.not_compared();
        if !has_all_targets {
            audit.not_compared.extend(stored.without_spec(&now));
        }
        if self.bless {
            return now.blessed(&text, has_all_targets, rustc, llvm).map(Some);
        }
        audit.findings.extend(stored.findings(&now, has_all_targets, llvm));
        Ok(None)
    }

    /// Reads the file of `--accept` or `--defaults`. A missing file is an error, except with
    /// `--bless`, which creates the file and so treats it as empty.
    fn stored(&self, path: &Path) -> Result<Arc<Text>> {
        if self.bless {
            return Ok(read_text_to_rewrite(path)?.unwrap_or_else(|| Text::new("", "")));
        }
        read_text(path)?.ok_or_else(|| {
            Diagnostic::error(format!("there is no {}", path.display())).help("`--bless` writes it")
        })
    }
}

/// Writes the files of `--fix` and `--bless`, each given as a path and its new text. If one of them
/// cannot be written, none changes.
fn write_together(files: &[(PathBuf, String)]) -> Result<()> {
    if !files.iter().map(|(path, _)| path).all_unique() {
        return Err(Diagnostic::error("`--accept` and `--defaults` need a file each"));
    }
    output::sweep(files.iter().map(|(path, _)| path));
    let files = files.iter().map(|(path, content)| (path.clone(), content.as_bytes()));
    output::write_all(&files.collect_vec())
}
