//! What a module of LLVM's text IR uses: the functions that it calls, and its inline PTX.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// The instructions of IR itself that not every arch has in every form.
const ATOMICS: [&str; 4] = ["atomicrmw", "cmpxchg", "fence", "atomic"];

#[derive(Default)]
pub struct IrText<'t> {
    pub triple: Option<&'t str>,
    pub has_function: bool,
    /// The offset and name of each use of an intrinsic or of libdevice.
    pub calls: Vec<(usize, &'t str)>,
    /// The opcode of each statement of inline asm.
    pub opcodes: Vec<String>,
    /// Each use of one of IR's own atomic instructions.
    pub atomics: Vec<&'t str>,
}

/// Whether `text` is IR. No line of PTX starts with these words.
pub fn is_ir(text: &str) -> bool {
    let starts = ["define ", "declare ", "target triple", "source_filename"];
    text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))
}

impl<'t> IrText<'t> {
    pub fn new(text: &'t str) -> IrText<'t> {
        let mut module = IrText::default();
        // The keyword that tells what the next global or string is.
        let mut keyword = "";
        for (offset, token) in tokens(text) {
            let content = token.trim_start_matches('@').trim_matches('"');
            match (token.as_bytes()[0], keyword) {
                (b'"', "asm") => module.opcodes.extend(opcodes(&unescaped(content))),
                (b'"', "triple") => module.triple = Some(content),
                (b'@', "declare" | "define") => {}
                (b'@', _) if content.starts_with("llvm.") || content.starts_with("__nv_") => {
                    // A global variable such as `@llvm.used` has `=` here.
                    if text[offset + token.len()..].trim_start().starts_with('(') {
                        module.calls.push((offset, content));
                    }
                }
                _ => {
                    if ["declare", "define", "asm", "triple"].contains(&token) {
                        keyword = token;
                    }
                    module.has_function |= token == "define";
                    module.atomics.extend(ATOMICS.contains(&token).then_some(token));
                    continue;
                }
            }
            keyword = "";
        }
        module
    }
}

/// The words, names and strings of `text` outside its comments, each with its offset.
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

/// A string of IR, in which `\0A` is a new line.
fn unescaped(text: &str) -> String {
    static ESCAPE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\\([[:xdigit:]]{2})").expect("a valid pattern"));
    let character = |found: &Captures<'_>| {
        char::from(u8::from_str_radix(&found[1], 16).unwrap_or_default()).to_string()
    };
    ESCAPE.replace_all(text, character).into_owned()
}

/// The opcode of each statement of `asm`, which is PTX with operands such as `$0` and `${1:x}`.
fn opcodes(asm: &str) -> Vec<String> {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let comment = r"//[^\n]*|(?s:/\*.*?\*/)";
        let operand = r"\$\{[^}]*\}";
        // Braces, labels and a predicate may come before the opcode.
        let statement = r"\A(?:[\s{}]|\$[()]|[\w$%]+\s*:)*(?:@\S+\s+)?([a-z]\w*(?:(?:\.|::)\w+)*)";
        [comment, operand, statement].map(|pattern| Regex::new(pattern).expect("a valid pattern"))
    });
    let [comment, operand, statement] = &*PATTERNS;
    let asm = comment.replace_all(asm, " ");
    let asm = operand.replace_all(&asm, "_");
    asm.split(';').filter_map(|text| Some(statement.captures(text)?[1].to_owned())).collect()
}
