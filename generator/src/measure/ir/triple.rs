//! Recognizes a module of LLVM IR, in text or bitcode form, and reads its target triple.
//!
//! llc and clang replace a module's triple with the one on their command line. Without this check,
//! they would compile a module for x86 as if it were for NVPTX.

use std::sync::LazyLock;

use regex_lite::Regex;

const BITCODE_MAGIC: &[u8] = b"BC\xc0\xde";

// These numbers are from LLVM's bitcode format. The first two are abbreviation IDs.
const ENTER_SUBBLOCK: u64 = 1;
const UNABBREVIATED_RECORD: u64 = 3;
const MODULE_BLOCK: u64 = 8;
const TRIPLE_RECORD: u64 = 2;

pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(BITCODE_MAGIC)
}

/// Whether `text` is LLVM IR rather than PTX, because a line starts with a keyword such as
/// `define`. No line of PTX starts with those keywords.
pub fn is_text_ir(text: &str) -> bool {
    let starts = ["define ", "declare ", "target triple", "source_filename"];
    text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))
}

/// The target triple that `module` states, such as `nvptx64-nvidia-cuda`, if it states one.
pub fn triple(module: &[u8]) -> Option<String> {
    static STATEMENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^[^;"]*\btarget\s+triple\s*=\s*"([^"]*)""#).expect("a valid pattern")
    });
    let triple = if is_bitcode(module) {
        triple_in_bitcode(module)?
    } else {
        let text = String::from_utf8_lossy(module);
        let mut lines = text.lines().rev().filter(|line| line.contains("triple"));
        lines.find_map(|line| STATEMENT.captures(line))?[1].to_owned()
    };
    Some(triple).filter(|triple| !triple.is_empty())
}

/// Finds the triple's record in the module block, and skips every other block. LLVM writes that
/// record before it defines any abbreviation in the block, so the search ends at the first one.
fn triple_in_bitcode(bytes: &[u8]) -> Option<String> {
    let mut bits = Bits { bytes, position: 8 * BITCODE_MAGIC.len() };
    let mut id_width = 2;
    loop {
        match bits.fixed(id_width)? {
            ENTER_SUBBLOCK => {
                let block = bits.variable(8)?;
                let inner_id_width = bits.variable(4)?;
                bits.position = bits.position.next_multiple_of(32);
                let words = bits.fixed(32)?;
                if block == MODULE_BLOCK {
                    id_width = inner_id_width.min(32);
                } else {
                    bits.position = bits.position.checked_add(usize::try_from(32 * words).ok()?)?;
                }
            }
            UNABBREVIATED_RECORD => {
                let code = bits.variable(6)?;
                let count = bits.variable(6)?;
                let operands: Vec<u64> =
                    (0..count).map(|_| bits.variable(6)).collect::<Option<_>>()?;
                if code == TRIPLE_RECORD {
                    return Some(operands.iter().map(|byte| char::from(*byte as u8)).collect());
                }
            }
            _ => return None,
        }
    }
}

/// Reads numbers from bitcode, least significant bit first. Its methods return `None` at the end of
/// the input.
struct Bits<'b> {
    bytes: &'b [u8],
    /// The number of bits that have been read.
    position: usize,
}

impl Bits<'_> {
    /// Reads a number of `width` bits.
    fn fixed(&mut self, width: u64) -> Option<u64> {
        let mut value = 0;
        for index in 0..width {
            let byte = self.bytes.get(self.position / 8)?;
            value |= u64::from((byte >> (self.position % 8)) & 1) << index;
            self.position += 1;
        }
        Some(value)
    }

    /// Reads a number that is split into chunks of `width` bits. The highest bit of each chunk says
    /// whether another chunk follows.
    fn variable(&mut self, width: u64) -> Option<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(width as usize - 1) {
            value |= self.fixed(width - 1)? << shift;
            if self.fixed(1)? == 0 {
                return Some(value);
            }
        }
        None
    }
}
