//! Collects the errors of a log that no pattern of `messages` matches, but that refuse something and
//! name an arch, a toolkit or a driver. Each is read together with the few lines after it.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

use aho_corasick::AhoCorasick;
use itertools::Itertools;

use super::mentions::{Reader, tokens};
use super::reading::Reading;
use super::window::Window;
use super::wording::{TRIGGERS, Wording, complains, is_error_word};
use crate::model::gpus::Products;
use crate::runtime::Table;

/// The number of lines after an error's first line that may belong to it.
const LINES_AFTER: usize = 3;
/// Of a long line, this many bytes are read on each side of the word that makes it an error.
const LINE_REACH: usize = 400;
/// The maximum number of distinct passages that are kept from a log, where a passage is an error
/// line with the few lines after it. The limit bounds memory on a huge log.
const MOST_PASSAGES: usize = 10_000;

/// An error and the lines that belong to it.
pub struct Passage {
    /// The numbers of the log's lines, from the error's first to the last that names something.
    pub lines: RangeInclusive<usize>,
    pub text: String,
    pub reading: Reading,
}

pub struct Passages<'a> {
    triggers: AhoCorasick,
    reader: Reader<'a>,
    seen: HashSet<Reading>,
    /// The last line of the known messages of earlier windows. A long message may reach into this one.
    known_until: usize,
    /// The passages so far, in the log's order. One that reads the same as an earlier one is left out.
    pub found: Vec<Passage>,
    /// Whether passages were dropped because there were more than `MOST_PASSAGES`.
    pub is_cut: bool,
}

impl<'a> Passages<'a> {
    pub fn new(table: &'a Table, products: &'a Products) -> Passages<'a> {
        let triggers = AhoCorasick::builder().ascii_case_insensitive(true).build(TRIGGERS);
        Passages {
            triggers: triggers.expect("the list is small"),
            reader: Reader::new(table, products),
            seen: HashSet::new(),
            known_until: 0,
            found: Vec::new(),
            is_cut: false,
        }
    }

    /// Records the passages that start within the byte range `new` of `window`. `known` holds the
    /// byte ranges of the known messages, whose lines are left alone.
    pub fn search(&mut self, window: &Window, new: Range<usize>, known: &[Range<usize>]) {
        let lines_of =
            |range: &Range<usize>| window.line_at(range.start)..=window.line_at(range.end - 1);
        let mut known_lines: HashSet<usize> = HashSet::new();
        let mut next_line = 0;
        for lines in known.iter().map(lines_of) {
            known_lines.extend(next_line.max(*lines.start())..=*lines.end());
            next_line = next_line.max(lines.end() + 1);
        }
        let known_until = self.known_until;
        let is_known = |offset: usize| {
            let line = window.line_at(offset);
            line <= known_until || known_lines.contains(&line)
        };

        let triggers = self.triggers.find_iter(&window.text).map(|found| found.start());
        let mut read_until = 0;
        for offset in triggers.filter(|offset| new.contains(offset)).collect_vec() {
            if offset < read_until || is_known(offset) {
                continue;
            }
            let mut ranges = vec![window.line_near(offset, LINE_REACH)];
            read_until = ranges[0].end;
            let mut next = read_until;
            // The lines after a long line, such as a compiler's command line, do not belong to it.
            while ranges.len() <= LINES_AFTER
                && next < window.text.len()
                && window.line_range(next).start == next
                && window.line_range(next).len() <= LINE_REACH
                && !is_known(next)
            {
                ranges.push(window.line_range(next));
                next = window.line_range(next).end;
            }
            self.read(window, &ranges);
        }
        let started = known.iter().filter(|range| range.start < new.end);
        self.known_until =
            started.map(|range| *lines_of(range).end()).fold(known_until, usize::max);
    }

    /// Reads the lines at `ranges` as one passage, which ends early at a line that starts another
    /// error. The passage is kept if it refuses something and names an arch or a toolkit.
    fn read(&mut self, window: &Window, ranges: &[Range<usize>]) {
        let texts = ranges.iter().map(|range| window.spaced(range.clone())).collect_vec();
        let lowered = texts.iter().map(|text| text.to_lowercase()).collect_vec();
        let mut all: Vec<&str> = Vec::new();
        // For each line, the number of tokens up to its end.
        let mut ends: Vec<usize> = Vec::new();
        for (index, line) in lowered.iter().enumerate() {
            let words = tokens(line);
            let is_error = words.iter().any(|word| is_error_word(word));
            let starts_another = is_error || words.contains(&"warning") || is_command(line);
            if index == 0 && (is_command(line) || !(is_error || complains(&words))) {
                return;
            }
            if index > 0 && starts_another {
                break;
            }
            all.extend(words);
            ends.push(all.len());
        }
        if !complains(&all) {
            return;
        }
        let mentions = self.reader.mentions(&all);
        let Some((last_token, _)) = mentions.last() else { return };
        let last = ends.partition_point(|end| end <= last_token);
        let words = &all[..ends[last]];
        if !complains(words) {
            return;
        }
        let named = mentions.iter().map(|(index, _)| *index).collect_vec();
        let reading = Reading {
            mentions: mentions.iter().map(|(_, mention)| *mention).unique().collect(),
            wording: Wording::of(words, &named),
        };
        if self.seen.contains(&reading) {
            return;
        }
        if self.seen.len() == MOST_PASSAGES {
            self.is_cut = true;
            return;
        }
        self.seen.insert(reading.clone());
        let lines = window.line_at(ranges[0].start)..=window.line_at(ranges[last].start);
        self.found.push(Passage { lines, text: texts[..=last].join(" "), reading });
    }
}

/// Whether `line` is a compiler's command line, whose archs say nothing about an error.
fn is_command(line: &str) -> bool {
    line.contains(" -o ") || line.contains(" -c ")
}
