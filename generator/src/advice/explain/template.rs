//! Matches the part of a message pattern that follows its literal prefix.

use std::cell::OnceCell;
use std::str::FromStr;

use regex_lite::Regex;

use super::window::{REACH, Window};

/// The placeholders that a template may contain, with their regular expressions. Each one captures
/// a value, except `{source}`.
const PLACEHOLDERS: [(&str, &str); 16] = [
    ("{arch}", r"((?:sm_|compute_)?\d+[af]?)"),
    ("{archs}", r"((?:(?:sm|compute)_\d+[af]?)+)"),
    ("{version}", r"(\d+\.\d+)"),
    ("{number}", r"(\d[\d.]*)"),
    ("{word}", r"([\w.+|,()-]*)"),
    ("{quoted}", "([^'`]{0,80}?)"),
    ("{dotted}", r"(\w+(?:\.\w+)*)"),
    // A name in C++, which may have namespaces.
    ("{name}", r"([\w:]+)"),
    // The types of a call's arguments in C++, and one of CUDA's 16-bit floating-point types.
    ("{types}", r"([^()]{1,160})"),
    ("{half}", r"((?:__)?(?:half|nv_bfloat16)2?)"),
    // The line of source code that a compiler may show under its error. It is skipped.
    ("{source}", r#"[^"]{0,160}?"#),
    // A node of LLVM's selection DAG, as in `t5: i32,ch = AtomicLoad`, and the memory access that
    // may follow it, as in `<(load acquire (s32) from %ir.p)>`.
    ("{node}", r"\w{1,20}:[\w,]{1,40}=([\w:]{1,80})"),
    ("{access}", r"<\(([^>]{0,160})>"),
    // PyTorch's list of supported GPUs: any number of lines like "- 8.0 which supports ...".
    ("{lines}", r"((?:.{0,120}?-\d+\.\dwhichsupports)*)"),
    // How ptxas names an instruction in an error. The name can itself contain quotes.
    ("{feature}", r"([^']+(?:'on'[^']+|'\.\w+'modifier)?)"),
    // A line of nvidia-smi's table: the GPU's name, its mode, and the start of its PCI address.
    ("{listed}", r"\d?([A-Z][^|]{1,60}?)(?:On|Off|WDDM|TCC|MCDM)\|[\dA-F]{4,8}:"),
];

/// The compiled form of a template, such as `{version}; current version is '{version}'`.
///
/// A template may contain the placeholders of `PLACEHOLDERS`, an `[optional part]`, and a choice
/// `<this|that>`. `{..}` skips any text up to the next match of what follows it, which must start
/// with literal text. `{..?}` does the same, but what follows it may be missing.
pub struct Template {
    head: Regex,
    /// The parts that follow each `{..}` or `{..?}`.
    tails: Vec<Tail>,
}

struct Tail {
    /// The literal text that the part starts with, in lower case and without spaces.
    start: String,
    pattern: Regex,
    is_optional: bool,
}

/// The texts that a pattern's placeholders captured, in order.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Values(pub Vec<String>);

impl Values {
    /// The text that placeholder number `index` captured, with one space between its words.
    pub fn words(&self, index: usize) -> &str {
        &self.0[index]
    }

    /// The text that placeholder number `index` captured, with all spaces removed. This rejoins a
    /// name that the terminal wrapped over two lines.
    pub fn name(&self, index: usize) -> String {
        self.0[index].replace(' ', "")
    }

    pub fn at<V: FromStr>(&self, index: usize) -> Option<V> {
        self.name(index).parse().ok()
    }
}

/// A match of a template, or of one of its parts.
#[derive(Clone)]
pub struct Found {
    /// The offset in the window at which the match ends.
    pub end: usize,
    pub values: Values,
}

/// For each tail of one template, all its matches in one window, with the offsets of their starts.
///
/// They are searched once for the whole window. If each candidate scanned ahead for itself, a log
/// that repeats a message's first line would be read thousands of times over.
#[derive(Default)]
pub struct Tails(OnceCell<Vec<Vec<(usize, Found)>>>);

impl Template {
    pub fn new(template: &str) -> Template {
        let template = template.replace(' ', "");
        let mut parts = template.split("{..");
        let head = regex(parts.next().unwrap_or_default());
        let tail = |part: &str| {
            let is_optional = part.starts_with('?');
            let part = part.trim_start_matches(['?', '}']);
            let start = part.split(['{', '[', '<']).next().unwrap_or_default();
            Tail { start: start.to_ascii_lowercase(), pattern: regex(part), is_optional }
        };
        Template { head, tails: parts.map(tail).collect() }
    }

    /// Matches the template at `offset` of `window`. `cache` must be the same value for all calls
    /// with this template and this window.
    pub fn match_at(&self, window: &Window, offset: usize, cache: &Tails) -> Option<Found> {
        let mut found = capture(&self.head, window, offset)?;
        let all =
            cache.0.get_or_init(|| self.tails.iter().map(|tail| tail.all_in(window)).collect());
        for (tail, matches) in self.tails.iter().zip(all) {
            let next = matches.get(matches.partition_point(|(start, _)| *start < found.end));
            match next.filter(|(_, next)| next.end <= offset + REACH) {
                Some((_, next)) => {
                    found.end = next.end;
                    found.values.0.extend_from_slice(&next.values.0);
                }
                None if tail.is_optional => {
                    let captures = tail.pattern.captures_len() - 1;
                    found.values.0.extend(vec![String::new(); captures]);
                }
                None => return None,
            }
        }
        Some(found)
    }
}

impl Tail {
    /// Every match of this part in `window`, with the offset of its start.
    fn all_in(&self, window: &Window) -> Vec<(usize, Found)> {
        let text = window.text.to_ascii_lowercase();
        let starts = text.match_indices(&self.start).map(|(start, _)| start);
        starts.filter_map(|start| Some((start, capture(&self.pattern, window, start)?))).collect()
    }
}

/// Matches `pattern` at `offset` of `window`, and restores the spaces in the captured values.
fn capture(pattern: &Regex, window: &Window, offset: usize) -> Option<Found> {
    let found = pattern.captures(&window.text[offset..window.boundary(offset + REACH)])?;
    let mut end = offset + found[0].len();
    let mut values: Vec<String> = Vec::new();
    for value in found.iter().skip(1) {
        let range = value.map_or(0..0, |value| offset + value.start()..offset + value.end());
        // The window has no white space, so a placeholder at the very end of a template could run
        // on into the next word. Cut it at the end of its own word.
        if range.end == end && !range.is_empty() {
            end = end.min(window.end_of_word(range.start));
        }
        values.push(window.spaced(range.start..range.end.min(end)));
    }
    Some(Found { end, values: Values(values) })
}

/// Compiles a part of a template, which has no spaces and no `{..}`, into a regular expression that
/// matches at the start of a text.
fn regex(part: &str) -> Regex {
    let choice = Regex::new(r"<(.*?)\\\|(.*?)>").expect("the pattern is valid");
    let literal = regex_lite::escape(part);
    let mut pattern =
        choice.replace_all(&literal, "(?:$1|$2)").replace(r"\[", "(?:").replace(r"\]", ")?");
    for (placeholder, expression) in PLACEHOLDERS {
        pattern = pattern.replace(&regex_lite::escape(placeholder), expression);
    }
    Regex::new(&format!(r"(?i)\A{pattern}")).expect("each placeholder is a valid pattern")
}
