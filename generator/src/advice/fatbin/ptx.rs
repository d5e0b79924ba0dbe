//! Recognises a PTX file, reads its `.version` and `.target` directives, and checks that the file
//! is not truncated.

use std::io::{self, BufRead};

use memchr::memmem;

use super::damaged;
use crate::measure::ptx_text::PtxText;
use crate::runtime::{Code, Image};

const START: &[u8] = b".version";

/// The number of bytes of a PTX file that are buffered for examination, both at the start of the
/// file (for `.version` and `.target`) and in its last statement (to detect truncation). The rest
/// is streamed.
const KEPT_BYTES: usize = 1024;

/// Filters PTX source text down to its code: removes a byte order mark, comments, the contents of
/// string literals, and leading whitespace.
fn code(text: impl Iterator<Item = u8>) -> impl Iterator<Item = u8> {
    let mut text = text.skip_while(|byte| "\u{feff}".as_bytes().contains(byte)).peekable();
    let bytes = std::iter::from_fn(move || {
        let byte = text.next()?;
        match (byte, text.peek()) {
            (b'/', Some(b'/')) => text.find(|byte| *byte == b'\n'),
            (b'/', Some(b'*')) => {
                text.next();
                while text.find(|byte| *byte == b'*').is_some() && text.next_if_eq(&b'/').is_none()
                {
                }
                Some(b' ')
            }
            (b'"', _) => text.find(|byte| b"\"\n".contains(byte)),
            _ => Some(byte),
        }
    });
    bytes.skip_while(u8::is_ascii_whitespace)
}

/// Returns whether a file whose first bytes are `head` could be PTX, which starts with `.version`
/// after any comments. `has_more` says that the file is longer than `head`. In that case, a `head`
/// that holds only comments could still be PTX.
pub fn may_be_ptx(head: &[u8], has_more: bool) -> bool {
    let start: Vec<u8> = code(head.iter().copied()).take(START.len() + 1).collect();
    match start.strip_prefix(START) {
        Some([next]) => next.is_ascii_whitespace(),
        _ => has_more && START.starts_with(&start),
    }
}

/// Reads a PTX file and returns its target architecture and PTX version. Returns `None` if the file
/// does not start with `.version`, and an error if it starts like PTX but is truncated or
/// malformed.
pub fn image(file: impl BufRead) -> io::Result<Option<Image>> {
    let read = itertools::process_results(file.bytes(), |bytes| {
        let mut code = code(bytes);
        let start: Vec<u8> = code.by_ref().take(KEPT_BYTES).collect();
        if !may_be_ptx(&start, false) {
            return None;
        }
        let is_whole = is_whole(start.iter().copied().chain(code));
        Some((PtxText::new(&String::from_utf8_lossy(&start)), is_whole))
    })?;
    let Some((text, is_whole)) = read else { return Ok(None) };
    let (Some(version), Some(target)) = (text.version, text.target) else {
        return Err(damaged("the PTX has no `.target` line"));
    };
    if !is_whole {
        return Err(damaged("the PTX ends within a function or a declaration"));
    }
    let image = Image::new(Code::ptx(target.parse().map_err(damaged)?), None);
    Ok(Some(Image { ptx: Some(version.parse().map_err(damaged)?), ..image }))
}

/// Returns whether the PTX in `code` looks complete rather than truncated: its braces are balanced,
/// and no function or variable declaration is left unfinished after the last `;` or `}`.
fn is_whole(code: impl Iterator<Item = u8>) -> bool {
    let mut depth: i64 = 0;
    let mut last: Vec<u8> = Vec::new();
    for byte in code {
        depth += i64::from(byte == b'{') - i64::from(byte == b'}');
        if b";}".contains(&byte) {
            last.clear();
        } else if last.len() < KEPT_BYTES {
            last.push(byte);
        }
    }
    depth == 0 && is_empty(&last)
}

/// Returns whether the PTX source `text` declares no kernels, functions or variables.
pub fn is_empty(text: &[u8]) -> bool {
    let directives = [".entry", ".func", ".global", ".const"];
    directives.iter().all(|directive| memmem::find(text, directive.as_bytes()).is_none())
}
