//! Prints searches as CMake functions. Each function stores its answer in the variable that its
//! first argument names.
//!
//! Both kinds of CMake file are printed here: a file of `emit`, and the module that `regen` writes.
//! Both read their arguments with the functions of `readers.cmake.in`.

use itertools::Itertools;

use super::search::{ARCHS_DOC, Callee, Cell, Lookups, Search, Test, Type, Variable, names};

/// The CMake functions that check an argument and bring it to the spelling of the rows. A blank
/// line separates them, and each calls only those before it.
const READERS: &str = include_str!("readers.cmake.in");

/// The upper end of a range that has none. It is above every version and every GPU number.
const NEWER: &str = "99999";

/// Who calls the functions that search the rows.
#[derive(Clone, Copy, PartialEq)]
enum Caller {
    /// The user's CMake code calls them, as `nvptx_NAME`, so they read their own arguments.
    User,
    /// The module's functions call them, as `_nvptx_rows_NAME`, with arguments that are already
    /// read. The prefix differs so that a project can include the module and an emitted file.
    Module,
}

/// The code of a file of `emit`: a public function for each of the searches.
pub fn code(lookups: &Lookups) -> String {
    file(lookups, Caller::User, "")
}

/// The code of the module: the CMake text `functions`, followed by a private function for each of
/// the searches. In `functions`, `@PTX_LIMIT@` and `@INSTRUCTIONS@` stand for the last arguments of
/// `_nvptx_read_ptx` and `_nvptx_read_instruction`.
pub fn module(lookups: &Lookups, functions: &str) -> String {
    let instructions = lookups.instructions.chunks(6).map(|line| line.join(" ")).join("\n      ");
    let functions = functions
        .replace("@PTX_LIMIT@", &ptx_limit(lookups))
        .replace("@INSTRUCTIONS@", &instructions);
    file(lookups, Caller::Module, &format!("{functions}\n"))
}

fn file(lookups: &Lookups, caller: Caller, functions: &str) -> String {
    let mut parts: Vec<String> = Vec::new();
    if lookups.has_open_end() {
        parts.push(format!("# In the rows, {NEWER} is the open end of a range.\n"));
    }
    parts.extend(lookups.searches.iter().map(|search| function(search, lookups, caller)));
    parts.extend(lookups.archs.iter().map(|archs| arch_list(archs, caller)));
    let mut code = format!("cmake_policy(VERSION 3.15...3.25)\n\n{functions}{}", parts.join("\n"));
    for reader in READERS.trim_end().rsplit("\n\n") {
        let name = reader.split(['(', ')', ' ']).find(|word| word.starts_with("_nvptx_read_"));
        if name.is_some_and(|name| code.contains(&format!("{name}("))) {
            code += &format!("\n{reader}\n");
        }
    }
    code
}

