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
}

impl<'a> Symbols<'a> {
    pub fn new() -> Symbols<'a> {
        let numbers = PREDEFINED.iter().zip(0..).map(|(text, n)| (*text, Symbol(n))).collect();
        Symbols { texts: PREDEFINED.to_vec(), numbers }
    }

    pub fn intern(&mut self, text: &'a str) -> Symbol {
        *self.numbers.entry(text).or_insert_with(|| {
            self.texts.push(text);
            Symbol(self.texts.len() as u32 - 1)
        })
    }

    pub fn text(&self, symbol: Symbol) -> &'a str {
        self.texts[symbol.0 as usize]
    }
}
