//! The runtime's answers about instructions, as rows. One search tells which archs exist at which
//! PTX versions, so the rows of an instruction can be wide ranges that have gaps in them.

use itertools::Itertools;

use super::ranges::{Range, steps};
use super::rows::{renamed, row, search, text};
use super::scope::Scope;
use super::search::{ARCH, Callee, Cell, INSTRUCTION, PTX, Row, Search, Test};
use crate::runtime::{Arch, Instruction, PtxVersion, Suffix};

/// Some archs with one suffix, and their PTX versions.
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

/// The archs by suffix and then by number. The last plain one stands for all that are newer than
/// the table.
fn archs(scope: &Scope<'_>) -> Vec<Arch> {
    let newer = scope.table.archs.last().map(|info| Arch::new(info.arch.number + 1, Suffix::Plain));
    let all = scope.archs().map(|info| info.arch).chain(newer);
    all.sorted_by_key(|arch| (arch.suffix, arch.number)).collect()
}

/// The PTX versions at which `arch` has one of `instructions`.
fn versions_with(scope: &Scope<'_>, arch: Arch, instructions: &[Instruction]) -> Option<Range> {
    let newest = scope.table.ptx.last()?.version.number();
    let axis = (0..=u32::from(newest) + 1).collect_vec();
    let has = |number: u32| {
        let ptx = PtxVersion::new(number.try_into().ok()?);
        instructions.iter().any(|one| scope.table.has(arch, ptx, *one)).then_some(())
    };
    steps(&axis, has).first().map(|(range, ())| *range)
}

fn own_versions(scope: &Scope<'_>, arch: Arch) -> Option<Range> {
    versions_with(scope, arch, scope.table.instructions)
}

/// The search for the PTX versions of each arch that has one of `needs`.
pub fn versions(scope: &Scope<'_>, needs: &[Instruction]) -> Search {
    let mut runs: Vec<Run> = Vec::new();
    for arch in archs(scope).into_iter().filter(|arch| versions_with(scope, *arch, needs).is_some())
    {
        let Some(versions) = own_versions(scope, arch) else { continue };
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

/// `versions` is the search that `versions` gives.
pub fn has(scope: &Scope<'_>, needs: &[Instruction], versions: Callee) -> Search {
    let mut rows = Vec::new();
    for instruction in needs {
        for run in runs_with(scope, *instruction) {
            let is_removed =
                run.versions.end != own_versions(scope, run.first).and_then(|own| own.end);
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

/// The longest runs whose versions, cut to each arch's own, are those with `instruction`.
fn runs_with(scope: &Scope<'_>, instruction: Instruction) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    let mut previous = None;
    for arch in archs(scope) {
        let before = previous.replace(arch).filter(|before| before.suffix == arch.suffix);
        let versions = versions_with(scope, arch, &[instruction]);
        let Some((versions, own)) = versions.zip(own_versions(scope, arch)) else { continue };
        let cut = |wide: Range| Range {
            start: wide.start.max(own.start),
            end: wide.end.into_iter().chain(own.end).min(),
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

/// The search that tries `has` at each version at which an arch gains one of `needs`.
pub fn min_ptx_for(scope: &Scope<'_>, needs: &[Instruction], has: Callee) -> Search {
    let pairs = archs(scope).into_iter().cartesian_product(needs);
    let ranges =
        pairs.filter_map(|(arch, instruction)| versions_with(scope, arch, &[*instruction]));
    let starts = ranges.map(|range| range.start).sorted().dedup();
    let rows = starts.map(|start| row(&[&[Cell::Number(start)]], None));
    search(&[ARCH, INSTRUCTION], vec![Test::Finds(has)], Some(PTX), rows)
}
