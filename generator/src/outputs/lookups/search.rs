//! Describes a lookup function independently of the language that it is printed in.

use crate::runtime::PtxVersion;

/// A generated function that loops over a table of rows, and returns the answer of the first row
/// that matches its arguments.
#[derive(Clone)]
pub struct Search {
    pub name: String,
    /// Whether this is a helper that only other functions of the same file call.
    pub is_private: bool,
    /// The lines of the function's comment. The word `NONE` is replaced by the value that means "no
    /// answer" in the output language, such as `None` or `NULL`.
    pub doc: Vec<String>,
    pub parameters: &'static [Variable],
    /// The conditions under which a row matches. They also define the layout of a row: the columns
    /// that each test reads, in order, and then the `answer` column.
    pub tests: Vec<Test>,
    /// The column whose value the function returns. If this is `None`, the function returns a
    /// boolean that says whether any row matches.
    pub answer: Option<Variable>,
    pub rows: Vec<Row>,
    /// The name of a public function to call, with the same arguments, if no row matches.
    pub otherwise: Option<String>,
}

/// The name and type of a generated function's parameter, or of its answer.
#[derive(Clone, Copy, PartialEq)]
pub struct Variable {
    pub name: &'static str,
    pub ty: Type,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Arch,
    Instruction,
    Text,
    Cuda,
    Ptx,
    Gpu,
}

pub const ARCH: Variable = Variable { name: "arch", ty: Type::Arch };
pub const OTHER: Variable = Variable { name: "other", ty: Type::Arch };
pub const INSTRUCTION: Variable = Variable { name: "instruction", ty: Type::Instruction };
pub const CUDA: Variable = Variable { name: "cuda", ty: Type::Cuda };
pub const PTX: Variable = Variable { name: "ptx", ty: Type::Ptx };
pub const GPU: Variable = Variable { name: "gpu", ty: Type::Gpu };

/// A condition that compares a generated function's arguments with the columns of one row.
#[derive(Clone, PartialEq)]
pub enum Test {
    /// The given string parameter equals the column with the given name.
    Is(Variable, &'static str),
    /// The parameter `cuda` is at least the column `from_cuda`.
    FromCuda,
    /// The parameter `cuda` is at least the column `from_cuda`, and less than `before_cuda`.
    CudaBetween,
    /// The given numeric parameter lies in an inclusive range. For `gpu`, the columns of the range
    /// are `from_gpu` and `to_gpu`.
    Within(Variable),
    /// The parameter `arch`, such as `sm_90a`, has a number between the columns `from_sm` and
    /// `to_sm`, and the letter in the column `suffix`, which is empty for a plain arch.
    ArchWithin,
    /// The parameter `other` equals `arch`, or a recursive call finds it when the column `below`
    /// takes the place of `arch`. This follows the edges of the graph of included archs.
    Reaches,
    /// A call of another generated function returns true. Each of its parameters gets the caller's
    /// parameter or column of the same name.
    Finds(Callee),
}

/// What is needed to print a call of a generated function.
#[derive(Clone, PartialEq)]
pub struct Callee {
    pub name: String,
    pub is_private: bool,
    pub parameters: &'static [Variable],
}

#[derive(Clone)]
pub struct Row {
    pub cells: Vec<Cell>,
    /// A comment to print after a surprising row, such as "this GPU is now sm_110".
    pub comment: Option<String>,
}

#[derive(Clone, PartialEq)]
pub enum Cell {
    Text(String),
    Number(u32),
    /// The upper end of a range that has none. It is printed as a number above all real ones.
    Newer,
}

/// A column of the rows. The generated loop binds each cell to a variable with the column's name.
pub struct Column {
    pub name: String,
    pub ty: Type,
}

impl Type {
    pub fn is_text(self) -> bool {
        matches!(self, Type::Arch | Type::Instruction | Type::Text)
    }
}

impl Test {
    fn columns(&self) -> Vec<Column> {
        let column = |name: &str, ty: Type| Column { name: name.to_owned(), ty };
        match self {
            Test::Is(_, name) => vec![column(name, Type::Text)],
            Test::FromCuda => vec![column("from_cuda", Type::Cuda)],
            Test::CudaBetween => {
                vec![column("from_cuda", Type::Cuda), column("before_cuda", Type::Cuda)]
            }
            Test::Within(Variable { name, ty }) => {
                vec![column(&format!("from_{name}"), *ty), column(&format!("to_{name}"), *ty)]
            }
            Test::ArchWithin => {
                vec![
                    column("from_sm", Type::Gpu),
                    column("to_sm", Type::Gpu),
                    column("suffix", Type::Text),
                ]
            }
            Test::Reaches => vec![column("below", Type::Text)],
            Test::Finds(_) => Vec::new(),
        }
    }
}

impl Search {
    pub fn columns(&self) -> Vec<Column> {
        let answer =
            self.answer.map(|answer| Column { name: answer.name.to_owned(), ty: answer.ty });
        self.tests.iter().flat_map(Test::columns).chain(answer).collect()
    }

