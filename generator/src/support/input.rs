//! Reads input files, up to a size limit.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;

use super::diagnostic::{Context, Diagnostic, Result, Text};

/// The size limit for one input file, download or tool's output. A larger input is an error.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

pub fn read_limited(reader: impl Read) -> io::Result<Vec<u8>> {
    // This capacity fits the largest file that is read from LLVM, so the buffer normally does not
    // have to grow.
    let mut bytes = Vec::with_capacity(2 << 20);
    reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let message = format!("it is larger than the size limit of {} MiB", MAX_FILE_BYTES >> 20);
        return Err(io::Error::new(ErrorKind::FileTooLarge, message));
    }
    Ok(bytes)
}

/// Reads the file at `path`. Returns `None` if it does not exist.
pub fn read_bytes(path: &Path) -> Result<Option<Vec<u8>>> {
    match File::open(path).and_then(read_limited) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        result => result.map(Some).context(format_args!("cannot read {}", path.display())),
    }
}

/// Decodes the contents of the file called `name` as UTF-8, or as UTF-16 if a byte order mark says
/// so. Invalid bytes become U+FFFD.
pub fn decode(name: impl ToString, bytes: &[u8]) -> Arc<Text> {
    Text::new(name.to_string(), encoding_rs::UTF_8.decode(bytes).0)
}

/// Reads the file at `path` as text, replacing any invalid UTF-8. Returns `None` if the file does
/// not exist.
pub fn read_text(path: &Path) -> Result<Option<Arc<Text>>> {
    Ok(read_bytes(path)?.map(|bytes| decode(path.display(), &bytes)))
}

/// Reads a text file that the caller will edit and write back. Invalid UTF-8 is an error, because
/// writing the file back would destroy those bytes. Returns `None` if the file does not exist.
pub fn read_text_to_rewrite(path: &Path) -> Result<Option<Arc<Text>>> {
    read_bytes(path)?.map(|bytes| decode_whole(path, &bytes)).transpose()
}

/// Like [`read_text_to_rewrite`], but if the file has a byte order mark, the text starts with one.
/// MSVC needs that mark to read a source file as UTF-8.
pub fn read_text_keeping_bom(path: &Path) -> Result<Option<Arc<Text>>> {
    let Some(bytes) = read_bytes(path)? else { return Ok(None) };
    let text = decode_whole(path, &bytes)?;
    if encoding_rs::Encoding::for_bom(&bytes).is_none() {
        return Ok(Some(text));
    }
    Ok(Some(Text::new(&text.name, format!("\u{feff}{}", text.content))))
}

/// Decodes the contents of the file at `path` like [`decode`], but invalid bytes are an error.
fn decode_whole(path: &Path, bytes: &[u8]) -> Result<Arc<Text>> {
    let (content, _, is_lossy) = encoding_rs::UTF_8.decode(bytes);
    let text = Text::new(path.display().to_string(), content);
    match text.content.find(char::REPLACEMENT_CHARACTER) {
        Some(offset) if is_lossy => {
            let error = text.place(offset).error("this is not UTF-8, and a rewrite would lose it");
            Err(error.help("nothing was written; save the file as UTF-8"))
        }
        _ => Ok(text),
    }
}

pub fn require_text(path: &Path) -> Result<Arc<Text>> {
    read_text(path)?
        .ok_or_else(|| Diagnostic::error(format!("cannot read {}: no such file", path.display())))
}

/// Replaces no-break spaces (U+00A0) with ordinary spaces. Text that a user pastes from a web page
/// often contains them.
pub fn with_plain_spaces(pasted: &str) -> String {
    pasted.replace('\u{a0}', " ")
}