fn function(search: &Search, lookups: &Lookups, caller: Caller) -> String {
    let doc = search.strict_doc_lines("\"\"");
    let doc: String = doc.iter().map(|line| format!("# {line}\n")).collect();
    let name = name_of(&search.callee(), caller);
    let parameters = names(search.parameters).join(" ");
    let mut reading = String::new();
    if caller == Caller::User && !search.is_private {
        reading.extend(search.parameters.iter().map(|parameter| read(*parameter, lookups)));
        reading += "  _nvptx_read_end(${ARGN})\n";
    }
    let columns = search.column_names().replace(',', "");
    // CMake's loops are slow, so `list(FILTER)` first drops the rows with another first cell.
    let filter = match search.tests.first() {
        Some(Test::Is(Variable { name, .. }, _)) => {
            format!("  list(FILTER rows INCLUDE REGEX \"^${{{name}}},\")\n")
        }
        _ => String::new(),
    };
    let rows = rows(search);
    let body = loop_body(search, caller).iter().map(|line| format!("    {line}\n")).join("");
    let otherwise = match search.otherwise.clone() {
        Some(name) => {
            let call = call(&Callee { name, ..search.callee() }, caller);
            format!("{call}\n  set(${{out}} \"${{found}}\" PARENT_SCOPE)")
        }
        None if search.answer.is_some() => "set(${out} \"\" PARENT_SCOPE)".to_owned(),
        None => "set(${out} FALSE PARENT_SCOPE)".to_owned(),
    };
    format!(
        "\
{doc}function({name} out {parameters})
{reading}  set(rows # {columns}
{rows}  )
{filter}  foreach(row IN LISTS rows)
    string(REPLACE \",\" \";\" row \"${{row}}\")
    list(POP_FRONT row {columns})
{body}  endforeach()
  {otherwise}
endfunction()
"
    )
}

/// The lines that test one row, and return its answer if the row matches.
fn loop_body(search: &Search, caller: Caller) -> Vec<String> {
    let answer = search.answer.map_or("TRUE".to_owned(), |answer| format!("${{{}}}", answer.name));
    let mut body = vec![format!("set(${{out}} {answer} PARENT_SCOPE)"), "return()".to_owned()];
    for test in search.tests.iter().rev() {
        match test {
            Test::Finds(callee) => {
                body = [vec![call(callee, caller)], when("found", body)].concat()
            }
            Test::Reaches => {
                let name = name_of(&search.callee(), caller);
                let again = when("below", vec![format!("{name}(found ${{below}} ${{other}})")]);
                body = [again, when("other STREQUAL arch OR (below AND found)", body)].concat();
            }
            _ => {}
        }
    }
    let conditions = search.tests.iter().filter_map(condition).join("\n       AND ");
    if conditions.is_empty() { body } else { when(&conditions, body) }
}

/// The line that checks the argument `parameter`, and brings it to the spelling of the rows.
fn read(parameter: Variable, lookups: &Lookups) -> String {
    let (reader, more) = match parameter.ty {
        Type::Arch => ("arch", String::new()),
        Type::Gpu => ("gpu", String::new()),
        Type::Cuda => ("cuda", String::new()),
        Type::Ptx => ("ptx", format!(" {}", ptx_limit(lookups))),
        Type::Instruction => ("instruction", format!(" {}", lookups.instructions.join(" "))),
        Type::Text => return String::new(),
    };
    format!("  _nvptx_read_{reader}({0} \"${{{0}}}\"{more})\n", parameter.name)
}

fn ptx_limit(lookups: &Lookups) -> String {
    lookups.ptx_limit.map_or(NEWER.to_owned(), |limit| limit.to_string())
}

/// The rows as quoted arguments, one a line. Commas separate the cells, because a `;` would split
/// a row when the rows become a CMake list.
fn rows(search: &Search) -> String {
    if search.rows.is_empty() {
        return "    \"\"\n".to_owned();
    }
    let columns = search.columns();
    let cell = |(cell, ty): (&Cell, Type)| match (cell, ty) {
        (Cell::Text(text), _) => text.clone(),
        (Cell::Newer, _) => NEWER.to_owned(),
        (Cell::Number(number), Type::Cuda) => format!("{}.{}", number / 1000, number % 1000 / 10),
        (Cell::Number(number), Type::Ptx) => format!("{}.{}", number / 10, number % 10),
        (Cell::Number(number), _) => number.to_string(),
    };
    let lines = search.rows.iter().map(|row| {
        let cells =
            row.cells.iter().zip(columns.iter().map(|column| column.ty)).map(cell).join(",");
        format!("    \"{cells}\"{}", row.line_end(" #"))
    });
    lines.collect()
}

/// Wraps the lines `body` in `if(condition)` and `endif()`.
fn when(condition: &str, body: Vec<String>) -> Vec<String> {
    let body = body.into_iter().map(|line| format!("  {line}"));
    [format!("if({condition})")].into_iter().chain(body).chain(["endif()".to_owned()]).collect()
}

/// The test as a condition of CMake's `if`. Returns `None` for a test that calls a function, which
/// CMake cannot do inside a condition.
fn condition(test: &Test) -> Option<String> {
    let within = |number: &str, range: &str| {
        format!(
            "from_{range} VERSION_LESS_EQUAL {number} AND {number} VERSION_LESS_EQUAL to_{range}"
        )
    };
    Some(match test {
        Test::Is(parameter, column) => format!("{} STREQUAL {column}", parameter.name),
        Test::FromCuda => "from_cuda VERSION_LESS_EQUAL cuda".to_owned(),
        Test::CudaBetween => {
            "from_cuda VERSION_LESS_EQUAL cuda AND cuda VERSION_LESS before_cuda".to_owned()
        }
        Test::Within(variable) => within(variable.name, variable.name),
        Test::ArchWithin => {
            let number = "arch MATCHES \"^sm_([0-9]+)${suffix}$\"";
            format!("{number}\n       AND {}", within("CMAKE_MATCH_1", "sm"))
        }
        Test::Reaches | Test::Finds(_) => return None,
    })
}

fn name_of(callee: &Callee, caller: Caller) -> String {
    let prefix = match caller {
        Caller::Module => "_nvptx_rows_",
        Caller::User if callee.is_private => "_nvptx_",
        Caller::User => "nvptx_",
    };
    format!("{prefix}{}", callee.name)
}

/// The command that calls `callee`, and stores its answer in the CMake variable `found`.
fn call(callee: &Callee, caller: Caller) -> String {
    let arguments =
        names(callee.parameters).into_iter().map(|name| format!("\"${{{name}}}\"")).join(" ");
    format!("{}(found {arguments})", name_of(callee, caller))
}

fn arch_list(archs: &[String], caller: Caller) -> String {
    let callee = Callee { name: "archs".to_owned(), is_private: false, parameters: &[] };
    let name = name_of(&callee, caller);
    let names: String = archs.iter().map(|arch| format!("    {arch}\n")).collect();
    format!(
        "# {ARCHS_DOC}\nfunction({name} out)\n  set(${{out}}\n{names}    PARENT_SCOPE)\nendfunction()\n"
    )
}
