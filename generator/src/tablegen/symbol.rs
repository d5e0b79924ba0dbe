//! Interned names.

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub u32);

macro_rules! predefined {
    ($($constant:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($constant),* }
        impl Symbol { $(pub const $constant: Symbol = Symbol(Index::$constant as u32);)* }
        const PREDEFINED: &[&str] = &[$($text),*];
    };
}

// Reserved words come first, up to `NAME`.
predefined! {
    ASSERT "assert" BIT "bit" BITS "bits" CLASS "class" CODE "code" DAG "dag" DEF "def"
    DEFM "defm" DEFSET "defset" DEFTYPE "deftype" DEFVAR "defvar" DUMP "dump" ELSE "else"
    FALSE "false" FIELD "field" FOREACH "foreach" IF "if" IN "in" INCLUDE "include" INT "int"
    LET "let" LIST "list" MULTICLASS "multiclass" STRING "string" THEN "then" TRUE "true"
    NAME "NAME" APPEND "append" PREPEND "prepend" COND "cond" FILTER "filter" FOLDL "foldl"
    PAIR "(case: value)"
}

impl Symbol {
    pub fn is_reserved(self) -> bool {
        self.0 < Symbol::NAME.0
    }
}

pub struct Symbols<'a> {
    texts: Vec<&'a str>,
    numbers: FxHashMap<&'a str, Symbol>,
    /// The last short name seen in each slot. Most names are short and were used just before, and
    /// comparing two numbers is much cheaper than a look-up that follows a pointer into a file.
    recent: Vec<((u64, u64), u32, Symbol)>,
}

const RECENT_BITS: u32 = 12;

/// The first and last bytes of a name. With its length, they are all of one of up to 16 bytes.
fn ends(name: &[u8]) -> Option<(u64, u64)> {
    let word = |bytes: &[u8; 4]| u64::from(u32::from_ne_bytes(*bytes));
    match name.len() {
        1..4 => Some((
            u64::from(name[0]) << 8 | u64::from(name[name.len() / 2]),
            name[name.len() - 1].into(),
        )),
        4..8 => Some((word(name.first_chunk()?), word(name.last_chunk()?))),
        8..=16 => Some((
            u64::from_ne_bytes(*name.first_chunk()?),
            u64::from_ne_bytes(*name.last_chunk()?),
        )),
        _ => None,
    }
}

impl<'a> Symbols<'a> {
    pub fn new() -> Symbols<'a> {
        let numbers = PREDEFINED.iter().zip(0..).map(|(text, n)| (*text, Symbol(n))).collect();
        Symbols {
            texts: PREDEFINED.to_vec(),
            numbers,
            recent: vec![((0, 0), 0, Symbol(0)); 1 << RECENT_BITS],
        }
    }

    #[inline]
    pub fn intern(&mut self, text: &'a str) -> Symbol {
        let Some(ends) = ends(text.as_bytes()) else { return self.look_up(text) };
        let hash = (ends.0 ^ ends.1.rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (slot, length) = ((hash >> (64 - RECENT_BITS)) as usize, text.len() as u32);
        if (self.recent[slot].0, self.recent[slot].1) != (ends, length) {
            self.recent[slot] = (ends, length, self.look_up(text));
        }
        self.recent[slot].2
    }

    fn look_up(&mut self, text: &'a str) -> Symbol {
        *self.numbers.entry(text).or_insert_with(|| {
            self.texts.push(text);
            Symbol(self.texts.len() as u32 - 1)
        })
    }

    pub fn text(&self, symbol: Symbol) -> &'a str {
        self.texts[symbol.0 as usize]
    }
}
