//! Reads input files, up to a size limit.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;

use super::diagnostic::{Context, Diagnostic, Result, Text};

/// The most bytes that are read of any one file or download.
const MAX_FILE_BYTES: u64 = 32 << 20;

pub fn read_limited(reader: impl Read) -> io::Result<Vec<u8>> {
    // Room for the largest of LLVM's files, so that reading never has to move the buffer.
    let mut bytes = Vec::with_capacity(2 << 20);
    reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let message = format!("it is larger than the size limit of {} MiB", MAX_FILE_BYTES >> 20);
        return Err(io::Error::new(ErrorKind::FileTooLarge, message));
    }
    Ok(bytes)
}

/// The bytes of the file at `path`. `None` if there is no such file.
pub fn read_bytes(path: &Path) -> Result<Option<Vec<u8>>> {
    match File::open(path).and_then(read_limited) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        result => result.map(Some).context(format_args!("cannot read {}", path.display())),
    }
}

pub fn decode(name: impl ToString, bytes: &[u8]) -> Arc<Text> {
    Text::new(name.to_string(), encoding_rs::UTF_8.decode(bytes).0)
}

/// The text of the file at `path`. `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<Arc<Text>>> {
    Ok(read_bytes(path)?.map(|bytes| decode(path.display(), &bytes)))
}

/// The text of a file that is to be written back, so no byte may be lost. `None` if there is none.
pub fn read_text_to_rewrite(path: &Path) -> Result<Option<Arc<Text>>> {
    let Some(bytes) = read_bytes(path)? else { return Ok(None) };
    let (content, _, is_lossy) = encoding_rs::UTF_8.decode(&bytes);
    let text = Text::new(path.display().to_string(), content);
    match text.content.find(char::REPLACEMENT_CHARACTER) {
        Some(offset) if is_lossy => {
            let error = text.place(offset).error("this is not UTF-8, and a rewrite would lose it");
            Err(error.help("nothing was written; save the file as UTF-8"))
        }
        _ => Ok(Some(text)),
    }
}

pub fn require_text(path: &Path) -> Result<Arc<Text>> {
    read_text(path)?
        .ok_or_else(|| Diagnostic::error(format!("cannot read {}: no such file", path.display())))
}

/// Replaces no-break spaces with plain ones. Text that is copied from a web page has them.
pub fn with_plain_spaces(pasted: &str) -> String {
    pasted.replace('\u{a0}', " ")
}
