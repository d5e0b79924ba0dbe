//! The PTX version that a clang chooses for each toolkit, found by showing it a stand-in for one.

use std::fs;
use std::io;
use std::path::Path;

use super::ClangRows;
use crate::runtime::{CudaVersion, PtxVersion};
use crate::support::diagnostic::{Context, Result};
use crate::support::program::Program;
use crate::support::threads::in_parallel;

const BEFORE_ALL: CudaVersion = CudaVersion::new(1, 0);
const AFTER_ALL: CudaVersion = CudaVersion::new(99, 0);

/// Measures the rows that clang's source would have: none for the first toolkits, which share its
/// default, and none after the last change.
pub fn rows(clang: &Program, toolkits: &[CudaVersion]) -> Result<ClangRows> {
    let older = choice(clang, BEFORE_ALL)?;
    let newest = choice(clang, AFTER_ALL)?;
    let choices = in_parallel(toolkits, |cuda| choice(clang, *cuda))?;
    let mut clang_rows = ClangRows { older: Some(older), ..ClangRows::default() };
    for (cuda, ptx) in toolkits.iter().zip(choices).skip_while(|(_, ptx)| *ptx == older) {
        clang_rows.rows.insert(*cuda, ptx);
        if ptx == newest {
            return Ok(clang_rows);
        }
    }
    // Without clang's last row, every toolkit that is added later would get a wrong version.
    let error =
        clang.error(format_args!("chooses PTX {newest} for a toolkit that cuda.toml lacks"));
    Err(error.help("add that toolkit first; `verify --ptxas PATH` prints the entry"))
}

pub fn choice(clang: &Program, cuda: CudaVersion) -> Result<PtxVersion> {
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    lay_out_toolkit(folder.path(), cuda).context("cannot write a temporary file")?;
    let cuda_path = format!("--cuda-path={}", folder.path().display());
    let arguments = [
        "-###",
        &cuda_path,
        "--cuda-device-only",
        "--no-cuda-version-check",
        "-S",
        "-x",
        "cuda",
        "-",
    ];
    let answer = clang.run(&arguments, "")?;
    let mut words = answer.text.split('"');
    let feature = words.find(|word| word.starts_with("+ptx"));
    feature.and_then(|feature| feature.parse().ok()).ok_or_else(|| {
        clang.error(format_args!("names no PTX version for CUDA {cuda}: {}", answer.complaint()))
    })
}

/// Writes into `root` as much of a toolkit as clang looks for. Before CUDA 9 there was a libdevice
/// for each GPU.
fn lay_out_toolkit(root: &Path, cuda: CudaVersion) -> io::Result<()> {
    for folder in ["bin", "include", "lib64", "nvvm/libdevice"] {
        fs::create_dir_all(root.join(folder))?;
    }
    let number = u32::from(cuda.major) * 1000 + u32::from(cuda.minor) * 10;
    fs::write(root.join("include/cuda.h"), format!("#define CUDA_VERSION {number}\n"))?;
    fs::write(root.join("nvvm/libdevice/libdevice.10.bc"), "")?;
    fs::write(root.join("nvvm/libdevice/libdevice.compute_30.10.bc"), "")
}
