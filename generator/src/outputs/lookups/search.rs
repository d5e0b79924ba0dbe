//! A function that searches its rows, in no language yet. The first row that matches answers.

#[derive(Clone)]
pub struct Search {
    pub name: String,
    /// Whether only the file's other functions call this one.
    pub is_private: bool,
    /// The lines of the function's comment. `NONE` stands for the language's word for no answer.
    pub doc: Vec<String>,
    pub parameters: &'static [Variable],
    /// The tests that a row must pass. Each test has its columns, in order; the answer is the last
    /// column.
    pub tests: Vec<Test>,
    /// The column that answers. With none, the answer is whether a row matches.
    pub answer: Option<Variable>,
    pub rows: Vec<Row>,
    /// The public function that answers if no row does. It has the same parameters.
    pub otherwise: Option<String>,
}

/// A parameter, or the column of a row.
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

#[derive(Clone, PartialEq)]
pub enum Test {
    /// A text parameter equals the column of this name.
    Is(Variable, &'static str),
    /// `cuda` is at least the column `from_cuda`.
    FromCuda,
    /// `cuda` is at least the column `from_cuda`, and less than `before_cuda`.
    CudaBetween,
    /// A number lies between the columns `from_NAME` and `to_NAME`, ends included.
    Within(Variable),
    /// `arch` is `sm_`, a number from `from_sm` to `to_sm`, and `suffix`.
    ArchWithin,
    /// `other` is `arch`, or the search finds it again from the column `below`.
    Reaches,
    /// Another search finds a row for the variables that have the names of its parameters.
    Finds(Callee),
}

#[derive(Clone, PartialEq)]
pub struct Callee {
    pub name: String,
    pub is_private: bool,
    pub parameters: &'static [Variable],
}

#[derive(Clone)]
pub struct Row {
    pub cells: Vec<Cell>,
    /// Why the row is as it is, if that may surprise a reader.
    pub comment: Option<String>,
}

#[derive(Clone, PartialEq)]
pub enum Cell {
    Text(String),
    Number(u32),
    /// The open end of a range.
    Newer,
}

/// A column of the rows, which is also the variable that holds its cell.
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
        let answer = self.answer.map(|own| Column { name: own.name.to_owned(), ty: own.ty });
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

    /// One line for each row: what `line` makes of `a, b, c`, and then the comment after `mark`.
    pub fn row_lines(&self, newer: &str, mark: &str, line: impl Fn(String) -> String) -> String {
        let cell = |cell: &Cell| match cell {
            Cell::Text(text) => format!("{text:?}"),
            Cell::Number(number) => number.to_string(),
            Cell::Newer => newer.to_owned(),
        };
        let cells = |row: &Row| row.cells.iter().map(cell).collect::<Vec<String>>().join(", ");
        self.rows.iter().map(|row| line(cells(row)) + &row.line_end(mark)).collect()
    }

    /// `items` as a tuple of Rust or Python, or bare if the rows have one column.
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

/// All that a file holds, in no language yet.
pub struct Lookups {
    /// Each comes after those that it calls.
    pub searches: Vec<Search>,
    /// The list `ARCHS`, if it was asked for.
    pub archs: Option<Vec<String>>,
    pub instructions: Vec<&'static str>,
}

pub const ARCHS_DOC: &str = "Every arch that these tables know, oldest first.";
pub const NUMBER_DOC: &str = "The number of an arch that has this suffix, or else 0.";

impl Lookups {
    pub fn has_open_end(&self) -> bool {
        self.searches.iter().any(Search::has_open_end)
    }

    /// Whether a search needs the function that reads an arch's number.
    pub fn reads_numbers(&self) -> bool {
        self.searches.iter().any(|search| search.tests.contains(&Test::ArchWithin))
    }
}
