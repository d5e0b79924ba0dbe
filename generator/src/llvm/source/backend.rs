//! Runs an llc or clang executable to query LLVM's NVPTX back end: its version, its CPUs and
//! features, and the PTX that it emits for a module.

use std::path::{Path, PathBuf};
use std::time::Duration;

use itertools::Itertools;

use super::Tag;
use crate::runtime::{Arch, Feature, FeatureFlag, PtxVersion};
use crate::support::diagnostic::Result;
use crate::support::program::Answer;
use crate::support::program::Program;

pub const TRIPLE: &str = "nvptx64-nvidia-cuda";

/// The kind of executable through which LLVM's NVPTX back end is run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Compiler {
    Llc,
    Clang,
}

impl Compiler {
    pub fn name(self) -> &'static str {
        match self {
            Compiler::Llc => "llc",
            Compiler::Clang => "clang",
        }
    }
}

pub struct Backend {
    pub compiler: Compiler,
    pub program: Program,
}

/// A module to compile to a file of PTX, and the target to compile it for.
pub struct Job<'j> {
    /// LLVM IR, as text or bitcode.
    pub ir: &'j [u8],
    pub triple: &'j str,
    pub arch: Arch,
    pub version: PtxVersion,
    pub output: &'j Path,
}

/// The CPUs and target features that an LLVM back end prints for `-mcpu=help` or `-mattr=help`.
pub struct Help {
    pub cpus: Vec<HelpRow>,
    pub features: Vec<HelpRow>,
}

pub struct HelpRow {
    pub name: String,
    pub description: String,
}

/// The values of the `.target` and `.version` directives in the PTX that LLVM emitted for a module,
/// such as `sm_90` and 7.8.
#[derive(Clone, Debug, PartialEq)]
pub struct Emitted {
    pub target: String,
    pub version: PtxVersion,
}

/// The result of compiling a module to PTX. If LLVM rejected the module or the flags, the `Err`
/// holds LLVM's error message.
pub type Compiled = std::result::Result<Emitted, String>;

impl Backend {
    /// Creates the back end for the executable that the user gave with `--llc` or `--clang`.
    /// Returns `None` if neither flag was given.
    pub fn of_flags(
        llc: Option<PathBuf>,
        clang: Option<PathBuf>,
        timeout: Duration,
    ) -> Option<Backend> {
        let (compiler, path) = match (llc, clang) {
            (Some(path), _) => (Compiler::Llc, path),
            (None, path) => (Compiler::Clang, path?),
        };
        Some(Backend { compiler, program: Program { path, timeout } })
    }

    pub fn version(&self) -> Result<Tag> {
        let marker = match self.compiler {
            Compiler::Llc => "LLVM version ",
            Compiler::Clang => "clang version ",
        };
        let banner = self.program.ask(&["--version"])?;
        let (_, rest) = banner.split_once(marker).unwrap_or_default();
        let number: String = rest.chars().take_while(|c| c.is_ascii_digit() || *c == '.').collect();
        Tag::of_reported_version(&number).ok_or_else(|| {
            let marker = marker.trim_end();
            self.program
                .error(format_args!("is of an unknown version: `--version` names no {marker}"))
        })
    }

    /// Runs llc to list the CPUs and features of the target `march`, such as `x86-64`, which need
    /// not be NVPTX. Returns `None` if this llc was built without that target.
    pub fn help_for(&self, march: &str) -> Result<Option<Help>> {
        let banner = self.program.ask(&["--version"])?;
        if !banner.lines().any(|line| line.split_whitespace().next() == Some(march)) {
            return Ok(None);
        }
        let text = self.program.ask(&[&format!("-march={march}"), "-mattr=help"])?;
        let cpus = help_section(&text, "Available CPUs");
        if cpus.is_empty() {
            return Err(self.program.error(format_args!("lists no CPUs for {march}")));
        }
        Ok(Some(Help { cpus, features: help_section(&text, "Available features") }))
    }

    pub fn help(&self) -> Result<Help> {
        // clang rejects the CPU name `help` before the back end sees it, but passes feature names
        // on unchecked. So with clang, we request the help text through the feature `+help`.
        let arguments = match self.compiler {
            Compiler::Llc => self.arguments(TRIPLE, Some("help"), &[]),
            Compiler::Clang => self.arguments(TRIPLE, None, &["+help".to_owned()]),
        };
        let text = self.program.ask(&arguments.iter().map(String::as_str).collect_vec())?;
        let cpus = help_section(&text, "Available CPUs");
        let features = help_section(&text, "Available features");
        if cpus.is_empty() || features.is_empty() {
            return Err(self.program.error("lists no CPUs or no features for NVPTX"));
        }
        Ok(Help { cpus, features })
    }

