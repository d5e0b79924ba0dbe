//! The list of TableGen's bang operators, such as `!add` and `!foreach`, that the reader knows.

/// A group of operators that one module of the evaluator implements.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Operators that evaluate only some of their operands, or bind a variable for one, such as
    /// `!if` and `!foreach`.
    Control,
    /// Operators that take a type in angle brackets, such as `!cast<string>`.
    Typed,
    /// Operators with one operand, such as `!size` and `!head`. Most take the same time whatever
    /// the size of that operand.
    Inspection,
    Comparison,
    Arithmetic,
    Strings,
    Lists,
    Dags,
}

macro_rules! operators {
    ($($family:ident { $($operator:ident = $name:literal),* $(,)? })*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Operator { $($($operator,)*)* }

        impl Operator {
            /// Looks up an operator by its name without the `!`, such as `"add"`.
            pub fn named(name: &str) -> Option<Operator> {
                match name {
                    $($($name => Some(Operator::$operator),)*)*
                    _ => None,
                }
            }

            pub fn family(self) -> Family {
                match self { $($(Operator::$operator)|* => Family::$family,)* }
            }
        }

        /// Writes the operator as `!name`.
        impl std::fmt::Display for Operator {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self { $($(Operator::$operator => concat!("!", $name),)*)* })
            }
        }
    };
}

operators! {
    Control {
        If = "if", Cond = "cond", Switch = "switch", And = "and", Or = "or",
        Foreach = "foreach", Filter = "filter", Foldl = "foldl", Sort = "sort",
        Instances = "instances",
    }
    Typed {
        Cast = "cast", Isa = "isa", Exists = "exists", GetDagArg = "getdagarg",
    }
    Inspection {
        Initialized = "initialized", Size = "size", Empty = "empty",
        Head = "head", Tail = "tail", Repr = "repr",
    }
    Comparison {
        Eq = "eq", Ne = "ne", Lt = "lt", Le = "le", Gt = "gt", Ge = "ge",
    }
    Arithmetic {
        Add = "add", Sub = "sub", Mul = "mul", Div = "div", LogTwo = "logtwo",
        Not = "not", Xor = "xor", Shl = "shl", Sra = "sra", Srl = "srl",
    }
    Strings {
        StrConcat = "strconcat", ToLower = "tolower", ToUpper = "toupper",
        Subst = "subst", Substr = "substr", Find = "find", Match = "match",
    }
    Lists {
        ListConcat = "listconcat", ListFlatten = "listflatten", ListRemove = "listremove",
        ListSplat = "listsplat", Range = "range", Interleave = "interleave",
    }
    Dags {
        Con = "con", Dag = "dag",
        GetDagOp = "getdagop", GetOp = "getop", SetDagOp = "setdagop", SetOp = "setop",
        GetDagOpName = "getdagopname", SetDagOpName = "setdagopname",
        GetDagName = "getdagname", SetDagName = "setdagname", SetDagArg = "setdagarg",
    }
}
