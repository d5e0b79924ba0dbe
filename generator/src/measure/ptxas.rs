//! Runs ptxas, NVIDIA's PTX assembler, to find out which GPUs, PTX versions and code it accepts.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::measure::Complaint;
use crate::runtime::{Arch, ArchInfo, CudaVersion, PtxVersion, Suffix, Table};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::program::Program;
use crate::support::temporary::Folder;
use crate::support::threads::in_parallel;

/// PTX 2.3, the oldest version that we try. It introduced `.address_size`, which our empty test
/// kernel uses.
const OLDEST_PTX: u16 = 23;

/// When we search for the newest PTX version of a ptxas, we start this far above the newest one in
/// our tables. The unit is a tenth, so 30 leads from PTX 9.5 to 12.5.
const HEADROOM: u16 = 30;

/// An arch for which a given ptxas can assemble PTX, with the GPU and the PTX versions to try it
/// with.
pub struct Trial {
    pub arch: Arch,
    /// The value for `--gpu-name`. It is the oldest GPU that this ptxas supports and that can run
    /// code for `arch`, such as sm_75 for sm_50 in CUDA 13.
    gpu: Arch,
    /// The PTX versions that both `arch` and this ptxas support, oldest first. There is at least
    /// one.
    pub versions: Vec<PtxVersion>,
}

/// A ptxas executable, with its CUDA version and the PTX versions and GPUs that it supports.
pub struct Ptxas<'p> {
    program: &'p Program,
    pub cuda: CudaVersion,
    pub newest_ptx: PtxVersion,
    /// The archs that this ptxas takes as `--gpu-name`.
    pub gpus: BTreeSet<Arch>,
}

