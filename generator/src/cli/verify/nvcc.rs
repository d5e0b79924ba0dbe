//! Compares our predictions of what nvcc builds with a real nvcc. This covers `-arch=all`,
//! `-arch=all-major`, the nvcc flags that `query` prints, and the nvcc flags that `--code` accepts.

use std::path::PathBuf;

use itertools::Itertools;

use super::Findings;
use crate::model::Model;
use crate::runtime::{Arch, Code, CodeKind, CudaVersion, Query, Spelling, Suffix, Table, Tool};
use crate::support::diagnostic::{Context, Result};
use crate::support::program::Program;
use crate::support::temporary;
use crate::support::threads::in_parallel;

/// The number of a toolkit's newest architectures for which the different forms of nvcc's `-arch`
/// and `-gencode` flags are tested. Seven covers two GPUs of one family, each in its plain, `f` and
/// `a` variants, and one older architecture.
const SPELLED_ARCHS: usize = 7;

const REFUSED: &str = "refused";

/// A prediction to test against nvcc: a list of nvcc arguments, and the cubins and PTX that we
/// expect nvcc to build with them, or "refused" if we expect nvcc to reject them.
struct Claim {
    arguments: Vec<String>,
    holds: String,
}

impl Claim {
    fn new(arguments: impl IntoIterator<Item = impl ToString>, holds: impl ToString) -> Claim {
        let arguments = arguments.into_iter().map(|argument| argument.to_string()).collect();
        Claim { arguments, holds: holds.to_string() }
    }
}

pub fn nvcc(program: &Program, model: &Model) -> Result<Findings> {
    let table = &model.table;
    let cuda = program.cuda_version()?;
    let mut findings = Findings::new(format!("nvcc of CUDA {cuda}"));
    if table.cuda(cuda).is_none_or(|toolkit| toolkit.version != cuda) {
        let row = (format!("CUDA {cuda}"), "it is unknown".to_owned(), "it exists".to_owned());
        findings.compare("toolkit", [row]);
        findings.remarks.push("`verify --ptxas PATH` prints the entry for cuda.toml.".to_owned());
        return Ok(findings);
    }

    let folder = temporary::Folder::new()?;
    let nvcc = Nvcc { program, source: folder.write("empty.cu", b"")? };
    // First check that nvcc works at all. Without a host C++ compiler every nvcc command fails,
    // which would look as if nvcc rejected every architecture.
    program.ask(&["--dryrun", "-fatbin", &nvcc.source.to_string_lossy()])?;

    let whole_lists = ["-arch=all", "-arch=all-major"].map(|flag| as_we_read(flag, table, cuda));
    nvcc.compare(&mut findings, "all and all-major", &whole_lists)?;
    nvcc.compare(&mut findings, "flags for each arch", &printed_flags(table, cuda))?;
    nvcc.compare(&mut findings, "flags for a list", &[printed_list(table, cuda)?])?;
    nvcc.compare(&mut findings, "nvcc's spellings in --code", &spellings(table, cuda))?;
    Ok(findings)
}

/// Predicts what the nvcc of toolkit `cuda` builds for `flags`, by parsing them with the parser of
/// our `--code` option. The prediction is "refused" if we cannot parse the flags, or if our tables
/// say that the toolkit cannot build them.
fn as_we_read(flags: &str, table: &Table, cuda: CudaVersion) -> Claim {
    let arguments = flags.split(' ');
    match table.parse_code(flags, Some(cuda)) {
        Ok(list) if table.cannot_build(&list, cuda).next().is_none() => Claim::new(arguments, list),
        _ => Claim::new(arguments, REFUSED),
    }
}

/// Returns one prediction for each architecture. If `query` would print nvcc flags for the
/// architecture and the toolkit `cuda`, nvcc should build a cubin and PTX with those flags.
/// Otherwise nvcc should reject the flags.
fn printed_flags(table: &Table, cuda: CudaVersion) -> Vec<Claim> {
    let query = Query::default().cuda(cuda);
    let mut claims = Vec::new();
    for info in table.archs {
        let target = table.resolve(info.arch, &query);
        let Some(ptx) = target.ptx else { continue };
        let holds = match table.check_flags(Tool::Nvcc, &target, &query) {
            Ok(()) => format!("{} {}", Code::cubin(info.arch), Code::ptx(info.arch)),
            Err(_) => REFUSED.to_owned(),
        };
        claims.push(Claim::new(info.arch.arguments(Tool::Nvcc, ptx), holds));
    }
    claims
}

