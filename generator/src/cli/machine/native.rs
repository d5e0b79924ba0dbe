//! Implements `--native`, which runs the local `nvidia-smi` and `nvcc` to detect the GPUs, driver
//! and CUDA toolkit. Values that the user gave with `--gpu`, `--driver` or `--cuda` are kept.

use std::time::Duration;

use itertools::Itertools;

use super::Toolkit;
use crate::advice::answer::{Kind, Machine, Remark};
use crate::cli::project::DEFAULT_TIMEOUT;
use crate::runtime::{Arch, Driver, Limit, Spelling};
use crate::support::diagnostic::{Diagnostic, Result, list};
use crate::support::program::Program;
use crate::support::terminal;

pub fn complete(
    machine: &mut Machine,
    toolkit: Option<&Toolkit>,
    warnings: &mut Vec<Remark>,
) -> Result<()> {
    let mut found: Vec<String> = Vec::new();
    let smi = on_path("nvidia-smi");
    if machine.gpus.is_empty() {
        machine.gpus = gpus(&smi).map_err(|error| error.help("name the GPU with --gpu"))?;
        let names = list(machine.gpus.iter().map(|gpu| gpu.spelled(Spelling::Capability)));
        if machine.gpus.len() > 1 {
            let message = format!("this machine has the GPUs {names}; the answer is for all");
            warnings.push(Remark::new(Kind::SeveralGpus, message));
        }
        found.push(format!("GPU {names}"));
    }
    if machine.driver.is_none() {
        let driver = driver(&smi).map_err(|error| error.help("name the driver with --driver"))?;
        machine.driver = Some(driver);
        found.push(Limit::Driver(driver).to_string());
    }
    if toolkit.is_some() && machine.cuda.is_none() {
        // A missing nvcc is only a warning, because a machine that runs CUDA programs need not have
        // a CUDA toolkit installed.
        match on_path("nvcc").cuda_version() {
            Ok(cuda) => {
                machine.cuda = Some(cuda);
                found.push(format!("the nvcc of CUDA {cuda}"));
            }
            Err(error) => {
                let message = format!("no toolkit is checked, as {error}");
                warnings.push(Remark::new(Kind::NoNvcc, message));
            }
        }
    }
    if !found.is_empty() {
        terminal::report(&Diagnostic::note(format!("this machine has {}", list(found))));
    }
    Ok(())
}

pub fn on_path(name: &str) -> Program {
    Program { path: name.into(), timeout: Duration::from_secs(DEFAULT_TIMEOUT) }
}

/// Runs nvidia-smi and returns its output. Exit code 14 is treated as success, because it only
/// warns that a GPU's infoROM is corrupted.
fn ask(smi: &Program, arguments: &[&str]) -> Result<String> {
    smi.ask_allowing(&[0, 14], arguments)
}

/// Asks nvidia-smi for the compute capabilities of the local GPUs, and returns them sorted oldest
/// first and without duplicates.
fn gpus(smi: &Program) -> Result<Vec<Arch>> {
    let output = ask(smi, &["--query-gpu=compute_cap", "--format=csv,noheader"])?;
    let mut gpus: Vec<Arch> = Vec::new();
    for line in output
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with("WARNING"))
    {
        let unreadable = |_| smi.error(format_args!("printed `{line}` for a compute capability"));
        gpus.push(line.parse().map_err(unreadable)?);
    }
    if gpus.is_empty() {
        return Err(smi.error("lists no GPU"));
    }
    Ok(gpus.into_iter().sorted().dedup().collect())
}

fn driver(smi: &Program) -> Result<Driver> {
    let output = ask(smi, &[])?;
    output.parse().map_err(|_| smi.error("printed neither a driver version nor a CUDA version"))
}
