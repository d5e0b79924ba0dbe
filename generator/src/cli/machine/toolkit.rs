//! Parses the value of `--cuda`, which is either a CUDA toolkit version or the path of a ptxas or
//! nvcc to ask for its version.

use std::path::Path;
use std::str::FromStr;

use super::native::on_path;
use crate::runtime::{CudaVersion, ParseError, PtxVersion, Table};
use crate::support::diagnostic::{Diagnostic, Result};

#[derive(Clone)]
pub enum ToolkitName {
    Version(CudaVersion),
    /// The path of a `ptxas` or `nvcc` executable, which is run to find out its CUDA version.
    Program(String),
}

impl FromStr for ToolkitName {
    type Err = ParseError;

    fn from_str(text: &str) -> std::result::Result<ToolkitName, ParseError> {
        let name = Path::new(text.trim()).file_name().unwrap_or_default().to_string_lossy();
        let is_program =
            (name.starts_with("ptxas") || name.starts_with("nvcc")) && !name.contains(':');
        match text.parse() {
            Err(_) if is_program => Ok(ToolkitName::Program(text.trim().to_owned())),
            parsed => parsed.map(ToolkitName::Version),
        }
    }
}

impl ToolkitName {
    pub fn version(&self, table: &Table) -> Result<CudaVersion> {
        match self {
            ToolkitName::Program(path) => on_path(path).cuda_version(),
            ToolkitName::Version(version) => {
                refuse_ptx_version(table, *version)?;
                Ok(*version)
            }
        }
    }
}

/// Returns an error if the version given to `--cuda` is a known PTX version but not a known CUDA
/// release, such as 8.4. Users confuse the two because ptxas's errors name PTX versions, which look
/// like the versions of old CUDA toolkits.
fn refuse_ptx_version(table: &Table, typed: CudaVersion) -> Result<()> {
    if table.cuda(typed).is_none_or(|toolkit| toolkit.version == typed) {
        return Ok(());
    }
    let as_ptx = PtxVersion::from_parts(typed.major.into(), typed.minor.into());
    let Some(ptx) = as_ptx.and_then(|ptx| table.ptx(ptx)) else {
        return Ok(());
    };
    let error = Diagnostic::error(format!("{typed} is a PTX version, and no CUDA toolkit"));
    Err(match ptx.min_cuda {
        Some(cuda) => {
            error.help(format!("PTX {typed} came with CUDA {cuda}; or use `--ptx {typed}`"))
        }
        None => error.help(format!("use `--ptx {typed}`")),
    })
}
