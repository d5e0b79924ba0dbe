//! Asks a ptxas what it assembles.

use std::collections::BTreeSet;

use crate::diagnostic::{Context, Result};
use crate::runtime::{Arch, CudaVersion, PtxVersion, Table};
use crate::source::Program;
use crate::threads::in_parallel;

/// The oldest version with `.address_size`, which the empty kernel needs.
const OLDEST_PTX: u16 = 23;

/// How far past our newest PTX version a ptxas is tried: three major versions.
const HEADROOM: u16 = 30;

pub struct Ptxas<'p> {
    program: &'p Program,
    pub cuda: CudaVersion,
    pub newest_ptx: PtxVersion,
    /// What it takes as `--gpu-name`.
    pub gpus: BTreeSet<Arch>,
}

impl<'p> Ptxas<'p> {
    /// A ptxas knows GPUs that its `--help` does not list, so those of `table` are tried too.
    pub fn examine(program: &'p Program, table: &Table) -> Result<Ptxas<'p>> {
        let cuda = cuda_version(program)?;
        let mut names = listed_gpus(program)?;
        let newest_ptx = newest_ptx(program, &names, table)?;
        names.extend(table.archs.iter().map(|info| info.arch));
        let gpus = in_parallel(&Vec::from_iter(names), |&gpu| {
            let accepted = accepts_empty(program, newest_ptx, gpu, gpu)?;
            Ok(accepted.then_some(gpu))
        })?;
        Ok(Ptxas { program, cuda, newest_ptx, gpus: gpus.into_iter().flatten().collect() })
    }

    /// Whether it assembles an empty kernel.
    pub fn accepts(&self, version: PtxVersion, target: Arch, gpu: Arch) -> Result<bool> {
        accepts_empty(self.program, version, target, gpu)
    }

    /// The oldest version at which it assembles an empty kernel for one of its GPUs.
    pub fn oldest_ptx(&self, gpu: Arch) -> Result<PtxVersion> {
        let older = OLDEST_PTX..self.newest_ptx.number();
        Ok(first_accepted(self.program, gpu, older)?.unwrap_or(self.newest_ptx))
    }

    /// The `--gpu-name` for a plain `gpu`. An `a` or `f` target needs its suffix there too.
    pub fn gpu_name(&self, target: Arch, gpu: Arch) -> Arch {
        let suffixed = Arch::new(gpu.number, target.suffix);
        if self.gpus.contains(&suffixed) { suffixed } else { gpu }
    }
}

fn cuda_version(program: &Program) -> Result<CudaVersion> {
    let banner = program.ask(&["--version"])?;
    let unknown = || program.error("is of an unknown version: `--version` names no CUDA release");
    let (_, rest) = banner.split_once("release ").ok_or_else(unknown)?;
    let number = rest.split([',', '\n']).next().unwrap_or(rest);
    number.parse().map_err(|_| unknown())
}

fn listed_gpus(program: &Program) -> Result<BTreeSet<Arch>> {
    let help = program.ask(&["--help"])?;
    let names = help.split('\'').filter(|word| word.starts_with("sm_"));
    Ok(names.filter_map(|name| name.parse().ok()).collect())
}

fn newest_ptx(program: &Program, listed: &BTreeSet<Arch>, table: &Table) -> Result<PtxVersion> {
    let useless = || program.error("lists no GPU for which it assembles an empty kernel");
    let gpu = *listed.first().ok_or_else(useless)?;
    let ours = table.ptx.last().map_or(100, |newest| newest.version.number());
    let newest_first = (OLDEST_PTX..=ours.saturating_add(HEADROOM)).rev();
    first_accepted(program, gpu, newest_first)?.ok_or_else(useless)
}

/// The first of the versions `numbers` at which it assembles an empty kernel for `gpu`.
fn first_accepted(
    program: &Program,
    gpu: Arch,
    numbers: impl Iterator<Item = u16>,
) -> Result<Option<PtxVersion>> {
    for version in numbers.map(PtxVersion::new) {
        if accepts_empty(program, version, gpu, gpu)? {
            return Ok(Some(version));
        }
    }
    Ok(None)
}

fn accepts_empty(program: &Program, version: PtxVersion, target: Arch, gpu: Arch) -> Result<bool> {
    let kernel = format!(
        ".version {version}\n.target {target}\n.address_size 64\n.visible .entry k() {{ ret; }}\n"
    );
    let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
    let source = folder.path().join("k.ptx");
    let cubin = folder.path().join("k.cubin");
    std::fs::write(&source, kernel).context("cannot write a temporary file")?;
    let answer = program.run(
        &[
            "--gpu-name",
            &gpu.to_string(),
            &source.to_string_lossy(),
            "-o",
            &cubin.to_string_lossy(),
        ],
        "",
    )?;
    let assembled = answer.success && cubin.exists();
    // Some releases crash after their diagnostic, which is still a refusal. Silence is not.
    let refused = answer.text.contains("error") || answer.text.contains("fatal");
    if !assembled && !refused {
        let complaint = answer.complaint();
        return Err(program
            .error(format_args!("neither assembled nor refused {target} for {gpu}: {complaint}")));
    }
    Ok(assembled)
}
