//! Describes the archs and PTX versions of an intrinsic in English, for generated pages.

use itertools::Itertools;

use crate::measure::{ByArch, spans_among};
use crate::runtime::{ArchRanges, Span, Support};

/// Describes `by_arch`, as in `sm_80 or newer (PTX 7.1)`. `tried` holds every arch and version
/// that was measured. The PTX version is omitted if it is just the oldest one that the arch has.
pub fn gates_in_words(by_arch: &ByArch, tried: &ByArch) -> String {
    if by_arch.is_empty() {
        return "no arch".to_owned();
    }
    let all = tried.keys().copied().collect_vec();
    let mut parts = spans_among(by_arch, tried).into_iter().map(|span| {
        let Span { first, last, support: Support { oldest, newest } } = span;
        let archs = ArchRanges { all: &all, has: |arch| (first..=last).contains(&arch) };
        let versions = match newest {
            Some(newest) => format!(" (PTX {oldest} to {newest})"),
            None if oldest > tried[&first].oldest => format!(" (PTX {oldest})"),
            None => String::new(),
        };
        format!("{archs}{versions}")
    });
    parts.join("; ")
}