impl<'p> Ptxas<'p> {
    /// Runs the ptxas `program` to find its CUDA version, its newest PTX version and its GPUs. A
    /// ptxas accepts some GPUs that its `--help` does not list, so every arch of `table` is tried
    /// too.
    pub fn examine(program: &'p Program, table: &Table) -> Result<Ptxas<'p>> {
        let cuda = program.cuda_version()?;
        let mut names = listed_gpus(program)?;
        let newest_ptx = newest_ptx(program, &names, table)?;
        names.extend(table.archs.iter().map(|info| info.arch));
        let gpus = in_parallel(&Vec::from_iter(names), |&gpu| {
            let accepted = accepts_empty(program, newest_ptx, gpu, gpu)?;
            Ok(accepted.then_some(gpu))
        })?;
        Ok(Ptxas { program, cuda, newest_ptx, gpus: gpus.into_iter().flatten().collect() })
    }

    /// Whether this ptxas assembles an empty kernel with this `.version` and `.target` for `gpu`.
    pub fn accepts(&self, version: PtxVersion, target: Arch, gpu: Arch) -> Result<bool> {
        accepts_empty(self.program, version, target, gpu)
    }

    /// Assembles the PTX module `source` for the GPU of `trial`, and returns ptxas's errors. The
    /// list is empty if the module assembles.
    pub fn errors(&self, source: &[u8], trial: &Trial) -> Result<Vec<Complaint>> {
        let found = errors(self.program, source, trial.gpu, &[])?;
        // A module that refers to external symbols must be assembled as relocatable code, with
        // `-c`. We do not always pass `-c`, because ptxas then skips its checks of size limits.
        if found.iter().any(|error| error.message.starts_with("Unresolved extern")) {
            return errors(self.program, source, trial.gpu, &["-c"]);
        }
        Ok(found)
    }

    /// Assembles the PTX module `source`, which must not refer to external symbols, and returns
    /// ptxas's errors. The result is `None` if ptxas crashes without reporting an error.
    pub fn errors_or_crash(&self, source: &[u8], trial: &Trial) -> Result<Option<Vec<Complaint>>> {
        attempt(self.program, source, trial.gpu, &[])
    }

    /// Returns an error unless this ptxas assembles an empty kernel for `trial` at `version`. If it
    /// does not, then its crash on some other code says nothing about that code.
    pub fn must_work(&self, trial: &Trial, version: PtxVersion) -> Result<()> {
        if self.accepts(version, trial.arch, trial.gpu)? {
            return Ok(());
        }
        Err(self.program.error(format!("refuses an empty kernel for {}", trial.arch)))
    }

    /// The error for a run on the arch of `trial` in which this ptxas crashed.
    pub fn crash(&self, trial: &Trial) -> Diagnostic {
        no_verdict(self.program, trial.gpu, "it crashed")
    }

    /// A copy of `trial` whose PTX is assembled for `gpu`, which is one of this ptxas's GPUs.
    pub fn on_gpu(&self, trial: &Trial, gpu: Arch) -> Trial {
        let Trial { arch, versions, .. } = trial;
        Trial { arch: *arch, gpu: self.gpu_name(*arch, gpu), versions: versions.clone() }
    }

    /// Whether the toolkit of this ptxas is at least as new as the arch `info`. We cannot ask ptxas
    /// itself, because it silently ignores a suffix that it does not know, such as the `f` of
    /// `sm_100f`.
    pub fn knows_target(&self, info: &ArchInfo) -> bool {
        info.min_cuda.is_some_and(|first| first <= self.cuda)
    }

    /// The GPUs of this ptxas that have no `a` or `f` suffix, oldest first.
    pub fn plain_gpus(&self) -> Vec<Arch> {
        self.gpus.iter().copied().filter(|gpu| gpu.suffix == Suffix::Plain).collect()
    }

    /// Lists each arch of `table` for which this ptxas can assemble PTX, with the PTX versions to
    /// try.
    pub fn trials(&self, table: &Table) -> Vec<Trial> {
        table.archs.iter().filter_map(|info| self.trial(info, table)).collect()
    }

    fn trial(&self, info: &ArchInfo, table: &Table) -> Option<Trial> {
        let arch = info.arch;
        let gpu = self.plain_gpus().into_iter().find(|gpu| table.runs_on(arch, *gpu))?;
        let oldest = info.min_ptx?;
        let newest = table.last_ptx(arch).map_or(self.newest_ptx, |last| last.min(self.newest_ptx));
        let all = table.ptx.iter().map(|row| row.version);
        let versions: Vec<PtxVersion> = all.filter(|ptx| (oldest..=newest).contains(ptx)).collect();
        if versions.is_empty() || !self.knows_target(info) {
            return None;
        }
        Some(Trial { arch, gpu: self.gpu_name(arch, gpu), versions })
    }

    /// The oldest PTX version at which this ptxas assembles an empty kernel for `gpu`, which is one
    /// of its GPUs.
    pub fn oldest_ptx(&self, gpu: Arch) -> Result<PtxVersion> {
        let older = OLDEST_PTX..self.newest_ptx.number();
        Ok(first_accepted(self.program, gpu, older)?.unwrap_or(self.newest_ptx))
    }

    /// The `--gpu-name` with which to assemble PTX whose `.target` is `target` for `gpu`, which has
    /// no suffix. ptxas wants the target's suffix on the GPU too: `sm_100f` for the GPU sm_103
    /// gives `sm_103f`.
    pub fn gpu_name(&self, target: Arch, gpu: Arch) -> Arch {
        let suffixed = Arch::new(gpu.number, target.suffix);
        if self.gpus.contains(&suffixed) { suffixed } else { gpu }
    }
}

/// The GPUs that the ptxas `program` lists in its `--help`.
fn listed_gpus(program: &Program) -> Result<BTreeSet<Arch>> {
    let help = program.ask(&["--help"])?;
    let names = help.split('\'').filter(|word| word.starts_with("sm_"));
    Ok(names.filter_map(|name| name.parse().ok()).collect())
}

/// The newest PTX version at which the ptxas `program` assembles an empty kernel for the first of
/// the GPUs that it has `listed`.
fn newest_ptx(program: &Program, listed: &BTreeSet<Arch>, table: &Table) -> Result<PtxVersion> {
    let useless = || program.error("lists no GPU for which it assembles an empty kernel");
    let gpu = *listed.first().ok_or_else(useless)?;
    let ours = table.ptx.last().map_or(100, |newest| newest.version.number());
    let newest_first = (OLDEST_PTX..=ours.saturating_add(HEADROOM)).rev();
    first_accepted(program, gpu, newest_first)?.ok_or_else(useless)
}

/// The first of `numbers` at which the ptxas `program` assembles an empty kernel for `gpu`. Each
/// number is a PTX version times ten, such as 78 for PTX 7.8.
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
    Ok(errors(program, kernel.as_bytes(), gpu, &[])?.is_empty())
}

