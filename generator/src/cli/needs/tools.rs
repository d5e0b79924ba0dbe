//! Finds the ptxas and the llc or clang that `needs` runs: those that the flags name, or else those
//! that are installed.

use std::cmp::Reverse;
use std::env::{self, consts::EXE_SUFFIX};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use itertools::{Itertools, iproduct};

use crate::llvm::source::{Backend, Compiler};
use crate::runtime::llvm_major;
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::program::Program;

#[derive(Args)]
pub struct Tools {
    /// The ptxas to run; the newer it is, the more archs it knows [default: from PATH or CUDA_HOME]
    #[arg(long, value_name = "PATH")]
    ptxas: Option<PathBuf>,
    /// For IR, the llc to run [default: an llc or a clang from PATH]
    #[arg(long, value_name = "PATH")]
    llc: Option<PathBuf>,
    /// For IR, a clang to run instead of an llc
    #[arg(long, value_name = "PATH", conflicts_with = "llc")]
    clang: Option<PathBuf>,
    /// For IR, the major version that the llc or clang must have
    #[arg(long, value_name = "N", value_parser = llvm_major)]
    llvm: Option<u16>,
}

impl Tools {
    pub fn ptxas(&self, timeout: Duration) -> Result<Program> {
        let in_toolkit = env::var_os("CUDA_HOME").map(|home| PathBuf::from(home).join("bin"));
        let folders = search_path().into_iter().chain(in_toolkit);
        let mut installed = folders.map(|folder| folder.join(format!("ptxas{EXE_SUFFIX}")));
        let Some(path) = self.ptxas.clone().or_else(|| installed.find(|path| path.is_file()))
        else {
            return Err(Diagnostic::error("no ptxas was found in PATH or under CUDA_HOME").help(
                "name one with --ptxas; it is in the CUDA toolkit and in `pip install \
                 nvidia-cuda-nvcc`, and needs no GPU",
            ));
        };
        Ok(Program { path, timeout })
    }

    pub fn backend(&self, timeout: Duration) -> Result<Backend> {
        let Some(named) = Backend::of_flags(self.llc.clone(), self.clang.clone(), timeout) else {
            return self.installed_backend(timeout);
        };
        self.check(&named)?;
        Ok(named)
    }

    /// Returns an error unless `backend` has the NVPTX target, and the version that `--llvm` names.
    fn check(&self, backend: &Backend) -> Result<()> {
        let major = backend.version()?.major;
        if let Some(wanted) = self.llvm.filter(|wanted| *wanted != major) {
            return Err(backend.program.error(format!("is of LLVM {major}, and not of {wanted}")));
        }
        backend.help().map(drop)
    }

    /// The first llc or clang in `PATH` that passes `check`. The error says why each one failed.
    fn installed_backend(&self, timeout: Duration) -> Result<Backend> {
        let version = self.llvm.map(|major| format!(" of LLVM {major}")).unwrap_or_default();
        let mut message = format!("no llc or clang{version} for NVPTX was found in PATH");
        for (compiler, path) in installed_compilers() {
            let backend = Backend { compiler, program: Program { path, timeout } };
            match self.check(&backend) {
                Ok(()) => return Ok(backend),
                Err(error) => message += &format!("\n  {}", error.message),
            }
        }
        Err(Diagnostic::error(message).help(
            "name one with --llc or --clang; `apt install llvm`, `conda install llvm-tools` and \
             `rustup component add llvm-tools` each install an llc",
        ))
    }
}

fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}

/// Every llc and clang in `PATH`, in the order of preference: `llc`, then `clang`, and then those
/// with a version in their name, such as `llc-21`, newest first.
fn installed_compilers() -> Vec<(Compiler, PathBuf)> {
    let files = search_path().into_iter().filter_map(|folder| folder.read_dir().ok()).flatten();
    let files = files.filter_map(|entry| Some(entry.ok()?.path())).collect_vec();
    let found =
        iproduct!([Compiler::Llc, Compiler::Clang], &files).filter_map(|(compiler, path)| {
            let name = path.file_name()?.to_str()?.strip_suffix(EXE_SUFFIX)?;
            let rank: u16 = match name.strip_prefix(compiler.name())? {
                "" => u16::MAX,
                suffix => suffix.strip_prefix('-')?.parse().ok()?,
            };
            Some((Reverse(rank), compiler, path.clone()))
        });
    let ranked = found.sorted_by_key(|(rank, ..)| *rank);
    ranked.map(|(_, compiler, path)| (compiler, path)).collect()
}
