//! Reads and writes `vendor-td/intrinsics/TAG.txt`, which stores the measured intrinsics of one
//! LLVM.
//!
//! A heading such as `[80..:7.0]` gives archs and PTX versions, and the lines below it name the
//! intrinsics that have them. With one name on each line, a reviewer can diff two releases, and a
//! query can skip the names that it does not need.

use std::fmt::{self, Display};
use std::sync::Arc;

use itertools::Itertools;

use super::record::{Answer, Group, Measurement, Member, NameKind};
use crate::measure::instructions::{parse_support, spell_support};
use crate::measure::{ByArch, Gates, spans_among};
use crate::runtime::{Arch, Span, Spelling};
use crate::support::diagnostic::{Place, Result, Text};
use crate::support::header::MARKER;
use crate::support::terminal::our_command;

const NOWHERE: &str = "nowhere";
const BUT_PTXAS: &str = "; ptxas takes ";
const UNKNOWN: &str = "unknown: ";
const END: &str = "end";
/// The text that follows a name in the file, for each kind of name that is not a plain intrinsic.
const MARKS: [(NameKind, &str); 2] =
    [(NameKind::Overload, " (overload)"), (NameKind::Upgraded, " (old)")];

/// One line of the file with its surrounding whitespace trimmed, and its byte offset for error
/// messages.
#[derive(Clone, Copy)]
struct Line<'t> {
    file: &'t Arc<Text>,
    offset: usize,
    text: &'t str,
}

impl Line<'_> {
    fn place(&self) -> Place {
        self.file.place(self.offset)
    }
}

impl Measurement {
    /// Parses a file of `vendor-td/intrinsics/`. Only the intrinsics for whose name `is_wanted`
    /// returns true are parsed and kept. The names do not include `llvm.nvvm.`.
    pub fn parse(file: &Arc<Text>, is_wanted: impl Fn(&str) -> bool) -> Result<Measurement> {
        let mut offset = 0;
        let lines = file.content.split_inclusive('\n').map(|text| {
            offset += text.len();
            Line { file, offset: offset - text.len(), text: text.trim_ascii() }
        });
        let mut lines = lines.filter(|line| !line.text.is_empty() && !line.text.starts_with('#'));
        let mut value = |key: &str| {
            let line = lines.next().unwrap_or(Line { file, offset: 0, text: "" });
            let missing =
                || line.place().error(format!("expected a line that starts with `{key}`"));
            line.text.strip_prefix(key).map(|rest| (line.place(), rest.trim())).ok_or_else(missing)
        };
        let llvm = value("llvm").and_then(|(place, text)| place.parse(text))?;
        let ptxas = value("ptxas").and_then(|(place, text)| place.parse(text))?;
        let tried = value("tried").and_then(|(place, text)| parse_tried(text, &place))?;

        let mut groups: Vec<Group> = Vec::new();
        // A heading is parsed only when a wanted name is found below it, which keeps queries fast.
        let mut unparsed: Option<Line<'_>> = None;
        while let Some(line) = lines.next() {
            if line.text.starts_with('[') {
                unparsed = Some(line);
            } else if line.text == END && lines.next().is_none() {
                return Ok(Measurement { llvm, ptxas, tried, groups });
            } else if is_wanted(line.text.split_once(' ').map_or(line.text, |(name, _)| name)) {
                if let Some(heading) = unparsed.take() {
                    groups.push(Group {
                        answer: parse_answer(heading, &tried)?,
                        members: Vec::new(),
                    });
                }
                let no_answer = || line.place().error("expected an answer in brackets");
                groups.last_mut().ok_or_else(no_answer)?.members.push(parse_member(line)?);
            }
        }
        let error = file.place(file.content.len()).error(format!("the last line is not `{END}`"));
        let command = our_command("measure --ptxas PATH --clang PATH");
        Err(error.help(format!("restore the file, or remake it with `{command}`")))
    }
}

/// Parses the list of archs and PTX versions that were tried, such as `75:6.3-9.0 80:7.0-9.0`.
fn parse_tried(words: &str, place: &Place) -> Result<ByArch> {
    let cell = |word: &str| {
        let (arch, versions) = word.split_once(':').unwrap_or((word, ""));
        Ok((place.parse(arch)?, parse_support(versions, place)?))
    };
    words.split_whitespace().map(cell).collect()
}

/// Parses a heading such as `[80..:7.0]`, `[75..:6.5; ptxas takes 80..:7.0]` or `[unknown:
/// REASON]`.
fn parse_answer(line: Line<'_>, tried: &ByArch) -> Result<Answer> {
    let place = line.place();
    let text = line.text.trim_matches(['[', ']']);
    if let Some(why) = text.strip_prefix(UNKNOWN) {
        if !why.chars().all(|c| c.is_ascii_alphanumeric() || " ,".contains(c)) {
            return Err(place.error("a reason has only letters, digits, spaces and commas"));
        }
        return Ok(Answer::NotProbed(why.to_owned()));
    }
    let (selects, works) = text.split_once(BUT_PTXAS).unwrap_or((text, text));
    let selects = parse_spans(selects, tried, &place)?;
    Ok(Answer::Gated(Gates { selects, works: parse_spans(works, tried, &place)? }))
}

