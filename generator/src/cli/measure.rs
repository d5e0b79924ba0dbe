//! The `measure` command. It runs ptxas and LLVM to find the archs and PTX versions that have each
//! NVVM intrinsic and each instruction of `instructions.toml`, and stores the results in
//! `vendor-td/`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};

use super::{Timeout, Verdict};
use crate::cli::project::Project;
use crate::llvm::extract::Release;
use crate::llvm::source::{Backend, MEASURED_FILE, Tag};
use crate::measure::instructions::{Bench, InstructionEntry, Record, parse_entries};
use crate::measure::intrinsics::{self, Catalogue, IntrinsicBench, Measurement};
use crate::measure::ptxas::Ptxas;
use crate::model::Model;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::input::read_text;
use crate::support::output;
use crate::support::program::Program;
use crate::support::terminal::{Progress, our_command, print, report};

/// Measure the intrinsics of one pinned LLVM and, with the newest, the lines of vendor-td/instructions.toml
#[derive(Args)]
#[command(group = ArgGroup::new("llvm").required(true))]
#[command(after_help = "What was measured with the same tools and archs is not measured again.

Example:
  nvptx-featgen measure --ptxas /usr/local/cuda/bin/ptxas --clang clang-23")]
pub struct Measure {
    /// The newest ptxas that you have; it needs no GPU
    #[arg(long, value_name = "PATH")]
    ptxas: PathBuf,
    /// An llc of a pinned LLVM
    #[arg(long, value_name = "PATH", group = "llvm")]
    llc: Option<PathBuf>,
    /// A clang of a pinned LLVM, instead of an llc
    #[arg(long, value_name = "PATH", group = "llvm")]
    clang: Option<PathBuf>,
    /// That LLVM's shared library, which lists the intrinsics [default: the one installed with it]
    #[arg(long, value_name = "PATH")]
    libllvm: Option<PathBuf>,
    #[command(flatten)]
    timeout: Timeout,
}

/// The project, and the ptxas and the llc or clang that this run of `measure` uses.
struct Tools<'t> {
    project: &'t Project,
    model: &'t Model,
    ptxas: Ptxas<'t>,
    backend: Backend,
}

impl Measure {
    pub fn run(self, project: &Project) -> Result<Verdict> {
        let entries = parse_entries(&project.store.instructions()?)?;
        let model = project.model_without_instructions(&[])?;
        let newest = model.releases.last().ok_or_else(|| Diagnostic::error("no LLVM is pinned"))?;
        let timeout = self.timeout.duration();
        let backend = Backend::of_flags(self.llc, self.clang, timeout)
            .ok_or_else(|| Diagnostic::error("name an llc or a clang"))?;
        let llvm = backend.version()?;
        let of_major = |release: &&Release| release.tag.is_some_and(|tag| tag.major == llvm.major);
        let pinned = model.releases.iter().rfind(of_major);
        let Some((release, tag)) = pinned.and_then(|release| Some((release, release.tag?))) else {
            let what = format!("is {llvm}, and the newest pinned LLVM is {}", newest.name);
            return Err(backend
                .program
                .error(what)
                .help("name an llc or a clang of a pinned LLVM"));
        };
        let is_newest = newest.tag == release.tag;
        let library =
            self.libllvm.or_else(|| intrinsics::library_beside(&backend.program.path, tag.major));
        if library.is_none() {
            let message =
                format!("the intrinsics of {tag} cannot be measured: no libLLVM was found");
            let help = "name one with `--libllvm`; LLVM_BUILD_LLVM_DYLIB=ON builds it";
            if !is_newest {
                return Err(Diagnostic::error(message).help(help));
            }
            report(&Diagnostic::note(message).help(help));
        }

        let program = Program { path: self.ptxas, timeout };
        let ptxas = Ptxas::examine(&program, &model.table)?;
        let tools = Tools { project, model: &model, ptxas, backend };
        if let Some(library) = library {
            tools.measure_intrinsics(&library, release, tag)?;
        }
        // The instructions come second, because their answers for LLVM are those of the intrinsics.
        if is_newest {
            tools.measure_instructions(&entries, release, tag)?;
        }
        print(format_args!("now run `{}`\n", our_command("regen")))?;
        Ok(Verdict::Fine)
    }
}

impl Tools<'_> {
    /// Measures `entries`, and writes `instructions.measured.toml`. `release` is the pinned LLVM
    /// with the same major version as the llc or clang, and `tag` is its tag.
    fn measure_instructions(
        &self,
        entries: &[InstructionEntry],
        release: &Release,
        tag: Tag,
    ) -> Result<()> {
        let files = BTreeMap::from([(tag.major, self.project.store.intrinsics(tag)?)]);
        let intrinsics = Catalogue { files };
        let bench = Bench::new(&self.ptxas, &self.backend, release, &self.model.table)?;
        // If the stored file is missing or cannot be parsed, every entry is measured again.
        let path = self.project.store.root.join(MEASURED_FILE);
        let old = read_text(&path)?.and_then(|text| Record::parse(&text).ok());
        let progress = Progress::new("measuring".to_owned());
        let mut count = 0;
        let record = bench.measure(entries, &intrinsics, old, |index, entry| {
            progress.show(format_args!("{} of {}: {}", index + 1, entries.len(), entry.name));
            count += 1;
        })?;
        drop(progress);

        let all = entries.len();
        let archs = record.tools.archs.len();
        let summary = format!("measured {count} of {all} instructions on {archs} archs");
        store(path, &record.to_string(), &summary)
    }

    /// Measures the intrinsics of the libLLVM `library`, and writes `vendor-td/intrinsics/TAG.txt`
    /// for the pinned `release`. A file that was made with the same tools is kept.
    fn measure_intrinsics(&self, library: &Path, release: &Release, tag: Tag) -> Result<()> {
        let timeout = self.backend.program.timeout;
        let bench = IntrinsicBench::new(library, timeout, &self.ptxas, release, &self.model.table)?;
        let path = self.project.store.intrinsics_path(tag);
        let old = read_text(&path)?.and_then(|text| Measurement::parse(&text, |_| true).ok());
        if old.is_some_and(|old| old.has_tools_of(&bench.blank())) {
            return print(format_args!(
                "kept {}: the same tools already measured it\n",
                path.display()
            ));
        }
        report(&Diagnostic::note(format!(
            "measuring the intrinsics of {tag}, which takes minutes"
        )));
        let measurement = bench.measure(&Progress::new("intrinsics,".to_owned()))?;

        let answers = measurement.listed();
        let known = answers.iter().filter(|answer| answer.gates().is_some()).count();
        let all = answers.len();
        let archs = measurement.tried.len();
        let summary = format!("{known} of {all} intrinsics have an answer, on {archs} archs");
        store(path, &measurement.to_string(), &summary)
    }
}

/// Replaces the file at `path` with `text`, and tells the user so with a one-line `summary`.
fn store(path: PathBuf, text: &str, summary: &str) -> Result<()> {
    output::sweep([&path]);
    output::write_all(&[(path.clone(), text.as_bytes())])?;
    print(format_args!("wrote {}: {summary}\n", path.display()))
}