    /// Compiles the LLVM IR module `ir`, which may be empty, for `cpu`, and returns the `.target`
    /// and `.version` directives of the resulting PTX. The outer error means that the tool could
    /// not be run, and the inner error means that the tool rejected the input.
    pub fn compile(&self, cpu: &str, flags: &[FeatureFlag], ir: &str) -> Result<Compiled> {
        let answer = self.run(cpu, flags, ir)?;
        let emitted = emitted(&answer.text).filter(|_| answer.success);
        Ok(emitted.ok_or_else(|| answer.complaint().to_owned()))
    }

    /// Compiles the LLVM IR module `ir` to PTX for `cpu`, and returns everything that the tool
    /// printed and whether it succeeded.
    pub fn run(&self, cpu: &str, flags: &[FeatureFlag], ir: &str) -> Result<Answer> {
        let features: Vec<String> = flags.iter().map(ToString::to_string).collect();
        self.judge(&self.arguments(TRIPLE, Some(cpu), &features), ir.as_bytes())
    }

    /// Compiles the module of `job` as llc does by default, and returns the tool's messages and
    /// whether it succeeded. The PTX goes to a file, so that no warning is mixed into it.
    pub fn compile_to_file(&self, job: &Job<'_>) -> Result<Answer> {
        let features = [format!("+{}", Feature::Ptx(job.version))];
        let mut arguments = self.arguments(job.triple, Some(&job.arch.to_string()), &features);
        if self.compiler == Compiler::Clang {
            // Like llc, clang then optimizes while it generates code, but does not optimize the IR.
            arguments.extend(["-O2", "-disable-llvm-passes"].map(String::from));
        }
        arguments.extend(["-o".to_owned(), job.output.to_string_lossy().into_owned()]);
        self.judge(&arguments, job.ir)
    }

    /// Runs the tool on the module `ir`. An answer that is not a success is LLVM's refusal of the
    /// module: a diagnostic, or a crash that the module causes. Any other failure is an `Err`.
    fn judge(&self, arguments: &[String], ir: &[u8]) -> Result<Answer> {
        let arguments = arguments.iter().map(String::as_str).collect_vec();
        let run = |ir: &[u8]| self.program.run(&arguments, ir);
        let mut answer = run(ir)?;
        if answer.has_crashed() {
            answer = run(ir)?;
        }
        // The module causes a crash if that happens again, but does not with an empty module.
        let crashes_on_module = answer.has_crashed() && run(b"")?.success;
        if answer.success || answer.has_diagnostic() || crashes_on_module {
            return Ok(answer);
        }
        let arguments = arguments.join(" ");
        let said = answer.complaint();
        Err(self.program.error(format!("neither compiled nor refused on `{arguments}`: {said}")))
    }

    /// Builds the command-line arguments that make llc or clang read LLVM IR from stdin and write
    /// PTX to stdout, for the given triple, CPU and target features.
    fn arguments(&self, triple: &str, cpu: Option<&str>, features: &[String]) -> Vec<String> {
        let mut arguments: Vec<String> = Vec::new();
        match self.compiler {
            Compiler::Llc => {
                arguments.push(format!("-mtriple={triple}"));
                arguments.extend(cpu.map(|cpu| format!("-mcpu={cpu}")));
                arguments.extend(features.iter().map(|feature| format!("-mattr={feature}")));
            }
            Compiler::Clang => {
                let start = ["-cc1", "-triple", triple, "-w", "-S", "-x", "ir", "-o", "-", "-"];
                arguments.extend(start.map(String::from));
                if let Some(cpu) = cpu {
                    arguments.extend(["-target-cpu", cpu].map(String::from));
                }
                for feature in features {
                    arguments.extend(["-target-feature", feature].map(String::from));
                }
            }
        }
        arguments
    }
}

/// Parses one section of `text`, which is the output of `-mattr=help`. The section starts at the
/// heading `title`, such as "Available CPUs", and each of its rows has the form
/// `NAME - DESCRIPTION.`
fn help_section(text: &str, title: &str) -> Vec<HelpRow> {
    let below = text.lines().skip_while(|line| !line.starts_with(title)).skip(1);
    let lines = below.take_while(|line| line.is_empty() || line.starts_with(' '));
    let rows = lines.filter_map(|line| line.split_once(" - ")).map(|(name, rest)| {
        let sentence = rest.trim();
        let description = sentence.strip_suffix('.').unwrap_or(sentence);
        HelpRow { name: name.trim().to_owned(), description: description.to_owned() }
    });
    rows.collect()
}

fn emitted(ptx: &str) -> Option<Emitted> {
    let directive = |name: &str| {
        let operands = ptx.lines().find_map(|line| line.strip_prefix(name))?;
        operands.split([',', ' ']).next()
    };
    let target = directive(".target ")?.to_owned();
    let version = directive(".version ")?.parse().ok()?;
    Some(Emitted { target, version })
}