/// Parses a list of archs and PTX versions. `90a:8.0` is sm_90a from PTX 8.0 on, `30..62:6.0-6.3`
/// is a range of both, and `80..:7.0` is sm_80 and every later arch in `tried`.
fn parse_spans(words: &str, tried: &ByArch, place: &Place) -> Result<ByArch> {
    let mut found = ByArch::new();
    for word in words.split_whitespace().filter(|word| *word != NOWHERE) {
        let malformed = || place.error(format!("expected ARCHS:VERSIONS, not `{word}`"));
        let (archs, versions) = word.split_once(':').ok_or_else(malformed)?;
        let support = parse_support(versions, place)?;
        let (first, last) = archs.split_once("..").unwrap_or((archs, archs));
        let last: Option<Arch> = if last.is_empty() { None } else { Some(place.parse(last)?) };
        for (arch, tried_versions) in tried.range(place.parse::<Arch>(first)?..) {
            if last.is_none_or(|last| *arch <= last) {
                found.insert(*arch, support.at_least(Some(tried_versions.oldest)));
            }
        }
    }
    Ok(found)
}

/// Parses the line of one intrinsic, such as `nanosleep` or `fabs.f16 (overload) = half
/// @.f16(half)`.
fn parse_member(line: Line<'_>) -> Result<Member> {
    let (name, call) = match line.text.split_once(" = ") {
        Some((name, call)) => (name, Some(line.place().parse(call)?)),
        None => (line.text, None),
    };
    let marked = MARKS.iter().find_map(|(kind, mark)| Some((name.strip_suffix(mark)?, *kind)));
    let (name, kind) = marked.unwrap_or((name, NameKind::Listed));
    // The name is copied into shell commands and Markdown, so it must not contain anything that
    // needs escaping.
    if !name.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'.' || c == b'_') {
        return Err(line.place().error("a name has only letters, digits, `.` and `_`"));
    }
    Ok(Member { name: name.to_owned(), kind, call })
}

/// Formats `by_arch` as a list such as `89:8.1 90..:7.8`. This is the inverse of `parse_spans`.
fn spell_spans(by_arch: &ByArch, tried: &ByArch) -> String {
    if by_arch.is_empty() {
        return NOWHERE.to_owned();
    }
    let word = |Span { first, last, support }: Span| {
        let end = match last {
            _ if last == first => String::new(),
            _ if tried.keys().next_back() == Some(&last) => "..".to_owned(),
            _ => format!("..{}", last.spelled(Spelling::Cmake)),
        };
        format!("{}{end}:{}", first.spelled(Spelling::Cmake), spell_support(Some(&support)))
    };
    spans_among(by_arch, tried).into_iter().map(word).join(" ")
}

fn spell_answer(answer: &Answer, tried: &ByArch) -> String {
    match answer {
        Answer::NotProbed(why) => format!("{UNKNOWN}{why}"),
        Answer::Gated(Gates { selects, works }) if selects == works => spell_spans(works, tried),
        Answer::Gated(Gates { selects, works }) => {
            format!("{}{BUT_PTXAS}{}", spell_spans(selects, tried), spell_spans(works, tried))
        }
    }
}

/// Formats the measurement as the text of its file in `vendor-td/intrinsics/`.
impl Display for Measurement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Measurement { llvm, ptxas, tried, groups } = self;
        let cell = |(arch, support): (&Arch, _)| {
            format!("{}:{}", arch.spelled(Spelling::Cmake), spell_support(Some(support)))
        };
        let cells = tried.iter().map(cell).join(" ");
        write!(
            f,
            "\
# {MARKER}. Do not edit; remake it with `cargo xtask measure`.
#
# `[80..:7.0]`: LLVM selects the `llvm.nvvm` intrinsics below it on sm_80 and each later arch that was
# tried, from PTX 7.0 or the arch's own minimum on. ptxas takes the result, unless the line says less.
# `= CALL` is the call that was measured. `(old)` marks a name that LLVM upgrades as it reads it.

llvm {llvm}
ptxas {ptxas}
tried {cells}
"
        )?;
        let spelled = groups.iter().map(|group| (spell_answer(&group.answer, tried), group));
        for (answer, group) in spelled.sorted_by(|a, b| a.0.cmp(&b.0)) {
            writeln!(f, "\n[{answer}]")?;
            for Member { name, kind, call } in &group.members {
                let mark =
                    MARKS.iter().find(|(marked, _)| marked == kind).map_or("", |(_, mark)| mark);
                match call {
                    Some(call) => writeln!(f, "{name}{mark} = {call}")?,
                    None => writeln!(f, "{name}{mark}")?,
                }
            }
        }
        writeln!(f, "\n{END}")
    }
}
