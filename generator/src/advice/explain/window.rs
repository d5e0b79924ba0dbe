//! Reads a log as a stream, and keeps only a sliding window of it in memory. White space is removed
//! from the window, so a message still matches if a terminal wrapped it in the middle of a word.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use anstream::adapter::StripBytes;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The maximum length of one match, in bytes. It is generous, because the output of other processes
/// of a parallel job may be interleaved with the message.
pub const REACH: usize = 4096;
/// The window is searched when it has grown to this many bytes. A longer line is read in pieces of
/// this size.
const BATCH: usize = 64 << 10;
/// When a long line is quoted, this many bytes are shown on each side of the match.
const CONTEXT: usize = 60;
/// This many bytes that were already searched stay in the window, so that the start of a line can
/// still be quoted.
const HISTORY: usize = 512;

/// A stretch of the log, without white space and terminal escapes.
#[derive(Default)]
pub struct Window {
    pub text: String,
    /// The offset in `text` and the line number of each word, in order. They let us restore the
    /// spaces.
    words: Vec<Word>,
}

struct Word {
    start: usize,
    line: usize,
}

/// Reads `log` to its end, and calls `search` on each successive window, with the byte range that
/// no earlier call has covered. The window extends `REACH` bytes past that range, unless the log
/// ends first, so a match that starts in the range is complete.
pub fn slide(log: impl Read, mut search: impl FnMut(&Window, Range<usize>)) -> io::Result<()> {
    let mut log = BufReader::new(DecodeReaderBytesBuilder::new().strip_bom(true).build(log));
    let mut window = Window::default();
    let mut escapes = StripBytes::new();
    let mut piece: Vec<u8> = Vec::new();
    let mut line = 1;
    let mut searched = 0;
    let mut is_in_word = false;
    while log.by_ref().take(BATCH as u64).read_until(b'\n', &mut piece)? > 0 {
        let shown = escapes.strip_next(&piece).collect::<Vec<&[u8]>>().concat();
        is_in_word = window.push(&String::from_utf8_lossy(&shown), line, is_in_word);
        if piece.ends_with(b"\n") {
            line += 1;
            is_in_word = false;
            // Reset the parser at each line, so that an unterminated escape sequence cannot hide
            // the rest.
            escapes = StripBytes::new();
        }
        piece.clear();
        if window.text.len() > BATCH {
            let end = window.boundary(window.text.len() - REACH);
            search(&window, searched..end);
            searched = window.forget_before(end);
        }
    }
    search(&window, searched..window.text.len());
    Ok(())
}

impl Window {
    /// Appends `piece`, which is all or part of line number `line`. `is_in_word` says whether the
    /// previous piece ended in the middle of a word, and the result says the same of this piece.
    fn push(&mut self, piece: &str, line: usize, mut is_in_word: bool) -> bool {
        // Python and JSON escape a tool's output with backslashes when they quote it. Undo that, but
        // keep the backslashes of a Windows path.
        let piece = if piece.contains("\\n") {
            Cow::Owned(piece.split_inclusive(' ').map(unescape_line_breaks).collect())
        } else {
            Cow::Borrowed(piece)
        };
        for (offset, character) in piece.char_indices() {
            let is_escaped = |next: char| matches!(next, '\\' | '\'' | '"') || next.is_whitespace();
            if character == '\\' && piece[offset + 1..].starts_with(is_escaped) {
                continue;
            }
            // Pretty-printers draw a box of `│` around a traceback. Treat it as white space.
            if character.is_whitespace() || character == '│' {
                is_in_word = false;
                continue;
            }
            if !is_in_word {
                self.words.push(Word { start: self.text.len(), line });
                is_in_word = true;
            }
            self.text.push(if matches!(character, '‘' | '’') { '\'' } else { character });
        }
        is_in_word
    }

    /// Discards the text before `offset`, except for the last `HISTORY` bytes of it. Returns the
    /// new offset of the byte that was at `offset`.
    fn forget_before(&mut self, offset: usize) -> usize {
        let cut = self.boundary(offset - HISTORY);
        self.text.drain(..cut);
        self.words.drain(..self.word_at(cut));
        for word in &mut self.words {
            word.start = word.start.saturating_sub(cut);
        }
        offset - cut
    }

