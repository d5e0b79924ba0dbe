//! Tests the data on which architectures support each PTX instruction. It is compared with a
//! separately recorded ptxas measurement, and an architecture must have the instructions of every
//! architecture that it includes.

use itertools::iproduct;
use proptest::prelude::*;
use proptest::sample::select;

use super::laws::seeded;
use super::*;

/// Formats the architectures from `sm_50` up that support `instruction` as the fixture
/// `instructions.tsv` does: `90a:8.0` gives an architecture and its first PTX version, and a
/// trailing `!` means that a later PTX version removed the instruction.
fn spelled_as_recorded(instruction: Instruction) -> String {
    let mut words = Vec::new();
    for arch in archs_where(|info| info.arch.number >= 50) {
        let mut versions = TABLE.ptx.iter().map(|info| info.version);
        let Some(oldest) = versions.find(|ptx| TABLE.has(arch, *ptx, instruction)) else {
            continue;
        };
        let newest = TABLE.last_ptx(arch).unwrap_or(TABLE.ptx.last().unwrap().version);
        let mark = if TABLE.has(arch, newest, instruction) { "" } else { "!" };
        words.push(format!("{}:{oldest}{mark}", arch.spelled(Spelling::Cmake)));
    }
    words.join(" ")
}

fn including_pairs() -> Vec<(Arch, Arch)> {
    let pairs = iproduct!(archs(), archs());
    pairs.filter(|(upper, lower)| TABLE.includes(*upper, *lower)).collect()
}

fn is_removed_anywhere(instruction: Instruction) -> bool {
    instruction.ptxas.iter().any(|span| span.support.newest.is_some())
}

#[test]
fn the_table_equals_the_recorded_measurement_from_sm_50_up() {
    let recorded = facts("instructions");
    assert_eq!(recorded.len(), 42);
    for row in recorded {
        let instruction = TABLE.instruction(&row[0]).unwrap();
        assert_eq!(spelled_as_recorded(instruction), row[2], "{instruction}");
    }
}

#[test]
fn only_shfl_was_removed() {
    let removed = TABLE.instructions.iter().filter(|one| is_removed_anywhere(**one));
    assert_eq!(removed.map(|one| one.name()).collect::<Vec<_>>(), ["shfl"]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_arch_has_every_instruction_of_an_arch_that_it_includes(
        (upper, lower) in select(including_pairs()),
        ptx in select(TABLE.ptx),
    ) {
        let ptx = ptx.version.max(TABLE.arch(upper).unwrap().min_ptx.unwrap());
        let ptx = ptx.min(TABLE.last_ptx(upper).unwrap_or(ptx));
        for &instruction in TABLE.instructions {
            if TABLE.has(lower, ptx, instruction) && !is_removed_anywhere(instruction) {
                prop_assert!(TABLE.has(upper, ptx, instruction), "{} at {}", instruction, ptx);
            }
        }
    }
}
