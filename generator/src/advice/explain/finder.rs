//! Searches a log for a table of message patterns. Aho-Corasick finds the literal prefixes of all
//! patterns in one pass, and a `Template` then matches the rest of each candidate.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use itertools::Itertools;

pub use super::template::Values;
use super::template::{Found, Tails, Template};
use super::window::Window;

/// The maximum number of distinct matches that are kept for one pattern. It bounds memory on a huge
/// log. Matches that turn out to be harmless do not count.
pub const MOST_HITS: usize = 100;
/// The maximum number of matches whose verdict is remembered, so that a repeated match is not judged
/// again.
const MOST_REMEMBERED: usize = 10_000;
/// A prefix with fewer bytes than this, such as `sm_`, could be the end of a longer word. So it
/// does not match directly after a letter.
const SHORT_START: usize = 9;

/// One message pattern. The fields are its alternative literal prefixes, a template for the text
/// that follows the prefix, and the value that a match stands for.
///
/// See `Template` for the syntax of the template. Matching ignores white space and letter case.
pub struct Row<T>(pub &'static [&'static str], pub &'static str, pub T);

/// What the caller of `Finder::search` makes of a match that it has not seen before.
#[derive(Clone, Copy, PartialEq)]
pub enum Worth {
    Keep,
    /// The match means the same as one that was kept, although its values differ.
    Repeat,
    /// The match only has the shape of a known message, as `identifier "x" is undefined` does.
    Harmless,
}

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

pub struct Finder<T: 'static> {
    rows: &'static [Row<T>],
    starts: AhoCorasick,
    /// For each prefix in the automaton `starts`, the index of the row that it belongs to.
    owners: Vec<usize>,
    /// Each row's template. It is compiled on first use, since most logs need few of them.
    templates: Vec<OnceCell<Template>>,
    /// The verdict on recent matches, by row and captured values.
    judged: HashMap<(usize, Values), Worth>,
    /// For each row, the number of its matches in `hits`.
    kept: Vec<usize>,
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
            templates: rows.iter().map(|_| OnceCell::new()).collect(),
            judged: HashMap::new(),
            kept: vec![0; rows.len()],
            hits: Vec::new(),
            is_cut: false,
        }
    }

    /// Records the matches that start within the byte range `new` of `window`, and that `judge`
    /// wants kept. Returns the byte ranges of all matches in the window that are not harmless,
    /// including those that were seen before.
    ///
    /// If two matches start at the same byte, the pattern that is listed first wins. If two
    /// consecutive matches end at the same byte, the one that starts first wins: the driver's error
    /// ends with a whole error of ptxas, which must not be reported again.
    pub fn search(
        &mut self,
        window: &Window,
        new: Range<usize>,
        mut judge: impl FnMut(&T, &Values) -> Worth,
    ) -> Vec<Range<usize>> {
        let starts = self.starts.find_overlapping_iter(&window.text);
        let starts = starts.sorted_by_key(|found| (found.start(), found.pattern()));
        let mut tails: HashMap<usize, Tails> = HashMap::new();
        let mut known: Vec<Range<usize>> = Vec::new();
        let mut last_start = None;
        let mut last_end = None;
        for prefix in starts {
            let start = prefix.start();
            let is_in_a_word = prefix.len() < SHORT_START && window.follows_letter(start);
            if is_in_a_word || last_start == Some(start) {
                continue;
            }
            let row = self.owners[prefix.pattern()];
            let template = self.templates[row].get_or_init(|| Template::new(self.rows[row].1));
            let found = template.match_at(window, prefix.end(), tails.entry(row).or_default());
            let Some(Found { end, values }) = found else { continue };
            last_start = Some(start);
            let is_new = last_end.replace(end) != Some(end) && new.contains(&start);
            if is_new && self.add(row, window, start..end, values, &mut judge) == Worth::Harmless {
                continue;
            }
            known.push(start..end);
        }
        known
    }

    /// Judges a match of row number `row`, unless it was judged before, and keeps it if it is worth
    /// keeping. Returns the verdict.
    fn add(
        &mut self,
        row: usize,
        window: &Window,
        range: Range<usize>,
        values: Values,
        judge: &mut impl FnMut(&T, &Values) -> Worth,
    ) -> Worth {
        let key = (row, values);
        if let Some(worth) = self.judged.get(&key) {
            return *worth;
        }
        // Once a row is known to be cut, nothing more can be learned from its matches.
        if self.kept[row] > MOST_HITS {
            return Worth::Repeat;
        }
        let meaning = &self.rows[row].2;
        let worth = judge(meaning, &key.1);
        if worth == Worth::Keep {
            self.kept[row] += 1;
            if self.kept[row] > MOST_HITS {
                self.is_cut = true;
            } else {
                self.hits.push(Hit {
                    meaning,
                    line: window.line_at(range.start),
                    context: window.line_around(range.start),
                    text: window.spaced(window.whole_words(range)),
                    values: key.1.clone(),
                });
            }
        }
        if self.judged.len() >= MOST_REMEMBERED {
            self.judged.retain(|_, worth| *worth == Worth::Keep);
        }
        self.judged.insert(key, worth);
        worth
    }
}
