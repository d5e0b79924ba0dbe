//! Scans textual LLVM IR (a `.ll` file) for the things that only some GPUs support: calls of
//! intrinsics and libdevice functions, instructions in inline PTX assembly, and atomic
//! instructions.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// The LLVM IR keywords for atomic operations; `atomic` appears in `load atomic` and
/// `store atomic`. Which orderings, scopes and types these support depends on the GPU architecture.
const ATOMICS: [&str; 4] = ["atomicrmw", "cmpxchg", "fence", "atomic"];

#[derive(Default)]
pub struct IrText<'t> {
    pub triple: Option<&'t str>,
    pub has_function: bool,
    /// Each call of an LLVM intrinsic (`llvm.*`) or of a libdevice function (`__nv_*`), as its byte
    /// offset in the IR text and the function's name.
    pub calls: Vec<(usize, &'t str)>,
    /// The opcode of each PTX instruction in the module's inline assembly, with its modifiers, such
    /// as `cvt.rn.f16.f32`.
    pub opcodes: Vec<String>,
    /// The keyword of each atomic LLVM IR instruction in the module, such as `atomicrmw` or
    /// `cmpxchg`.
    pub atomics: Vec<&'t str>,
}

/// Returns whether `text` is LLVM IR rather than PTX, by looking for a line that starts with an IR
/// keyword such as `define`. No line of PTX starts with those keywords.
pub fn is_ir(text: &str) -> bool {
    let starts = ["define ", "declare ", "target triple", "source_filename"];
    text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))
}

impl<'t> IrText<'t> {
    pub fn new(text: &'t str) -> IrText<'t> {
        let mut module = IrText::default();
        // The most recent `declare`, `define`, `asm` or `triple` keyword. It determines what the
        // next `@name` or string literal means: for example, the string after `asm` is inline PTX.
        let mut keyword = "";
        for (offset, token) in tokens(text) {
            let content = token.trim_start_matches('@').trim_matches('"');
            match (token.as_bytes()[0], keyword) {
                (b'"', "asm") => module.opcodes.extend(opcodes(&unescaped(content))),
                (b'"', "triple") => module.triple = Some(content),
                (b'@', "declare" | "define") => {}
                (b'@', _) if content.starts_with("llvm.") || content.starts_with("__nv_") => {
                    // Only a name followed by `(` is a call. A global variable such as `@llvm.used`
                    // is followed by `=` instead.
                    if text[offset + token.len()..].trim_start().starts_with('(') {
                        module.calls.push((offset, content));
                    }
                }
                _ => {
                    if ["declare", "define", "asm", "triple"].contains(&token) {
                        keyword = token;
                    }
                    module.has_function |= token == "define";
                    if ATOMICS.contains(&token) {
                        module.atomics.push(token);
                    }
                    continue;
                }
            }
            keyword = "";
        }
        module
    }
}

/// Splits the LLVM IR in `text` into keywords, identifiers and string literals, each with its byte
/// offset. Comments and punctuation are skipped.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "-$._:".contains(c);
    let mut offset = 0;
    std::iter::from_fn(move || {
        loop {
            let start = offset;
            let rest = &text[start..];
            let first = rest.chars().next()?;
            let after = |from: usize, end: &str| {
                rest[from..].find(end).map_or(rest.len(), |found| from + found + end.len())
            };
            let sigil = usize::from("@%!#".contains(first));
            let (length, is_token) = match first {
                ';' => (rest.find(['\n', '\r']).unwrap_or(rest.len()), false),
                '/' if rest.starts_with("/*") => (after(2, "*/"), false),
                _ if rest[sigil..].starts_with('"') => (after(sigil + 1, "\""), true),
                _ if sigil == 1 || is_in_word(first) => {
                    let word = rest[sigil..].find(|c: char| !is_in_word(c));
                    (word.map_or(rest.len(), |word| sigil + word), true)
                }
                _ => (first.len_utf8(), false),
            };
            offset += length;
            if is_token {
                return Some((start, &rest[..length]));
            }
        }
    })
}

/// Decodes the hexadecimal escapes in an LLVM IR string literal. For example, `\0A` becomes a
/// newline.
fn unescaped(text: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\([[:xdigit:]]{2})").expect("a valid pattern"));
    let character = |found: &Captures<'_>| {
        char::from(u8::from_str_radix(&found[1], 16).unwrap_or_default()).to_string()
    };
    ESCAPE.replace_all(text, character).into_owned()
}

/// Returns the opcode of each instruction in the inline PTX string `asm`, which may contain LLVM
/// operand placeholders such as `$0` and `${1:x}`. For example, `add.s32 $0, $1, $2;` gives
/// `add.s32`.
fn opcodes(asm: &str) -> Vec<String> {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let comment = r"//[^\n]*|(?s:/\*.*?\*/)";
        let operand = r"\$\{[^}]*\}";
        // Skip any braces, labels and predicate guard (such as `@p`) at the start of a PTX
        // statement, then capture the opcode.
        let statement = r"\A(?:[\s{}]|\$[()]|[\w$%]+\s*:)*(?:@\S+\s+)?([a-z]\w*(?:(?:\.|::)\w+)*)";
        [comment, operand, statement].map(|pattern| Regex::new(pattern).expect("a valid pattern"))
    });
    let [comment, operand, statement] = &*PATTERNS;
    let asm = comment.replace_all(asm, " ");
    let asm = operand.replace_all(&asm, "_");
    asm.split(';').filter_map(|text| Some(statement.captures(text)?[1].to_owned())).collect()
}
