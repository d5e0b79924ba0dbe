//! Describes the archs and PTX versions of an intrinsic in English, for generated pages.

use itertools::Itertools;

use crate::measure::{ByArch, spans_among};
use crate::runtime::{Arch, Span, Support};

/// Describes `by_arch`, as in `sm_80 and newer (PTX 7.1)`. `tried` holds every arch and version
/// that was measured. The PTX version is omitted if it is just the oldest one that the arch has.
pub fn gates_in_words(by_arch: &ByArch, tried: &ByArch) -> String {
    if by_arch.is_empty() {
        return "no arch".to_owned();
    }
    let mut parts = spans_among(by_arch, tried).into_iter().map(|span| {
        let Span { first, last, support: Support { oldest, newest } } = span;
        let in_span = tried.range(first..=last).map(|(arch, _)| *arch).collect_vec();
        let is_open_ended = tried.keys().next_back() == Some(&last);
        let archs = range_in_words(&in_span, is_open_ended);
        let versions = match newest {
            Some(newest) => format!(" (PTX {oldest} to {newest})"),
            None if oldest > tried[&first].oldest => format!(" (PTX {oldest})"),
            None => String::new(),
        };
        archs + &versions
    });
    parts.join("; ")
}

/// Names consecutive archs. Only plain archs follow each other in a way that a reader knows, so a
/// range starts and ends at one, and other archs are listed: `sm_80 to sm_90, sm_90a`.
/// `is_open_ended` tells that `archs` reach the newest arch.
fn range_in_words(archs: &[Arch], is_open_ended: bool) -> String {
    let is_plain = |arch: &Arch| *arch == arch.plain();
    let last_plain = archs.iter().rposition(is_plain).unwrap_or_default();
    match archs {
        [first, _, ..] if is_plain(first) && is_open_ended => format!("{first} and newer"),
        [first, ..] if is_plain(first) && last_plain > 1 => {
            format!("{first} to {}", archs[last_plain..].iter().join(", "))
        }
        _ => archs.iter().join(", "),
    }
}
