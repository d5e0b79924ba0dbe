//! Interns identifiers, so that the parser and the evaluator compare numbers in place of strings.

use rustc_hash::FxHashMap;

/// An interned identifier. [`Symbols::text`] returns its spelling.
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

// Every symbol before `NAME` is a reserved word; `is_reserved` relies on this order.
predefined! {
    ASSERT "assert" BIT "bit" BITS "bits" CLASS "class" CODE "code" DAG "dag" DEF "def"
    DEFM "defm" DEFSET "defset" DEFTYPE "deftype" DEFVAR "defvar" DUMP "dump" ELSE "else"
    FALSE "false" FIELD "field" FOREACH "foreach" IF "if" IN "in" INCLUDE "include" INT "int"
    LET "let" LIST "list" MULTICLASS "multiclass" STRING "string" THEN "then" TRUE "true"
    NAME "NAME" APPEND "append" PREPEND "prepend" PAIR "(case: value)"
}

impl Symbol {
    pub fn is_reserved(self) -> bool {
        self.0 < Symbol::NAME.0
    }
}

/// The table of all interned identifiers.
pub struct Symbols<'a> {
    texts: Vec<&'a str>,
    numbers: FxHashMap<&'a str, Symbol>,
    /// A direct-mapped cache in front of `numbers`, for names of up to 16 bytes. Most identifiers
    /// are short and were used shortly before. A hit compares three integers, which is much cheaper
    /// than comparing with a string somewhere in a source file.
    recent: Vec<(ShortName, Symbol)>,
}

const RECENT_BITS: u32 = 12;

/// A name of 1 to 16 bytes, packed into two integers: its leading bytes and its trailing bytes. The
/// two parts may overlap. Together they cover every byte, so equal values mean equal names.
#[derive(Clone, Copy, Default, PartialEq)]
struct ShortName {
    first: u64,
    last: u64,
    length: usize,
}

impl ShortName {
    fn of(name: &[u8]) -> Option<ShortName> {
        let length = name.len();
        let four = |bytes: &[u8; 4]| u64::from(u32::from_ne_bytes(*bytes));
        let eight = |bytes: &[u8; 8]| u64::from_ne_bytes(*bytes);
        let (first, last) = match length {
            1..4 => {
                let first_and_middle = u64::from(name[0]) << 8 | u64::from(name[length / 2]);
                (first_and_middle, u64::from(name[length - 1]))
            }
            4..8 => (four(name.first_chunk()?), four(name.last_chunk()?)),
            8..=16 => (eight(name.first_chunk()?), eight(name.last_chunk()?)),
            _ => return None,
        };
        Some(ShortName { first, last, length })
    }

    /// The index of this name's entry in the cache `Symbols::recent`.
    fn slot(self) -> usize {
        let hash = (self.first ^ self.last.rotate_left(29)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (hash >> (64 - RECENT_BITS)) as usize
    }
}

impl<'a> Symbols<'a> {
    pub fn new() -> Symbols<'a> {
        let mut symbols = Symbols {
            texts: Vec::new(),
            numbers: FxHashMap::default(),
            recent: vec![(ShortName::default(), Symbol(0)); 1 << RECENT_BITS],
        };
        for text in PREDEFINED {
            symbols.intern(text);
        }
        symbols
    }

    #[inline]
    pub fn intern(&mut self, text: &'a str) -> Symbol {
        let Some(name) = ShortName::of(text.as_bytes()) else { return self.look_up(text) };
        let (seen, symbol) = self.recent[name.slot()];
        if seen == name {
            return symbol;
        }
        let symbol = self.look_up(text);
        self.recent[name.slot()] = (name, symbol);
        symbol
    }

    fn look_up(&mut self, text: &'a str) -> Symbol {
        *self.numbers.entry(text).or_insert_with(|| {
            self.texts.push(text);
            Symbol(self.texts.len() as u32 - 1)
        })
    }

    /// Returns the symbol for `text` without interning it, or `None` if it has not been interned.
    pub fn get(&self, text: &str) -> Option<Symbol> {
        self.numbers.get(text).copied()
    }

    pub fn text(&self, symbol: Symbol) -> &'a str {
        self.texts[symbol.0 as usize]
    }
}
