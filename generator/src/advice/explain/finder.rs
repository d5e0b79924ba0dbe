//! Searches a log for a table of message patterns. Aho-Corasick finds the literal prefixes of all
//! patterns in one pass, and a regular expression then matches the rest of each candidate.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::Range;
use std::str::FromStr;

use aho_corasick::AhoCorasick;
use itertools::Itertools;
use regex_lite::Regex;

use super::window::{REACH, Window};

/// The maximum number of distinct matches that are kept for one pattern. It bounds memory on a huge
/// log.
pub const MOST_HITS: usize = 100;
/// A prefix with fewer bytes than this, such as `sm_`, could be the end of a longer word. So it
/// does not match directly after a letter.
const SHORT_START: usize = 9;

/// One message pattern. The fields are its alternative literal prefixes, a template for the text
/// that follows the prefix, and the value that a match stands for.
///
/// The template may contain the placeholders of `PLACEHOLDERS`, an `[optional part]`, and a choice
/// `<this|that>`. Matching ignores white space and letter case.
pub struct Row<T>(pub &'static [&'static str], pub &'static str, pub T);

/// The placeholders that a template may contain, with their regular expressions. Each one captures
/// a value, except `{..}`, which skips text.
const PLACEHOLDERS: [(&str, &str); 11] = [
    ("{..}", ".*?"),
    ("{arch}", r"((?:sm_|compute_)?\d+[af]?)"),
    ("{archs}", r"((?:(?:sm|compute)_\d+[af]?)+)"),
    ("{version}", r"(\d+\.\d+)"),
    ("{number}", r"(\d[\d.]*)"),
    ("{word}", r"([\w.+|,()-]*)"),
    ("{quoted}", "([^'`]{0,80}?)"),
    ("{dotted}", r"(\w+(?:\.\w+)*)"),
    // PyTorch's list of supported GPUs: any number of lines like "- 8.0 which supports ...".
    ("{lines}", r"((?:.{0,120}?-\d+\.\dwhichsupports)*)"),
    // How ptxas names an instruction in an error. The name can itself contain quotes.
    ("{feature}", r"([^']+(?:'on'[^']+|'\.\w+'modifier)?)"),
    // A line of nvidia-smi's table: the GPU's name, its mode, and the start of its PCI address.
    ("{listed}", r"\d?([A-Z][^|]{1,60}?)(?:On|Off|WDDM|TCC|MCDM)\|[\dA-F]{4,8}:"),
];

/// One match of a pattern in the log.
pub struct Hit<T: 'static> {
    pub meaning: &'static T,
    /// The number of the log's line on which the hit starts.
    pub line: usize,
    pub text: String,
    /// The text of the line on which the match starts. A long line is cut to the part around the
    /// match.
    pub context: String,
    pub values: Values,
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

pub struct Finder<T: 'static> {
    rows: &'static [Row<T>],
    starts: AhoCorasick,
    /// For each prefix in the automaton `starts`, the index of the row that it belongs to.
    owners: Vec<usize>,
    /// The regular expression for each row's template. It is compiled on first use, since most logs
    /// need few of them.
    rests: Vec<OnceCell<Regex>>,
    seen: Vec<HashSet<Values>>,
    /// The matches so far, in the log's order. A match with the same pattern and the same captured
    /// values as an earlier one is left out.
    pub hits: Vec<Hit<T>>,
    /// Whether matches were dropped because one pattern had more than `MOST_HITS` distinct ones.
    pub is_cut: bool,
}

impl<T> Finder<T> {
    pub fn new(rows: &'static [Row<T>]) -> Finder<T> {
        let starts = rows.iter().flat_map(|Row(starts, ..)| *starts);
        let starts = starts.map(|start| start.replace(' ', ""));
        let starts = AhoCorasick::builder().ascii_case_insensitive(true).build(starts);
        let owners = rows.iter().enumerate().flat_map(|(index, row)| vec![index; row.0.len()]);
        Finder {
            rows,
            starts: starts.expect("the table is small"),
            owners: owners.collect(),
            rests: vec![OnceCell::new(); rows.len()],
            seen: vec![HashSet::new(); rows.len()],
            hits: Vec::new(),
            is_cut: false,
        }
    }

    /// Records the matches that start within the byte range `new` of `window`.
    ///
    /// If two matches start at the same byte, the pattern that is listed first wins. If two
    /// consecutive matches end at the same byte, the one that starts first wins: the driver's error
    /// ends with a whole error of ptxas, which must not be reported again.
    pub fn search(&mut self, window: &Window, new: Range<usize>) {
        let starts = self.starts.find_overlapping_iter(&window.text);
        let starts = starts.sorted_by_key(|found| (found.start(), found.pattern()));
        let mut last_start = None;
        let mut last_end = None;
        for found in starts.filter(|found| found.start() < new.end) {
            let start = found.start();
            let is_in_a_word = found.len() < SHORT_START && window.follows_letter(start);
            if is_in_a_word || last_start == Some(start) {
                continue;
            }
            let row = self.owners[found.pattern()];
            let Some((end, values)) = self.rest(row, window, found.end()) else { continue };
            last_start = Some(start);
            if last_end.replace(end) != Some(end) && new.contains(&start) {
                self.add(row, window, start..end, values);
            }
        }
    }

    /// Matches the template of row number `row` at `offset`, which is just after the row's prefix.
    /// Returns the offset at which the match ends, and the captured values.
    fn rest(&self, row: usize, window: &Window, offset: usize) -> Option<(usize, Values)> {
        let pattern = self.rests[row].get_or_init(|| regex(self.rows[row].1));
        let found = pattern.captures(&window.text[offset..window.boundary(offset + REACH)])?;
        let mut end = offset + found[0].len();
        let mut values: Vec<String> = Vec::new();
        for value in found.iter().skip(1) {
            let range = value.map_or(0..0, |value| offset + value.start()..offset + value.end());
            // The window has no white space, so a placeholder at the very end of a template could
            // run on into the next word. Cut it at the end of its own word.
            if range.end == end && !range.is_empty() {
                end = end.min(window.end_of_word(range.start));
            }
            values.push(window.spaced(range.start..range.end.min(end)));
        }
        Some((end, Values(values)))
    }

    fn add(&mut self, row: usize, window: &Window, range: Range<usize>, values: Values) {
        if self.seen[row].contains(&values) {
            return;
        }
        if self.seen[row].len() == MOST_HITS {
            self.is_cut = true;
            return;
        }
        self.seen[row].insert(values.clone());
        self.hits.push(Hit {
            meaning: &self.rows[row].2,
            line: window.line_at(range.start),
            context: window.line_around(range.start),
            text: window.spaced(range),
            values,
        });
    }
}

/// Compiles a row's template into a regular expression that matches text without white space.
fn regex(rest: &str) -> Regex {
    let choice = Regex::new(r"<(.*?)\\\|(.*?)>").expect("the pattern is valid");
    let literal = regex_lite::escape(&rest.replace(' ', ""));
    let mut pattern =
        choice.replace_all(&literal, "(?:$1|$2)").replace(r"\[", "(?:").replace(r"\]", ")?");
    for (placeholder, expression) in PLACEHOLDERS {
        pattern = pattern.replace(&regex_lite::escape(placeholder), expression);
    }
    Regex::new(&format!(r"(?i)\A{pattern}")).expect("each placeholder is a valid pattern")
}
