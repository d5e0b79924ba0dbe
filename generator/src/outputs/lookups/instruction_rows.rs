//! Builds the rows of the lookup functions `has` and `min_ptx_for`.
//!
//! To keep the rows few, `has` checks two tables. One says at which PTX versions each arch exists.
//! The other can then say "sm_80 and newer, from PTX 7.0" in a single row, although sm_85 does not
//! exist and sm_90 starts at PTX 7.8.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::ranges::Range;
use super::rows::{renamed, row, search, text};
use super::scope::Scope;
use super::search::{ARCH, Callee, Cell, INSTRUCTION, PTX, Row, Search, Test};
use crate::runtime::{Arch, Instruction, Suffix};

/// A range of archs that have the same suffix, with a range of PTX versions. It becomes one row.
struct Run {
    first: Arch,
    last: Arch,
    versions: Range,
}

impl Run {
    fn row(&self, scope: &Scope<'_>, start: &[Cell], comment: Option<String>) -> Row {
        let is_open = scope.table.arch(self.last).is_none();
        let end = (!is_open).then_some(u32::from(self.last.number) + 1);
        let numbers = Range { start: self.first.number.into(), end };
        let suffix = self.first.to_string().replace(&self.first.plain().to_string(), "");
        row(
            &[start, &numbers.first_and_last(), &[text(suffix)], &self.versions.first_and_last()],
            comment,
        )
    }
}

/// The archs in scope, sorted by suffix and then by number. An invented plain arch, one above the
/// table's newest, is added to stand for all future GPUs.
fn archs(scope: &Scope<'_>) -> Vec<Arch> {
    let newer = scope.table.archs.last().map(|info| Arch::new(info.arch.number + 1, Suffix::Plain));
    let all = scope.archs().map(|info| info.arch).chain(newer);
    all.sorted_by_key(|arch| (arch.suffix, arch.number)).collect()
}

/// The smallest range of PTX version numbers that covers each version at which `arch` has one of
/// `instructions`. Returns `None` if the arch has none of them.
fn versions_with(scope: &Scope<'_>, arch: Arch, instructions: &[Instruction]) -> Option<Range> {
    let range_of = |instruction: &Instruction| {
        let versions = scope.table.versions_with(arch, *instruction)?;
        let end = versions.newest.map(|newest| u32::from(newest.number()) + 1);
        Some(Range { start: versions.oldest.number().into(), end })
    };
    instructions.iter().filter_map(range_of).reduce(|first, second| Range {
        start: first.start.min(second.start),
        end: first.end.zip(second.end).map(|(first, second)| first.max(second)),
    })
}

/// The PTX versions at which each arch has any instruction at all. An arch that has none is absent.
fn lifetimes(scope: &Scope<'_>) -> BTreeMap<Arch, Range> {
    let lifetime = |arch: Arch| Some((arch, versions_with(scope, arch, scope.table.instructions)?));
    archs(scope).into_iter().filter_map(lifetime).collect()
}

/// The private search that says whether an arch exists at a PTX version. It has rows only for the
/// archs that have at least one of the instructions `needs`.
pub fn versions(scope: &Scope<'_>, needs: &[Instruction]) -> Search {
    let lifetimes = lifetimes(scope);
    let mut runs: Vec<Run> = Vec::new();
    let has_a_need =
        |arch: &Arch| needs.iter().any(|need| scope.table.versions_with(*arch, *need).is_some());
    for arch in archs(scope).into_iter().filter(has_a_need) {
        let Some(&versions) = lifetimes.get(&arch) else { continue };
        let follows = |run: &&mut Run| Arch::new(run.last.number + 1, run.last.suffix) == arch;
        match runs.last_mut().filter(follows) {
            Some(run) if run.versions == versions => run.last = arch,
            _ => runs.push(Run { first: arch, last: arch, versions }),
        }
    }
    let rows =
        runs.iter().map(|run| run.row(scope, &[], scope.table.arch(run.first).and_then(renamed)));
    search(&[ARCH, PTX], vec![Test::ArchWithin, Test::Within(PTX)], None, rows)
}

/// The search for the function `has`, with rows for the instructions `needs`. `versions` is the
/// private search that it calls to check that the arch exists at the PTX version.
pub fn has(scope: &Scope<'_>, needs: &[Instruction], versions: Callee) -> Search {
    let lifetimes = lifetimes(scope);
    let mut rows = Vec::new();
    for instruction in needs {
        for run in runs_with(scope, *instruction, &lifetimes) {
            let is_removed =
                run.versions.end != lifetimes.get(&run.first).and_then(|lifetime| lifetime.end);
            let comment = is_removed.then(|| "later PTX versions removed it".to_owned());
            rows.push(run.row(scope, &[text(instruction)], comment));
        }
    }
    let tests = vec![
        Test::Is(INSTRUCTION, "name"),
        Test::ArchWithin,
        Test::Within(PTX),
        Test::Finds(versions),
    ];
    search(&[ARCH, PTX, INSTRUCTION], tests, None, rows)
}

/// Groups the archs that have `instruction` into as few runs as possible. An arch joins the run
/// before it if that run's PTX versions, clipped to the arch's lifetime, are right for the arch.
fn runs_with(
    scope: &Scope<'_>,
    instruction: Instruction,
    lifetimes: &BTreeMap<Arch, Range>,
) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    let mut previous = None;
    for arch in archs(scope) {
        let before = previous.replace(arch).filter(|before| before.suffix == arch.suffix);
        let versions = versions_with(scope, arch, &[instruction]);
        let Some((versions, lifetime)) = versions.zip(lifetimes.get(&arch)) else { continue };
        let cut = |wide: Range| Range {
            start: wide.start.max(lifetime.start),
            end: wide.end.into_iter().chain(lifetime.end).min(),
        };
        match runs.last_mut() {
            Some(run) if Some(run.last) == before && cut(run.versions) == versions => {
                run.last = arch
            }
            _ => runs.push(Run { first: arch, last: arch, versions }),
        }
    }
    runs
}

/// The search for the function `min_ptx_for`. Its rows are the PTX versions at which some arch
/// gains one of `needs`, oldest first, and it returns the first for which `has` is true.
pub fn min_ptx_for(scope: &Scope<'_>, needs: &[Instruction], has: Callee) -> Search {
    let pairs = archs(scope).into_iter().cartesian_product(needs);
    let ranges =
        pairs.filter_map(|(arch, instruction)| versions_with(scope, arch, &[*instruction]));
    let starts = ranges.map(|range| range.start).sorted().dedup();
    let rows = starts.map(|start| row(&[&[Cell::Number(start)]], None));
    search(&[ARCH, INSTRUCTION], vec![Test::Finds(has)], Some(PTX), rows)
}
