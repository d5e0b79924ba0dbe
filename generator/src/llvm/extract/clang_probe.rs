//! Finds out which PTX version a clang executable selects for each CUDA toolkit version. No real
//! toolkit is needed: we point clang at a temporary directory that imitates a toolkit, and read the
//! `+ptxNN` feature from the output of `clang -###`.

use std::fs;
use std::io;
use std::path::Path;

use super::ClangRows;
use crate::runtime::{CudaVersion, PtxVersion};
use crate::support::diagnostic::Result;
use crate::support::program::Program;
use crate::support::temporary;
use crate::support::threads::in_parallel;

/// A made-up CUDA version that is older than every real toolkit.
const BEFORE_ALL: CudaVersion = CudaVersion::new(1, 0);
/// A made-up CUDA version that is newer than every real toolkit.
const AFTER_ALL: CudaVersion = CudaVersion::new(99, 0);

/// Runs `clang` with each of `toolkits` to reconstruct the table in clang's source that maps CUDA
/// versions to PTX versions. Like that table, the result has no rows for the oldest toolkits, which
/// get clang's default PTX version, and it ends at the first toolkit that gets clang's newest PTX
/// version.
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
    // No known toolkit made clang select its newest PTX version, so the table lacks its last row.
    // That is an error, because newer toolkits take the last row's PTX version and would get a
    // wrong one.
    let error =
        clang.error(format_args!("chooses PTX {newest} for a toolkit that cuda.toml lacks"));
    Err(error.help("add that toolkit first; `verify --ptxas PATH` prints the entry"))
}

pub fn choice(clang: &Program, cuda: CudaVersion) -> Result<PtxVersion> {
    let folder = temporary::Folder::new()?;
    lay_out_toolkit(folder.path(), cuda).map_err(temporary::unusable)?;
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

/// Creates a fake CUDA toolkit of version `cuda` in the directory `root`, with just the files that
/// clang needs to detect a toolkit. There are two libdevice files because toolkits before CUDA 9
/// had a separate libdevice for each GPU architecture.
fn lay_out_toolkit(root: &Path, cuda: CudaVersion) -> io::Result<()> {
    for folder in ["bin", "include", "lib64", "nvvm/libdevice"] {
        fs::create_dir_all(root.join(folder))?;
    }
    let number = u32::from(cuda.major) * 1000 + u32::from(cuda.minor) * 10;
    fs::write(root.join("include/cuda.h"), format!("#define CUDA_VERSION {number}\n"))?;
    fs::write(root.join("nvvm/libdevice/libdevice.10.bc"), "")?;
    fs::write(root.join("nvvm/libdevice/libdevice.compute_30.10.bc"), "")
}
