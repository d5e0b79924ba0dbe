//! Compresses a map from archs to PTX versions into spans. A span is a run of neighbouring archs
//! with the same versions, such as "sm_80 to sm_90, from PTX 7.0".

use super::ByArch;
use crate::runtime::{Arch, ArchRanges, PtxVersion, Span};

/// Compresses `by_arch` into spans of neighbouring archs. `archs` lists every measured arch in
/// order, each with its minimum PTX version. Versions below that minimum are ignored, so "sm_80
/// from PTX 7.0" and "sm_86 from PTX 7.1" form one span, because 7.1 is the minimum of sm_86.
pub fn spans(
    by_arch: &ByArch,
    archs: impl IntoIterator<Item = (Arch, Option<PtxVersion>)>,
) -> Vec<Span> {
    let mut spans: Vec<Span> = Vec::new();
    let mut previous = None;
    for (arch, minimum) in archs {
        if let Some(&support) = by_arch.get(&arch) {
            let gives_the_same =
                |span: &Span| span.support.at_least(minimum) == support.at_least(minimum);
            match spans.last_mut() {
                Some(span) if Some(span.last) == previous && gives_the_same(span) => {
                    span.last = arch
                }
                _ => spans.push(Span { first: arch, last: arch, support }),
            }
        }
        previous = Some(arch);
    }
    spans
}

/// Compresses `by_arch` into spans of neighbouring archs. `tried` holds every arch that was
/// measured, and its oldest version for an arch is taken as that arch's minimum.
pub fn spans_among(by_arch: &ByArch, tried: &ByArch) -> Vec<Span> {
    spans(by_arch, tried.iter().map(|(arch, support)| (*arch, Some(support.oldest))))
}

/// Describes the archs of `by_arch` for a message, as in `sm_80 or newer` or `no arch`. `tried`
/// holds every arch that was measured.
pub fn archs_in_words(by_arch: &ByArch, tried: &ByArch) -> String {
    if by_arch.is_empty() {
        return "no arch".to_owned();
    }
    let all = Vec::from_iter(tried.keys().copied());
    ArchRanges { all: &all, has: |arch| by_arch.contains_key(&arch) }.to_string()
}
