//! What LLVM may call a feature that it does not know by the name that rustc passes.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::advice::History;
use crate::llvm::extract::FeatureRow;
use crate::llvm::extract::target::Target;

/// How much of two names must be alike, from 0 to 1.
const LIKENESS: f32 = 0.75;

pub struct SimilarNames<'t> {
    /// Each name with any sign of being the lost one. The strongest signs come first.
    pub all: Vec<&'t str>,
    /// The name that the strongest sign singles out, if one does.
    pub likeliest: Option<&'t str>,
}

impl<'t> SimilarNames<'t> {
    /// A feature that rustc passes for something else, one of `in_use`, is never among them.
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
            // A feature that some LLVM has beside the lost one is another feature.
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

/// Whether one name is a variant of the other: `avx10.1-512` of `avx10.1`, or `experimental-x` of `x`.
fn is_variant_of(candidate: &FeatureRow, lost: &str) -> bool {
    let extends = |long: &str, short: &str| {
        long.strip_prefix(short).is_some_and(|rest| rest.starts_with('-'))
            || long.strip_prefix("experimental-") == Some(short)
    };
    extends(&candidate.name, lost) || extends(lost, &candidate.name)
}

/// Whether two records share their `def` or their description, which a rename mostly keeps.
fn is_same_record(known: &FeatureRow, candidate: &FeatureRow) -> bool {
    let same_def = known.def.is_some() && known.def == candidate.def;
    let same_text = !known.description.is_empty() && known.description == candidate.description;
    same_def || same_text
}

/// Whether the record or its field is named after `lost`, as `HasRDRAND` is after `rdrand`.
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

/// The name that is spelt most like `lost`, if any. A name with other digits, as `rva20u64` beside
/// `rva23u64`, is another feature.
fn closest_spelling<'t>(lost: &str, candidates: &[&'t FeatureRow]) -> Vec<&'t str> {
    let digits = |name: &str| name.replace(|c: char| !c.is_ascii_digit(), "");
    let mut names: Vec<&str> = candidates.iter().map(|candidate| candidate.name.as_str()).collect();
    names.retain(|name| digits(name) == digits(lost));
    similar::get_close_matches(lost, &names, 1, LIKENESS)
}
