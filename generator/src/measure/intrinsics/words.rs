//! An intrinsic's archs and PTX versions in words, for pages.

use itertools::Itertools;

use crate::measure::{ByArch, spans_among};
use crate::runtime::{Span, Support};

/// The words, such as `sm_80 and newer (PTX 7.1)`. A version that is only its archs' minimum is left out.
pub fn gates_in_words(by_arch: &ByArch, tried: &ByArch) -> String {
    if by_arch.is_empty() {
        return "no arch".to_owned();
    }
    let mut parts = spans_among(by_arch, tried).into_iter().map(|span| {
        let Span { first, last, support: Support { oldest, newest } } = span;
        let archs = match last {
            _ if last == first => first.to_string(),
            _ if first == first.plain() && tried.keys().next_back() == Some(&last) => {
                format!("{first} and newer")
            }
            _ => format!("{first} to {last}"),
        };
        let versions = match newest {
            Some(newest) => format!(" (PTX {oldest} to {newest})"),
            None if oldest > tried[&first].oldest => format!(" (PTX {oldest})"),
            None => String::new(),
        };
        archs + &versions
    });
    parts.join(", ")
}
