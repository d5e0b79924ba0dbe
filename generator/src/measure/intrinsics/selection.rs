//! Finds the archs and PTX versions at which LLVM selects one call, in few compilations.
//!
//! What LLVM selects on a plain arch, it selects on each later arch, and at each later version. So
//! most cells follow from a few, and those that settled the last intrinsic mostly settle the next.
//! An instruction that PTX has removed breaks that rule, and every cell is then compiled.

use itertools::Itertools;

use crate::measure::ByArch;
use crate::measure::ptxas::Trial;
use crate::measure::search::bisect;
use crate::runtime::{Arch, PtxVersion, Suffix, Support};
use crate::support::diagnostic::Result;

/// The last arch on which LLVM selects the instructions that PTX has removed.
const BEFORE_REMOVALS: u16 = 69;

#[derive(Clone, Copy, PartialEq)]
pub struct Cell {
    pub arch: Arch,
    pub ptx: PtxVersion,
}

impl Cell {
    /// Whether `later` has all that this cell has.
    fn is_below(self, later: Cell) -> bool {
        let is_older_plain = self.arch.suffix == Suffix::Plain && self.arch <= later.arch;
        (is_older_plain || self.arch == later.arch) && self.ptx <= later.ptx
    }

    fn newest_of(trial: &Trial) -> Cell {
        Cell { arch: trial.arch, ptx: trial.versions[trial.versions.len() - 1] }
    }
}

/// The cells that were compiled, each with whether the call was selected.
struct Known<Selects> {
    selects: Selects,
    cells: Vec<(Cell, bool)>,
}

impl<Selects: FnMut(Cell) -> Result<bool>> Known<Selects> {
    fn ask(&mut self, cell: Cell) -> Result<bool> {
        if let Some((_, answer)) = self.cells.iter().find(|known| settles(known, cell)) {
            return Ok(*answer);
        }
        let answer = (self.selects)(cell)?;
        self.cells.retain(|(other, _)| !settles(&(cell, answer), *other));
        self.cells.push((cell, answer));
        Ok(answer)
    }

    /// The oldest version at which the call is selected on the arch of `trial`, by bisection.
    fn oldest(&mut self, trial: &Trial) -> Result<Option<PtxVersion>> {
        if !self.ask(Cell::newest_of(trial))? {
            return Ok(None);
        }
        let versions = &trial.versions;
        let mut selects = |index: usize| self.ask(Cell { arch: trial.arch, ptx: versions[index] });
        // The likeliest answer is the oldest version that the arch has, so that one is tried first.
        let oldest = if selects(0)? { 0 } else { bisect(versions.len() - 1, 0, selects)? };
        Ok(Some(versions[oldest]))
    }
}

/// Whether the answer for a known cell is the answer for `cell` too.
fn settles(&(known, is_selected): &(Cell, bool), cell: Cell) -> bool {
    if is_selected { known.is_below(cell) } else { cell.is_below(known) }
}

/// Where `selects` is true among `trials`. `hint` holds the cells to ask first, and gets those that
/// settled this answer.
pub fn find(
    trials: &[Trial],
    hint: &mut Vec<Cell>,
    selects: impl FnMut(Cell) -> Result<bool>,
) -> Result<ByArch> {
    let mut known = Known { selects, cells: Vec::new() };
    let plain = trials.iter().filter(|trial| trial.arch.suffix == Suffix::Plain);
    let newest = plain.clone().next_back().map(Cell::newest_of);
    let old =
        plain.clone().rfind(|trial| trial.arch.number <= BEFORE_REMOVALS).map(Cell::newest_of);
    if let Some((newest, old)) = newest.zip(old)
        && !known.ask(newest)?
        && (known.selects)(old)?
    {
        return every_cell(trials, known.selects);
    }

    for cell in hint.iter() {
        known.ask(*cell)?;
    }
    let mut found = ByArch::new();
    for trial in trials {
        if let Some(oldest) = known.oldest(trial)? {
            found.insert(trial.arch, Support { oldest, newest: None });
        }
    }
    *hint = known.cells.into_iter().map(|(cell, _)| cell).collect();
    Ok(found)
}

fn every_cell(trials: &[Trial], mut selects: impl FnMut(Cell) -> Result<bool>) -> Result<ByArch> {
    let mut found = ByArch::new();
    for trial in trials {
        let mut selected: Vec<PtxVersion> = Vec::new();
        for &ptx in &trial.versions {
            if selects(Cell { arch: trial.arch, ptx })? {
                selected.push(ptx);
            } else if !selected.is_empty() {
                break;
            }
        }
        if let Some((&oldest, last)) = selected.iter().minmax().into_option() {
            let newest = Some(*last).filter(|last| trial.versions.last() != Some(last));
            found.insert(trial.arch, Support { oldest, newest });
        }
    }
    Ok(found)
}
