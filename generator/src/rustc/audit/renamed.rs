//! Suggests what a feature may have been renamed to, when LLVM does not have the name that rustc
//! passes.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::advice::History;
use crate::llvm::extract::FeatureRow;
use crate::llvm::extract::target::Target;

/// The minimum similarity at which one name is suggested as a misspelling of another, where 0 means
/// nothing in common and 1 means identical.
const LIKENESS: f32 = 0.75;

pub struct SimilarNames<'t> {
    /// Every LLVM feature that could be the missing feature under a new name, ordered from the
    /// strongest evidence to the weakest.
    pub all: Vec<&'t str>,
    /// The best guess at the new name. It comes from the strongest kind of evidence that matches
    /// exactly one feature, and is `None` if no kind does.
    pub likeliest: Option<&'t str>,
}

impl<'t> SimilarNames<'t> {
    /// Finds the features of the back end `target` that could be the missing feature `lost` under
    /// another name. `history` holds the same back end in other LLVM releases. Names in `in_use`
    /// are excluded, because rustc already passes them for other features.
    pub fn find(
        lost: &str,
        target: &'t Target,
        history: &History<'_>,
        in_use: &BTreeSet<&str>,
    ) -> SimilarNames<'t> {
        let mut candidates: Vec<&FeatureRow> = target.features.values().collect();
        candidates.retain(|candidate| !in_use.contains(candidate.name.as_str()));
        let variants = names_where(&candidates, |candidate| is_variant_of(candidate, lost));

        let mut elsewhere: Vec<&FeatureRow> = Vec::new();
        for (_, other) in history {
            let Some(known) = other.features.get(lost) else { continue };
            elsewhere.push(known);
            // If one release has both `lost` and a candidate, they are different features, so the
            // candidate is not a rename.
            candidates.retain(|candidate| !other.features.contains_key(&candidate.name));
        }
        let by_sign = [
            names_where(&candidates, |candidate| {
                elsewhere.iter().any(|known| is_same_record(known, candidate))
            }),
            names_where(&candidates, |candidate| is_named_after(candidate, lost)),
            names_where(&candidates, |candidate| is_described_with(candidate, lost)),
            closest_spelling(lost, &candidates),
            variants,
        ];
        SimilarNames {
            all: by_sign.iter().flatten().copied().unique().collect(),
            likeliest: by_sign.iter().find(|names| names.len() == 1).map(|names| names[0]),
        }
    }
}

fn names_where<'t>(rows: &[&'t FeatureRow], fits: impl Fn(&FeatureRow) -> bool) -> Vec<&'t str> {
    rows.iter().filter(|row| fits(row)).map(|row| row.name.as_str()).collect()
}

/// Whether the names of `candidate` and `lost` differ only by a suffix after a dash, as
/// `avx10.1-512` and `avx10.1` do, or by the prefix `experimental-`.
fn is_variant_of(candidate: &FeatureRow, lost: &str) -> bool {
    let extends = |long: &str, short: &str| {
        long.strip_prefix(short).is_some_and(|rest| rest.starts_with('-'))
            || long.strip_prefix("experimental-") == Some(short)
    };
    extends(&candidate.name, lost) || extends(lost, &candidate.name)
}

/// Whether two features have the same TableGen `def` name or the same description. LLVM usually
/// keeps one of these when it renames a feature.
fn is_same_record(known: &FeatureRow, candidate: &FeatureRow) -> bool {
    let same_def = known.def.is_some() && known.def == candidate.def;
    let same_text = !known.description.is_empty() && known.description == candidate.description;
    same_def || same_text
}

/// Whether the TableGen `def` of `candidate`, or the subtarget field that it sets, is named after
/// the feature `lost`. For example, `FeatureRDRAND` and `HasRDRAND` are both named after `rdrand`.
fn is_named_after(candidate: &FeatureRow, lost: &str) -> bool {
    let lost = letters_and_digits(lost);
    let def = letters_and_digits(candidate.def.as_deref().unwrap_or_default());
    let field = letters_and_digits(&candidate.field);
    def == format!("feature{lost}") || field == format!("has{lost}")
}

fn letters_and_digits(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "").to_ascii_lowercase()
}

fn is_described_with(candidate: &FeatureRow, lost: &str) -> bool {
    let lost = letters_and_digits(lost);
    candidate.description.split_whitespace().any(|word| letters_and_digits(word) == lost)
}

/// Returns the name among `candidates` whose spelling is closest to `lost`, or an empty list if
/// none is close. The digits must be the same, because names such as `rva20u64` and `rva23u64` are
/// different features.
fn closest_spelling<'t>(lost: &str, candidates: &[&'t FeatureRow]) -> Vec<&'t str> {
    let digits = |name: &str| name.replace(|c: char| !c.is_ascii_digit(), "");
    let mut names: Vec<&str> = candidates.iter().map(|candidate| candidate.name.as_str()).collect();
    names.retain(|name| digits(name) == digits(lost));
    similar::get_close_matches(lost, &names, 1, LIKENESS)
}
