//! Measured versions by arch, as the spans that the runtime's instructions have.

use super::ByArch;
use crate::runtime::{Arch, InstructionArchs, PtxVersion, Span};

/// Folds the versions of each arch into spans. `archs` are all that were measured, each with its
/// own minimum. An arch joins the span before it where that gives the same versions.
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

/// The spans of `by_arch` among the archs that were `tried`.
pub fn spans_among(by_arch: &ByArch, tried: &ByArch) -> Vec<Span> {
    spans(by_arch, tried.iter().map(|(arch, support)| (*arch, Some(support.oldest))))
}

/// The archs of `by_arch` in words, such as `sm_80 and newer` or `no arch`.
pub fn archs_in_words(by_arch: &ByArch, tried: &ByArch) -> String {
    if by_arch.is_empty() {
        return "no arch".to_owned();
    }
    let spans = spans_among(by_arch, tried).leak();
    let measured = Vec::from_iter(tried.keys().copied()).leak();
    InstructionArchs { name: "", spans, measured, asked: None }.to_string()
}
