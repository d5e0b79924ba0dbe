//! Finds out which of many kernels ptxas accepts, in far fewer runs than there are kernels.
//!
//! The kernels go into one PTX module. The line numbers in ptxas's errors show which kernels it
//! rejects, and the module is tried again without those. If ptxas fails without pointing at a
//! kernel, each half of the module is tried separately.

use crate::measure::ptxas::{Ptxas, Trial};
use crate::runtime::PtxVersion;
use crate::support::diagnostic::Result;

/// The most kernels that LLVM or ptxas compiles in one run, so that no run comes near the timeout.
pub const KERNELS_PER_RUN: usize = 250;

/// A kernel with an undeclared register. If a module ends with it, ptxas reports the errors of its
/// front end for the whole module, and then stops before its slow back end.
const INVALID_KERNEL: &str = ".entry stop() { mov.b32 undeclared, 0; }\n";

/// How much of ptxas runs on a module.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Only the front end runs. It checks each instruction against `.target` and `.version`, which
    /// is quick.
    FrontEnd,
    /// ptxas compiles the module to a cubin, which can reveal more errors.
    Assemble,
}

/// A ptxas, and the arch and PTX version under which it is to check a batch of kernels.
pub struct BatchCheck<'b> {
    pub ptxas: &'b Ptxas<'b>,
    pub trial: &'b Trial,
    pub version: PtxVersion,
    pub depth: Depth,
    /// Whether `.target` gets the option `texmode_independent`, which kernels that read a texture
    /// through a sampler need.
    pub has_samplers: bool,
    /// Whether a kernel on which ptxas always crashes counts as refused, as it must for PTX that
    /// LLVM emitted and that may be malformed. If this is false, a crash is an error.
    pub expects_crashes: bool,
}

/// The result of running ptxas once on a module of several kernels.
enum Verdict {
    AllAccepted,
    /// ptxas reported errors in the kernels with these indices. It may have stopped early, so the
    /// other kernels are not known to be valid.
    Blamed(Vec<usize>),
    /// ptxas reported only errors that point into no kernel.
    Unexplained,
    Crashed,
}

impl BatchCheck<'_> {
    /// For each of `kernels`, whether ptxas accepts it. Each kernel is the PTX text of an `.entry`
    /// that ends in a newline, and no two have the same name.
    pub fn accepted(&self, kernels: &[&str]) -> Result<Vec<bool>> {
        let size = match self.depth {
            Depth::FrontEnd => 4 * KERNELS_PER_RUN,
            Depth::Assemble => KERNELS_PER_RUN,
        };
        let indices: Vec<usize> = (0..kernels.len()).collect();
        let mut waiting: Vec<Vec<usize>> = indices.chunks(size).map(<[_]>::to_vec).collect();
        let mut accepted = vec![false; kernels.len()];
        while let Some(mut batch) = waiting.pop() {
            match self.run(kernels, &batch)? {
                Verdict::AllAccepted => batch.iter().for_each(|index| accepted[*index] = true),
                Verdict::Blamed(blamed) => {
                    batch.retain(|index| !blamed.contains(index));
                    if !batch.is_empty() {
                        waiting.push(batch);
                    }
                }
                Verdict::Unexplained | Verdict::Crashed if batch.len() > 1 => {
                    let second_half = batch.split_off(batch.len() / 2);
                    waiting.extend([batch, second_half]);
                }
                Verdict::Unexplained => {}
                Verdict::Crashed => self.blame_crash_on(kernels, &batch)?,
            }
        }
        Ok(accepted)
    }

    /// Returns an error unless the crash of ptxas on the one kernel in `batch` counts as a refusal.
    /// It does if crashes are expected, the crash happens again, and an empty kernel assembles.
    fn blame_crash_on(&self, kernels: &[&str], batch: &[usize]) -> Result<()> {
        if self.expects_crashes && matches!(self.run(kernels, batch)?, Verdict::Crashed) {
            return self.ptxas.must_work(self.trial, self.version);
        }
        Err(self.ptxas.crash(self.trial))
    }

    /// Runs ptxas once, on a module of those `kernels` whose indices are in `batch`.
    fn run(&self, kernels: &[&str], batch: &[usize]) -> Result<Verdict> {
        let version = self.version;
        let arch = self.trial.arch;
        let option = if self.has_samplers { ", texmode_independent" } else { "" };
        let mut source = format!(".version {version} .target {arch}{option} .address_size 64\n");
        let mut line_count = 1;
        let mut last_lines: Vec<usize> = Vec::new();
        for &index in batch {
            source += kernels[index];
            line_count += kernels[index].lines().count();
            last_lines.push(line_count);
        }
        if self.depth == Depth::FrontEnd {
            source += INVALID_KERNEL;
        }
        let Some(mut errors) = self.ptxas.errors_or_crash(source.as_bytes(), self.trial)? else {
            return Ok(Verdict::Crashed);
        };
        if self.depth == Depth::FrontEnd {
            errors.retain(|error| error.line.is_none_or(|line| line <= line_count));
        }
        if errors.is_empty() {
            return Ok(Verdict::AllAccepted);
        }
        let kernel_at = |line: usize| batch.get(last_lines.partition_point(|last| *last < line));
        let blamed = errors.iter().filter_map(|error| kernel_at(error.line?));
        let blamed: Vec<usize> = blamed.copied().collect();
        Ok(if blamed.is_empty() { Verdict::Unexplained } else { Verdict::Blamed(blamed) })
    }
}