    pub fn column_names(&self) -> String {
        self.columns().into_iter().map(|column| column.name).collect::<Vec<String>>().join(", ")
    }

    pub fn callee(&self) -> Callee {
        Callee { name: self.name.clone(), is_private: self.is_private, parameters: self.parameters }
    }

    /// The name of the constant that holds the rows.
    pub fn constant(&self) -> String {
        self.name.to_uppercase()
    }

    pub fn has_open_end(&self) -> bool {
        self.rows.iter().flat_map(|row| &row.cells).any(|cell| *cell == Cell::Newer)
    }

    pub fn doc_lines(&self, none: &str) -> Vec<String> {
        self.doc.iter().map(|line| line.replace("NONE", none)).collect()
    }

    /// Like `doc_lines`, for a language in which the function reports an unknown instruction as an
    /// error, so that the line `NEVER_FOUND` does not apply.
    pub fn strict_doc_lines(&self, none: &str) -> Vec<String> {
        self.doc_lines(none).into_iter().filter(|line| line != NEVER_FOUND).collect()
    }

    /// Prints one line for each row. `line` gets the row's cells joined by commas, and adds the
    /// language's brackets. `newer` is the text for `Cell::Newer`, and `mark` starts a comment.
    pub fn row_lines(&self, newer: &str, mark: &str, line: impl Fn(String) -> String) -> String {
        let cell = |cell: &Cell| match cell {
            Cell::Text(text) => format!("{text:?}"),
            Cell::Number(number) => number.to_string(),
            Cell::Newer => newer.to_owned(),
        };
        let cells = |row: &Row| row.cells.iter().map(cell).collect::<Vec<String>>().join(", ");
        self.rows.iter().map(|row| line(cells(row)) + &row.line_end(mark)).collect()
    }

    /// Wraps the comma-separated `items` in parentheses, to make a Rust or Python tuple. If the rows
    /// have only one column, they are not tuples, and `items` is returned unchanged.
    pub fn tuple(&self, items: String) -> String {
        if self.columns().len() == 1 { items } else { format!("({items})") }
    }
}

impl Row {
    pub fn line_end(&self, mark: &str) -> String {
        self.comment.as_ref().map_or("\n".to_owned(), |comment| format!("{mark} {comment}\n"))
    }
}

pub fn names(variables: &[Variable]) -> Vec<&'static str> {
    variables.iter().map(|variable| variable.name).collect()
}

/// The whole content of a generated file, independent of the language that it is printed in.
pub struct Lookups {
    /// The functions. Each comes after the functions that it calls, as C requires.
    pub searches: Vec<Search>,
    /// The arch names for the list `ARCHS`, or `None` if the user did not ask for that list.
    pub archs: Option<Vec<String>>,
    /// The names of the instructions that `has` and `min_ptx_for` have rows for.
    pub instructions: Vec<&'static str>,
    /// CMake refuses a PTX argument from this version on, because it must be a CUDA version.
    pub ptx_limit: Option<PtxVersion>,
}

pub const ARCHS_DOC: &str = "Every arch that these tables know, oldest first.";
pub const NEVER_FOUND: &str = "An instruction that is not in the rows is never found.";
pub const NUMBER_DOC: &str = "The number of an arch that has this suffix, or else 0.";

impl Lookups {
    pub fn has_open_end(&self) -> bool {
        self.searches.iter().any(Search::has_open_end)
    }

    /// Whether the file needs the helper function that extracts the 90 from a name such as `sm_90a`.
    pub fn reads_numbers(&self) -> bool {
        self.searches.iter().any(|search| search.tests.contains(&Test::ArchWithin))
    }
}
