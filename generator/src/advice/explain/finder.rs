//! Finds the rows of a table of patterns in a log.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::Range;
use std::str::FromStr;

use aho_corasick::AhoCorasick;
use itertools::Itertools;
use regex_lite::Regex;

use super::window::{REACH, Window};

/// The most hits with different values that are kept for one row.
pub const MOST_HITS: usize = 100;
/// A start that is shorter than this counts only where no letter stands before it.
const SHORT_START: usize = 9;

/// A pattern and what it means. The pattern is one of some starts, and then a rest that may hold
/// `PLACEHOLDERS`, an `[optional part]`, and `<this|that>`. White space and letter case do not count.
pub struct Row<T>(pub &'static [&'static str], pub &'static str, pub T);

/// Each but `{..}` is a value of the hit.
const PLACEHOLDERS: [(&str, &str); 11] = [
    ("{..}", ".*?"),
    ("{arch}", r"((?:sm_|compute_)?\d+[af]?)"),
    ("{archs}", r"((?:(?:sm|compute)_\d+[af]?)+)"),
    ("{version}", r"(\d+\.\d+)"),
    ("{number}", r"(\d[\d.]*)"),
    ("{word}", r"([\w.+|,()-]*)"),
    ("{quoted}", "([^'`]{0,80}?)"),
    ("{dotted}", r"(\w+(?:\.\w+)*)"),
    // PyTorch's lines of capabilities, to the last of them.
    ("{lines}", r"((?:.{0,120}?-\d+\.\dwhichsupports)*)"),
    // ptxas's words for an instruction, some of which hold quotes.
    ("{feature}", r"([^']+(?:'on'[^']+|'\.\w+'modifier)?)"),
    // A GPU in nvidia-smi's table: its name, a mode, and the start of its bus id.
    ("{listed}", r"\d?([A-Z][^|]{1,60}?)(?:On|Off|WDDM|TCC|MCDM)\|[\dA-F]{4,8}:"),
];

pub struct Hit<T: 'static> {
    pub meaning: &'static T,
    /// The number of the log's line on which the hit starts.
    pub line: usize,
    pub text: String,
    /// The line that the hit starts on.
    pub context: String,
    pub values: Values,
}

/// The texts that a row's placeholders matched.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Values(pub Vec<String>);

impl Values {
    /// The value as it stands in the log.
    pub fn words(&self, index: usize) -> &str {
        &self.0[index]
    }

    /// The value with no space in it, as a wrapped name needs it.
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
    /// The index of the row of each of `starts`.
    owners: Vec<usize>,
    /// Each row's rest. Few are ever needed.
    rests: Vec<OnceCell<Regex>>,
    seen: Vec<HashSet<Values>>,
    /// In the log's order, and each row once for the same values.
    pub hits: Vec<Hit<T>>,
    /// Whether a row had more than `MOST_HITS`.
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

    /// Adds the hits that start in the range `new`. Of hits with one start or one end, the first
    /// counts: the driver's message ends with ptxas's.
    pub fn search(&mut self, window: &Window, new: Range<usize>) {
        let starts = self.starts.find_overlapping_iter(&window.text);
        let starts = starts.sorted_by_key(|found| (found.start(), found.pattern()));
        let (mut last_start, mut last_end) = (None, None);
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

    /// The end and the values of the row's rest, if it stands at `offset`.
    fn rest(&self, row: usize, window: &Window, offset: usize) -> Option<(usize, Values)> {
        let pattern = self.rests[row].get_or_init(|| regex(self.rows[row].1));
        let found = pattern.captures(&window.text[offset..window.boundary(offset + REACH)])?;
        let mut end = offset + found[0].len();
        let mut values: Vec<String> = Vec::new();
        for value in found.iter().skip(1) {
            let range = value.map_or(0..0, |value| offset + value.start()..offset + value.end());
            // Only white space ends a value that nothing follows.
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

fn regex(rest: &str) -> Regex {
    let choice = Regex::new(r"<(.*?)\\\|(.*?)>").expect("the pattern is valid");
    let literal = regex_lite::escape(&rest.replace(' ', ""));
    let mut pattern =
        choice.replace_all(&literal, "(?:$1|$2)").replace(r"\[", "(?:").replace(r"\]", ")?");
    for (placeholder, own) in PLACEHOLDERS {
        pattern = pattern.replace(&regex_lite::escape(placeholder), own);
    }
    Regex::new(&format!(r"(?i)\A{pattern}")).expect("each placeholder is a valid pattern")
}
