//! Finds the archs and PTX versions at which LLVM selects one call of an intrinsic, without
//! compiling the call for all of them.
//!
//! If LLVM selects a call on an arch without a suffix, such as sm_80, it also selects it on every
//! later arch and at every later PTX version. A few compilations therefore decide most
//! combinations. Instructions that PTX has removed, such as `shfl` without `.sync`, break this
//! rule. For them, every combination is compiled.

use itertools::Itertools;

use crate::measure::ByArch;
use crate::measure::ptxas::Trial;
use crate::measure::search::bisect;
use crate::runtime::{Arch, PtxVersion, Suffix, Support};
use crate::support::diagnostic::Result;

/// Up to this arch number, LLVM still selects the instructions that PTX has removed for sm_70 and
/// newer.
const BEFORE_REMOVALS: u16 = 69;

/// One combination of an arch and a PTX version that a call can be compiled for.
#[derive(Clone, Copy, PartialEq)]
pub struct Cell {
    pub arch: Arch,
    pub ptx: PtxVersion,
}

impl Cell {
    /// Whether every intrinsic that works in this cell also works in `later`. For example, sm_80
    /// with PTX 7.0 is below sm_90a with PTX 8.0, but sm_90a is not below sm_100.
    fn is_below(self, later: Cell) -> bool {
        let is_older_plain = self.arch.suffix == Suffix::Plain && self.arch <= later.arch;
        (is_older_plain || self.arch == later.arch) && self.ptx <= later.ptx
    }

    fn newest_of(trial: &Trial) -> Cell {
        Cell { arch: trial.arch, ptx: trial.versions[trial.versions.len() - 1] }
    }
}

/// A cache of where one call is selected. `selects` compiles the call for a cell, and `cells` holds
/// the results so far, except those that follow from other results.
struct Known<Selects> {
    selects: Selects,
    cells: Vec<(Cell, bool)>,
}

impl<Selects: FnMut(Cell) -> Result<bool>> Known<Selects> {
    /// Whether LLVM selects the call in `cell`. This compiles the call only if the answer does not
    /// follow from an earlier one.
    fn ask(&mut self, cell: Cell) -> Result<bool> {
        if let Some((_, answer)) = self.cells.iter().find(|known| settles(known, cell)) {
            return Ok(*answer);
        }
        let answer = (self.selects)(cell)?;
        self.cells.retain(|(other, _)| !settles(&(cell, answer), *other));
        self.cells.push((cell, answer));
        Ok(answer)
    }

    /// The oldest PTX version at which LLVM selects the call on the arch of `trial`, or `None` if
    /// it never does.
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

/// Whether the result for the cell `known` implies the same result for `cell`. Success carries over
/// to later archs and versions, and failure to earlier ones.
fn settles(&(known, is_selected): &(Cell, bool), cell: Cell) -> bool {
    if is_selected { known.is_below(cell) } else { cell.is_below(known) }
}

/// Finds the archs and PTX versions of `trials` at which LLVM selects a call. `selects` compiles
/// the call for one arch and version.
///
/// The cells in `hint` are tried first, and `hint` is then set to the cells that decided this call.
/// Intrinsics with similar names usually have the same limits, so that saves most compilations.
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
    // A call that an old arch has and the newest arch lacks is one of a removed instruction.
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

/// Finds the range of PTX versions at which `selects` is true for each arch of `trials`, by trying
/// the versions one by one.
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
