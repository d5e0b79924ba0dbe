//! Tells the user what the TableGen reader had to leave out because an include was not found.
//!
//! NVPTX.td is normally read without LLVM's Target.td, so hundreds of statements that define
//! instructions and registers are skipped. That is harmless, and only `dump` lists them. The other
//! commands warn of a skipped statement only if it might define a feature or a processor.

use std::collections::BTreeSet;
use std::sync::Arc;

use itertools::Itertools;

use super::Listing;
use crate::llvm::tablegen::{Gaps, Skipped};
use crate::support::diagnostic::{Diagnostic, Text, list};

/// Which of the statements that were skipped for naming an unknown class are reported.
#[derive(Clone, Copy, PartialEq)]
pub enum Skips {
    /// One note lists every skipped statement and every unread include.
    All,
    /// A warning is given for each unknown class that might define a feature or a processor.
    Suspicious,
}

/// Classes and multiclasses of Target.td that a target uses for its instructions, its registers and
/// its top-level description. None of them defines a feature or a processor.
const UNRELATED_CLASSES: &[&str] = &[
    "AsmParser",
    "AsmParserVariant",
    "AsmWriter",
    "HwMode",
    "InstrInfo",
    "Instruction",
    "Pat",
    "RegClassByHwMode",
    "Register",
    "RegisterClass",
    "RemapAllTargetPseudoPointerOperands",
    "Target",
];

/// An unknown class whose name contains one of these words is reported in whichever file it is used.
const SUSPICIOUS_WORDS: &[&str] = &["Feature", "Processor", "Subtarget"];

/// Adds notes and warnings about the `gaps` that were left when `listing` was read from `root`.
/// The includes in `substituted` get no warning, since we have a substitute for them.
pub fn report(
    gaps: &Gaps,
    root: &Arc<Text>,
    listing: &Listing,
    substituted: &[&str],
    skips: Skips,
    notes: &mut Vec<Diagnostic>,
) {
    if gaps.unread_includes.is_empty() {
        return;
    }
    if skips == Skips::All {
        notes.push(full_list(gaps, root));
    }
    for include in &gaps.unread_includes {
        let path = &include.path;
        if substituted.contains(&path.as_str()) {
            continue;
        }
        let message = format!("{path} was not read, so any feature or processor in it is missing");
        notes.push(Diagnostic::warning(message).at(&include.place).about("unread include", path));
    }
    if skips == Skips::Suspicious {
        let instruction_files = instruction_files(gaps, root, listing);
        let suspects = gaps.skipped.iter().filter(|skip| is_suspicious(skip, &instruction_files));
        for Skipped { place, unknown } in suspects.unique_by(|skip| &skip.unknown) {
            let message = format!(
                "`{unknown}` is unknown, so any feature or processor that is defined with it is missing"
            );
            notes.push(Diagnostic::warning(message).at(place).about("unknown class", unknown));
        }
    }
}

/// The note that lists every unread include and every skipped statement.
fn full_list(gaps: &Gaps, root: &Text) -> Diagnostic {
    let unread = list(gaps.unread_includes.iter().map(|include| &include.path));
    let mut note = format!("includes of {} that were not read: {unread}", root.name);
    for skipped in &gaps.skipped {
        note += &format!("\nskipped {}: `{}` is unknown", skipped.place, skipped.unknown);
    }
    Diagnostic::note(note)
}

/// The names of the included files that define instructions or registers, and no feature, processor
/// or alias. Such a file uses too many of LLVM's classes for `UNRELATED_CLASSES` to list them all.
fn instruction_files<'g>(gaps: &'g Gaps, root: &Text, listing: &Listing) -> BTreeSet<&'g str> {
    let mut files = BTreeSet::new();
    for skipped in &gaps.skipped {
        if UNRELATED_CLASSES.contains(&skipped.unknown.as_str()) {
            files.insert(skipped.place.text.name.as_str());
        }
    }
    files.remove(root.name.as_str());
    let features = listing.features.iter().map(|row| &row.place);
    let processors = listing.processors.iter().map(|row| &row.place);
    let aliases = listing.aliases.iter().map(|row| &row.place);
    for place in features.chain(processors).chain(aliases).flatten() {
        files.remove(place.text.name.as_str());
    }
    files
}

/// Whether the skipped statement might define a feature or a processor, going by the name of its
/// unknown class and by the file that it is in.
fn is_suspicious(skipped: &Skipped, instruction_files: &BTreeSet<&str>) -> bool {
    let class = skipped.unknown.as_str();
    if instruction_files.contains(skipped.place.text.name.as_str()) {
        SUSPICIOUS_WORDS.iter().any(|word| class.contains(word))
    } else {
        !UNRELATED_CLASSES.contains(&class)
    }
}