    /// Rounds `offset` down to a UTF-8 character boundary within the text.
    pub fn boundary(&self, offset: usize) -> usize {
        let offset = offset.min(self.text.len());
        (0..=offset).rfind(|index| self.text.is_char_boundary(*index)).unwrap_or(0)
    }

    fn word_at(&self, offset: usize) -> usize {
        self.words.partition_point(|word| word.start <= offset).saturating_sub(1)
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.words[self.word_at(offset)].line
    }

    /// The offset just past the end of the word that contains the byte at `offset`.
    pub fn end_of_word(&self, offset: usize) -> usize {
        self.words.get(self.word_at(offset) + 1).map_or(self.text.len(), |next| next.start)
    }

    /// Whether a letter stands directly before `offset`, in the same word.
    pub fn follows_letter(&self, offset: usize) -> bool {
        let start = self.words[self.word_at(offset)].start;
        self.text[start..offset].ends_with(char::is_alphabetic)
    }

    /// The text of `range`, with one space between its words.
    pub fn spaced(&self, range: Range<usize>) -> String {
        let mut words: Vec<&str> = Vec::new();
        let mut start = range.start;
        while start < range.end {
            let end = self.end_of_word(start).min(range.end);
            words.push(&self.text[start..end]);
            start = end;
        }
        words.join(" ")
    }

    /// The byte range of the line that contains the byte at `offset`, as far as the window has it.
    pub fn line_range(&self, offset: usize) -> Range<usize> {
        let line = self.line_at(offset);
        let first = self.words.partition_point(|word| word.line < line);
        let next = self.words.partition_point(|word| word.line <= line);
        let end = self.words.get(next).map_or(self.text.len(), |word| word.start);
        self.words[first].start..end
    }

    /// The byte range of the line that contains the byte at `offset`, cut to about `reach` bytes on
    /// each side of that byte.
    pub fn line_near(&self, offset: usize, reach: usize) -> Range<usize> {
        let line = self.line_range(offset);
        let start = self.boundary(line.start.max(offset.saturating_sub(reach)));
        let end = self.boundary(line.end.min(offset + reach));
        self.whole_words(start..end)
    }

    /// The text of the line that contains the byte at `offset`. Of a long line, only the words
    /// around that byte are returned.
    pub fn line_around(&self, offset: usize) -> String {
        self.spaced(self.line_near(offset, CONTEXT))
    }

    /// Widens `range` so that it neither starts nor ends between two letters or digits of a word.
    /// Each side moves by at most `CONTEXT` bytes, since a log may hold an endless word.
    pub fn whole_words(&self, range: Range<usize>) -> Range<usize> {
        let is_cut = |offset: &usize| !self.is_inside_word(*offset);
        let start = (range.start.saturating_sub(CONTEXT)..=range.start).rfind(is_cut);
        let end = (range.end..=range.end + CONTEXT).find(is_cut);
        start.unwrap_or(range.start)..end.unwrap_or(range.end)
    }

    /// Whether `offset` lies inside a character, or between two characters of one name.
    fn is_inside_word(&self, offset: usize) -> bool {
        let Some((before, after)) = self.text.split_at_checked(offset) else { return true };
        let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
        before.ends_with(is_in_name)
            && after.starts_with(is_in_name)
            && self.words[self.word_at(offset)].start != offset
    }
}

/// Replaces each `\n` in `word` with a space, unless the word has a Windows path such as `C:\new`.
fn unescape_line_breaks(word: &str) -> String {
    let is_drive = |start: &str| {
        let mut last = start.chars().rev();
        last.next().is_some_and(|letter| letter.is_ascii_uppercase())
            && last.next().is_none_or(|before| !before.is_alphanumeric())
    };
    // A path that is itself escaped has two backslashes, and may be followed by a line break.
    let is_path = |(start, rest): (&str, &str)| is_drive(start) && !rest.starts_with('\\');
    if word.split_once(":\\").is_some_and(is_path) {
        return word.to_owned();
    }
    word.replace("\\n", " ")
}