/// Runs the ptxas `program` on `source`, and returns its errors, or an empty list if `source`
/// assembles. It is an `Err` if ptxas fails without reporting an error.
fn errors(program: &Program, source: &[u8], gpu: Arch, flags: &[&str]) -> Result<Vec<Complaint>> {
    attempt(program, source, gpu, flags)?.ok_or_else(|| no_verdict(program, gpu, "it crashed"))
}

fn no_verdict(program: &Program, gpu: Arch, cause: &str) -> Diagnostic {
    program.error(format!("neither assembled nor refused PTX for {gpu}: {cause}"))
}

/// Runs the ptxas `program` once, and returns its errors, or an empty list if `source` assembles.
/// The result is `None` if ptxas crashes or reports only an internal error. It is an `Err` if ptxas
/// fails in any other way without reporting an error.
fn attempt(
    program: &Program,
    source: &[u8],
    gpu: Arch,
    flags: &[&str],
) -> Result<Option<Vec<Complaint>>> {
    let folder = Folder::new()?;
    let input = folder.write("k.ptx", source)?;
    let cubin = folder.path().join("k.cubin");
    let gpu_name = gpu.to_string();
    let input = input.to_string_lossy();
    let output = cubin.to_string_lossy();
    let mut arguments = vec!["--gpu-name", &gpu_name, &input, "-o", &output];
    arguments.extend(flags);
    let answer = program.run(&arguments, "")?;
    if answer.success && cubin.exists() {
        return Ok(Some(Vec::new()));
    }
    // Some releases crash after they have reported an error, which still counts as rejecting the
    // code. A failure without any error does not.
    let is_internal = |error: &Complaint| {
        ["Internal error", "Internal compiler error"]
            .iter()
            .any(|words| error.message.contains(words))
    };
    let (internal, errors): (Vec<Complaint>, Vec<Complaint>) =
        answer.text.lines().filter_map(complaint).partition(is_internal);
    if !errors.is_empty() {
        return Ok(Some(errors));
    }
    if answer.has_crashed() || !internal.is_empty() {
        return Ok(None);
    }
    Err(no_verdict(program, gpu, answer.complaint()))
}

/// Parses one line of ptxas's output, of the form `ptxas FILE, line 6; error   : MESSAGE` or `ptxas
/// fatal   : MESSAGE`. The line number is kept only if FILE is our input, and not an internal file
/// of ptxas such as `<macro util>`.
fn complaint(line: &str) -> Option<Complaint> {
    static ERROR: LazyLock<Regex> = LazyLock::new(|| {
        let place = r"k\.ptx, line (\d+); |; |^\S+ ";
        Regex::new(&format!("(?:{place})(?:error|fatal) *: (.*)")).expect("a valid pattern")
    });
    let parts = ERROR.captures(line)?;
    let message = parts[2].trim();
    // ptxas prints this message after every list of errors, and it does not name a cause.
    if message.contains("assembly aborted due to errors") {
        return None;
    }
    let line = parts.get(1).and_then(|number| number.as_str().parse().ok());
    Some(Complaint { line, message: message.to_owned() })
}
