//! Finds the range of PTX versions at which a tool accepts some code, without trying every version.
//!
//! An instruction is added in one PTX version and may be removed in a later one, so the versions
//! that work form one range. For the same reason, an error that occurs at two versions occurs at
//! every version between them.

use crate::measure::{Complaint, Outcome};
use crate::runtime::PtxVersion;
use crate::support::diagnostic::Result;

/// Finds the range of `versions` that works. `versions` must be sorted and not empty. `errors_at`
/// runs the tool at one version and returns its errors, so an empty list means that the version
/// works.
pub fn search(
    versions: &[PtxVersion],
    errors_at: impl Fn(PtxVersion) -> Result<Vec<Complaint>>,
) -> Result<Outcome> {
    let works = |index: usize| Ok(errors_at(versions[index])?.is_empty());
    let last = versions.len() - 1;
    let at_first = errors_at(versions[0])?;
    let at_last = if last == 0 { at_first.clone() } else { errors_at(versions[last])? };

    let mut lasting = at_last.clone();
    lasting.retain(|error| at_first.contains(error));
    if !lasting.is_empty() {
        return Ok(Outcome::Fails(lasting));
    }
    let working = if at_first.is_empty() {
        Some(0)
    } else if at_last.is_empty() {
        Some(last)
    } else {
        any_between((0, &at_first), (last, &at_last), &|index| errors_at(versions[index]))?
    };
    let Some(working) = working else { return Ok(Outcome::Fails(at_last)) };
    let oldest = if at_first.is_empty() { 0 } else { bisect(working, 0, works)? };
    let newest = if at_last.is_empty() { last } else { bisect(working, last, works)? };
    Ok(Outcome::Works { oldest: versions[oldest], newest: versions[newest] })
}

/// Bisects between the index `good`, which is known to work, and the index `bad`, which is known to
/// fail. Returns the working index that is nearest to `bad`. Either of the two may be the greater.
pub fn bisect(
    mut good: usize,
    mut bad: usize,
    mut works: impl FnMut(usize) -> Result<bool>,
) -> Result<usize> {
    while good.abs_diff(bad) > 1 {
        let middle = good.midpoint(bad);
        if works(middle)? {
            good = middle;
        } else {
            bad = middle;
        }
    }
    Ok(good)
}

/// Finds an index that works between `low` and `high`, which are two indices that fail, each with
/// its errors.
fn any_between(
    low: (usize, &[Complaint]),
    high: (usize, &[Complaint]),
    errors_at: &impl Fn(usize) -> Result<Vec<Complaint>>,
) -> Result<Option<usize>> {
    let shares_an_error = low.1.iter().any(|error| high.1.contains(error));
    if shares_an_error || high.0 - low.0 <= 1 {
        return Ok(None);
    }
    let middle = low.0.midpoint(high.0);
    let errors = errors_at(middle)?;
    if errors.is_empty() {
        return Ok(Some(middle));
    }
    match any_between(low, (middle, &errors), errors_at)? {
        Some(found) => Ok(Some(found)),
        None => any_between((middle, &errors), high, errors_at),
    }
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    #[test]
    fn every_range_of_versions_is_found_and_so_is_an_empty_one() {
        for (last, from, to) in iproduct!(60..=66, 59..=67, 59..=67) {
            let versions: Vec<PtxVersion> = (60..=last).map(PtxVersion::new).collect();
            let outcome = search(&versions, |version| {
                let mut errors = Vec::new();
                if version.number() < from {
                    errors.push(Complaint { line: None, message: "too old".to_owned() });
                }
                if version.number() > to {
                    errors.push(Complaint { line: None, message: "too new".to_owned() });
                }
                Ok(errors)
            });
            let oldest = PtxVersion::new(from.max(60));
            let newest = PtxVersion::new(to.min(last));
            match outcome.unwrap() {
                Outcome::Fails(errors) => assert!(oldest > newest && !errors.is_empty()),
                found => assert_eq!(found, Outcome::Works { oldest, newest }),
            }
        }
    }
}
