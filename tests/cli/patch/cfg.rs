//! `patch` tells which CPUs lose or gain which `cfg(target_feature)`.

use super::arms::{self, FOR_21, FOR_22, with_arms};
use super::min_ptx::{self, SPECIAL_CASE, generated_map};
use super::rows::with_guards;
use super::{FILE, rustc_file};
use crate::support::*;

const LOSSES: &str = "CPUs that lose a `cfg(target_feature)`:\n";
const GAINS: &str = "CPUs that gain a `cfg(target_feature)`:\n";

#[test]
fn the_one_loss_comes_first_and_the_harmless_removed_edges_are_no_losses() {
    let scratch = Scratch::new();
    scratch.write(FILE, rustc_file());
    let run = scratch
        .run("patch rust --check")
        .code(1)
        .prints("  sm_89, sm_90, sm_90a, sm_100, sm_101 gain sm_88\n")
        .prints("  sm_110 gains sm_70 to sm_100, sm_103, sm_110\n")
        .prints("  sm_103f gains sm_70 to sm_100, sm_100f, sm_103, sm_103f\n")
        .prints(" gain ptx70 to ptx88 (with LLVM 21)\n");
    assert_eq!(run.stdout.matches("removed edge").count(), 5);
    let start = format!("{LOSSES}  sm_120, sm_120a lose sm_101\n{GAINS}");
    assert!(run.stdout.starts_with(&start), "{}", run.stdout);

    scratch.run("patch rust").code(0).prints(&start);
    assert!(!scratch.run("patch rust").code(0).stdout.contains("cfg(target_feature)"));
}

#[test]
fn closing_the_rows_loses_every_value_and_opening_them_gains_it_back() {
    let scratch = with_guards();
    scratch.write(min_ptx::FILE, SPECIAL_CASE);
    scratch
        .run("patch rust --stability target-modifier")
        .code(0)
        .prints("  sm_72 loses sm_70, sm_72, ptx70\n")
        .prints("  sm_90a loses sm_70 to sm_90, sm_90a\n")
        .prints("No CPU gains");
    scratch
        .run("patch rust --stability unstable")
        .code(0)
        .prints("No CPU loses")
        .prints("  sm_72 gains sm_70, sm_72, ptx70\n");
}

#[test]
fn a_corrected_minimum_changes_the_ptx_values_where_llvm_does_not_set_them() {
    let scratch = with_guards();
    let wrong = generated_map().replace("Some(\"ptx71\")", "Some(\"ptx73\")");
    scratch.write(min_ptx::FILE, wrong.replace("Some(\"ptx74\")", "None"));
    scratch.run("patch rust").code(0).prints(&format!(
        "{LOSSES}  sm_86 loses ptx72, ptx73\n{GAINS}  sm_87 gains ptx70 to ptx74 (with LLVM 22, 23)\n\n"
    ));
}

#[test]
fn a_changed_arm_of_to_llvm_features_counts_too() {
    let scratch = with_guards();
    let wrong = [r#""sm_121a" if major < 23 => None,"#];
    scratch.write(arms::FILE, with_arms(&[&wrong, &FOR_21, &FOR_22]));
    scratch.run("patch rust").code(0).prints(&format!(
        "{GAINS}  sm_121a gains sm_70 to sm_100, sm_103 to sm_121, sm_120f, sm_121a, \
         sm_121f (with LLVM 21, 22)\n\n"
    ));
}

#[test]
fn code_that_cannot_be_read_makes_the_changes_unknown() {
    let scratch = Scratch::new();
    scratch.write(FILE, rustc_file());
    scratch.write(min_ptx::FILE, generated_map().replace("\"sm_89\" =>", "ADA =>"));
    let run = scratch.run("patch rust --check").prints("lose sm_101").prints("leaves out `ptx*`");
    assert!(!run.stdout.contains("(with LLVM 21)"));

    scratch.edit(FILE, "Unstable(sym::nvptx_target_feature)", "closed_on_stable()");
    scratch
        .run("patch rust --check")
        .code(1)
        .prints("How `cfg(target_feature)` changes is unknown")
        .prints("we cannot read the stability of sm_70");
}

#[test]
fn the_blessed_list_of_features_must_have_no_closed_one() {
    let scratch = with_guards();
    let blessed = "rust/tests/ui/check-cfg/target_feature.stderr";
    scratch.write(blessed, "`sm_70`\n`sse`\n");
    scratch.run("patch rust --stability internal-only").code(0).prints("it differs in sm_70\n");
    scratch.write(blessed, "`sse`\n");
    assert!(!scratch.run("patch rust").code(0).stdout.contains("bless"));
    scratch.run("patch rust --stability unstable").code(0).prints("it differs in sm_70, sm_72");
}
