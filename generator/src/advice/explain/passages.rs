//! Collects the errors of a log that no pattern of `messages` matches, but that refuse something and
//! name an arch or a toolkit. Each is read together with the few lines after it.

use std::collections::HashSet;
use std::ops::{Range, RangeInclusive};

use aho_corasick::AhoCorasick;
use itertools::Itertools;

use super::mentions::{Mention, Reader, is_negation, tokens};
use super::window::Window;
use crate::model::gpus::Products;
use crate::runtime::Table;

/// The number of lines after an error's first line that may belong to it.
const LINES_AFTER: usize = 3;
/// Of a long line, this many bytes are read on each side of the word that makes it an error.
const LINE_REACH: usize = 400;
/// The maximum number of distinct passages that are kept from a log, where a passage is an error
/// line with the few lines after it. The limit bounds memory on a huge log.
const MOST_PASSAGES: usize = 10_000;

/// A line that has none of these, once white space is removed, cannot start a passage.
const TRIGGERS: [&str; 18] = [
    "error",
    "fatal",
    "exception",
    "panic",
    "support",
    "compatible",
    "require",
    "minimum",
    "notbuilt",
    "notcompiled",
    "rebuild",
    "recompile",
    "tooold",
    "need",
    "unknown",
    "unrecognized",
    "wrong",
    "mismatched",
];

/// An error and the lines that belong to it.
pub struct Passage {
    /// The numbers of the log's lines, from the error's first to the last that names something.
    pub lines: RangeInclusive<usize>,
    pub text: String,
    pub reading: Reading,
}

/// All that the general rule needs to know of a passage.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Reading {
    pub mentions: Vec<Mention>,
    /// Whether the passage says that something failed, and does not merely state a requirement.
    pub is_failure: bool,
    /// Whether it refuses one feature on an arch, as in "FP8 is not supported on sm_86", and not
    /// the arch as a whole.
    pub is_about_a_feature: bool,
    /// Whether it says that the code was not built for the GPU, or was built for the wrong one.
    pub says_not_built: bool,
    /// Whether it says that the program does not know the arch.
    pub says_unknown: bool,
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
            if index == 0 && (is_command(line) || !(is_error || refuses(&words) || demands(&words)))
            {
                return;
            }
            if index > 0 && starts_another {
                break;
            }
            all.extend(words);
            ends.push(all.len());
        }
        if !refuses(&all) && !demands(&all) {
            return;
        }
        let mentions = self.reader.mentions(&all);
        let Some((last_token, _)) = mentions.last() else { return };
        let last = ends.partition_point(|end| end <= last_token);
        let words = &all[..ends[last]];
        if !refuses(words) && !demands(words) {
            return;
        }
        let is_feature_phrase = |pair: &[&str]| {
            matches!(
                pair,
                ["supported" | "unsupported" | "available" | "implemented", "on" | "for" | "in"]
            )
        };
        let reading = Reading {
            mentions: mentions.iter().map(|(_, mention)| *mention).unique().collect(),
            is_failure: refuses(words) || words.iter().any(|word| is_error_word(word)),
            is_about_a_feature: words.windows(2).any(is_feature_phrase),
            says_not_built: words.windows(3).any(|three| {
                matches!(three, ["not", "built" | "compiled", "for"] | ["for", "the", "wrong"])
            }),
            says_unknown: words
                .windows(4)
                .any(|four| is_unknown(four[0]) && four[1..].iter().any(|word| is_arch_noun(word))),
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

/// Whether `word` marks a line as an error, as `fatal` and `RuntimeError` do.
fn is_error_word(word: &str) -> bool {
    let is_error = word.ends_with("error") && word != "werror";
    is_error || word.ends_with("exception") || matches!(word, "fatal" | "panic" | "panicked")
}

fn is_arch_noun(word: &str) -> bool {
    matches!(word, "arch" | "architecture" | "compute" | "capability" | "sm")
}

fn is_unknown(word: &str) -> bool {
    matches!(word, "unknown" | "unrecognized")
}

/// Whether `line` is a compiler's command line, whose archs say nothing about an error.
fn is_command(line: &str) -> bool {
    line.contains(" -o ") || line.contains(" -c ")
}

/// Whether the tokens `words` say that something is not supported, or was not built.
fn refuses(words: &[&str]) -> bool {
    words.iter().enumerate().any(|(index, word)| {
        let before = &words[index.saturating_sub(3)..index];
        let is_negated = before.iter().any(|word| is_negation(word));
        match *word {
            "unsupported" | "incompatible" | "rebuild" | "recompile" => true,
            // An error that says "compiled for 3.5 on device with 5.0" complains of the difference.
            "device" if before.last() == Some(&"on") => {
                let earlier = &words[..index];
                earlier.contains(&"compiled") && earlier.iter().any(|word| is_error_word(word))
            }
            "support" | "supports" | "supported" | "compiled" | "built" => {
                is_negated || before.contains(&"only")
            }
            "compatible" | "available" | "implemented" | "kernel" | "kernels" | "cubin"
            | "code" => is_negated,
            _ if is_arch_noun(word) => before.iter().any(|word| {
                is_unknown(word) || matches!(*word, "invalid" | "wrong" | "mismatched")
            }),
            "old" | "low" | "new" => before.last() == Some(&"too"),
            _ => false,
        }
    })
}

/// Whether the tokens `words` state a requirement.
fn demands(words: &[&str]) -> bool {
    let is_demand = |word: &&str| {
        matches!(
            *word,
            "require" | "requires" | "required" | "need" | "needs" | "minimum" | "must" | "least"
        )
    };
    words.iter().any(is_demand)
}