/// Returns the prediction for a single nvcc command that builds a cubin and PTX for every
/// architecture, except those that our tables say the toolkit `cuda` cannot build.
fn printed_list(table: &Table, cuda: CudaVersion) -> Result<Claim> {
    let everything = table.archs.iter().map(|info| info.arch.spelled(Spelling::Cmake)).join(";");
    let everything = table.parse_code(&everything, None).context("cannot list every arch")?;
    let list = table.buildable(&everything, cuda);
    Ok(Claim::new(list.nvcc_arguments(), list))
}

/// Returns predictions for the different forms of nvcc's flags, using the newest architectures of
/// the toolkit `cuda`. They cover `-arch=sm_X`, `-arch=compute_X`, and
/// `-gencode arch=compute_X,code=sm_Y` for each of those architectures Y on which code for X runs.
fn spellings(table: &Table, cuda: CudaVersion) -> Vec<Claim> {
    let in_toolkit = table.archs.iter().filter(|info| info.is_in(cuda)).map(|info| info.arch);
    let archs: Vec<Arch> = in_toolkit.tail(SPELLED_ARCHS).collect();
    let mut flags: Vec<String> = Vec::new();
    for &arch in &archs {
        let source = Code::ptx(arch);
        flags.push(format!("-arch={arch}"));
        flags.push(format!("-arch={source}"));
        // Skip the pairs in which the PTX of `arch` cannot run on the GPU `code`. Only ptxas
        // rejects such a pair, and `nvcc --dryrun` does not run ptxas.
        for code in archs.iter().filter(|code| table.runs_on(arch, **code)) {
            flags.push(format!("-gencode arch={source},code={code}"));
        }
        if arch.suffix == Suffix::F {
            flags.push(format!("-arch={} -gencode arch={source},code={arch}", arch.plain()));
        }
    }
    flags.iter().map(|flags| as_we_read(flags, table, cuda)).collect()
}

struct Nvcc<'p> {
    program: &'p Program,
    source: PathBuf,
}

impl Nvcc<'_> {
    fn compare(&self, findings: &mut Findings, what: &'static str, claims: &[Claim]) -> Result<()> {
        let rows = in_parallel(claims, |claim| {
            Ok((
                claim.arguments.join(" "),
                claim.holds.clone(),
                self.would_build(&claim.arguments)?,
            ))
        })?;
        findings.compare(what, rows);
        Ok(())
    }

    /// Returns the cubins and PTX that nvcc would build with `flags`, or "refused" if nvcc rejects
    /// the flags. They are read from the `fatbinary` command line that `nvcc --dryrun` prints, so
    /// nothing is compiled and no CUDA headers are needed.
    fn would_build(&self, flags: &[String]) -> Result<String> {
        let source = self.source.to_string_lossy();
        let mut arguments = vec!["--dryrun", "-fatbin", &source];
        arguments.extend(flags.iter().map(String::as_str));
        let answer = self.program.run(&arguments, "")?;
        if !answer.success && answer.text.contains("fatal") {
            return Ok(REFUSED.to_owned());
        }
        let images = answer.text.split("--image3=kind=").skip(1);
        let codes: Option<Vec<Code>> = images.map(parse_image).collect();
        match codes {
            Some(codes) if answer.success && !codes.is_empty() => {
                Ok(codes.iter().sorted().join(" "))
            }
            _ => {
                let flags = flags.join(" ");
                let what = format!("neither planned nor refused `{flags}`: {}", answer.complaint());
                Err(self.program.error(what))
            }
        }
    }
}

/// Parses the kind of code (cubin or PTX) and the architecture from the text after `--image3=kind=`
/// in a `fatbinary` command line. For example, `elf,sm=90a,file=...` is a cubin for sm_90a.
fn parse_image(image: &str) -> Option<Code> {
    let (kind, rest) = image.split_once(",sm=")?;
    let (arch, _) = rest.split_once(',')?;
    let kind = match kind {
        "elf" => CodeKind::Cubin,
        "ptx" => CodeKind::Ptx,
        _ => return None,
    };
    Some(Code { arch: arch.parse().ok()?, kind })
}
