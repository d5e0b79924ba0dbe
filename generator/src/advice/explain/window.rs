//! The part of a log that is in memory. It has no white space, so a message is found wherever a
//! terminal wrapped it.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use anstream::adapter::StripBytes;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The most bytes of a message, with the lines of other ranks that stand in it.
pub const REACH: usize = 4096;
/// The most bytes that are read at once, and the least that are searched at once.
const BATCH: usize = 64 << 10;
/// The most bytes of a line that are shown before and after a place in it.
const CONTEXT: usize = 60;

#[derive(Default)]
pub struct Window {
    pub text: String,
    /// Where the words of `text` start, in order.
    words: Vec<Word>,
}

struct Word {
    start: usize,
    line: usize,
}

/// Reads `log` to its end, and calls `search` with each window and the range of its text that is
/// new. The window goes on for `REACH` bytes after that range, or to the end of the log.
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
            // An escape sequence that never ends must hide no later line.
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
    /// Adds a piece of a line, and tells whether it ends in a word.
    fn push(&mut self, piece: &str, line: usize, mut is_in_word: bool) -> bool {
        // Python and JSON quote a tool's output with backslashes.
        for character in piece.replace("\\n", " ").chars().filter(|own| *own != '\\') {
            // `│` is the frame around a wrapped traceback.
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

    /// Drops the text before `offset`, but for some context. Returns where `offset` is then.
    fn forget_before(&mut self, offset: usize) -> usize {
        let cut = self.boundary(offset - CONTEXT);
        self.text.drain(..cut);
        self.words.drain(..self.word_at(cut));
        for word in &mut self.words {
            word.start = word.start.saturating_sub(cut);
        }
        offset - cut
    }

    /// The last start of a character that is not after `offset`.
    pub fn boundary(&self, offset: usize) -> usize {
        let offset = offset.min(self.text.len());
        (0..=offset).rfind(|own| self.text.is_char_boundary(*own)).unwrap_or(0)
    }

    fn word_at(&self, offset: usize) -> usize {
        self.words.partition_point(|word| word.start <= offset).saturating_sub(1)
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.words[self.word_at(offset)].line
    }

    /// Where the word ends that has the byte at `offset`.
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

    /// The line that has `offset`, or of a long line the part around it.
    pub fn line_around(&self, offset: usize) -> String {
        let line = self.line_at(offset);
        let first = self.words.partition_point(|word| word.line < line);
        let next = self.words.partition_point(|word| word.line <= line);
        let start = self.words[first].start.max(offset.saturating_sub(CONTEXT));
        let end = self.words.get(next).map_or(self.text.len(), |word| word.start);
        self.spaced(self.boundary(start)..self.boundary(end.min(offset + CONTEXT)))
    }
}
