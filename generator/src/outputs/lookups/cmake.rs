//! The searches as functions of CMake, each of which sets the variable that it is given first.

use itertools::Itertools;

use super::search::{ARCHS_DOC, Callee, Cell, Lookups, Search, Test, Type, Variable, names};

/// The open end of a range, which is above every version and every GPU.
const NEWER: &str = "99999";

pub fn code(lookups: &Lookups) -> String {
    let mut opening = "cmake_policy(VERSION 3.15...3.25)\n".to_owned();
    if lookups.has_open_end() {
        opening += &format!("\n# In the rows, {NEWER} is the open end of a range.\n");
    }
    let mut parts: Vec<String> = vec![opening];
    parts.extend(lookups.searches.iter().map(|search| function(search, &lookups.instructions)));
    parts.extend(lookups.archs.iter().map(|archs| arch_list(archs)));
    parts.join("\n")
}

fn function(search: &Search, instructions: &[&str]) -> String {
    let (found, none) = match search.answer {
        None => ("TRUE".to_owned(), "FALSE"),
        Some(answer) => (format!("${{{}}}", answer.name), "\"\""),
    };
    let doc: String = search.doc_lines("\"\"").iter().map(|line| format!("# {line}\n")).collect();
    let name = name_of(&search.callee());
    let parameters = names(search.parameters).join(" ");
    let public_parameters = search.parameters.iter().filter(|_| !search.is_private);
    let start: String = public_parameters.map(|own| reading(*own, instructions)).collect();
    let columns = search.column_names().replace(',', "");
    let rows = rows(search);

    let mut body = vec![format!("set(${{out}} {found} PARENT_SCOPE)"), "return()".to_owned()];
    for test in search.tests.iter().rev() {
        match test {
            Test::Finds(callee) => body = [vec![call(callee)], when("found", body)].concat(),
            Test::Reaches => {
                let again = format!("{name}(found \"${{below}}\" \"${{other}}\")");
                body = [vec![again], when("found OR other STREQUAL arch", body)].concat();
            }
            _ => {}
        }
    }
    let conditions = search.tests.iter().filter_map(condition).join("\n       AND ");
    if !conditions.is_empty() {
        body = when(&conditions, body);
    }
    let body = body.iter().map(|line| format!("    {line}\n")).join("");
    let otherwise = match search.otherwise.clone() {
        Some(name) => {
            let call = call(&Callee { name, ..search.callee() });
            format!("{call}\n  set(${{out}} \"${{found}}\" PARENT_SCOPE)")
        }
        None => format!("set(${{out}} {none} PARENT_SCOPE)"),
    };
    format!(
        "\
{doc}function({name} out {parameters})
{start}  foreach(row IN ITEMS # {columns}
{rows}  )
    list(POP_FRONT row {columns})
{body}  endforeach()
  {otherwise}
endfunction()
"
    )
}

/// The lines that check an argument, or bring it to the spelling of the rows.
fn reading(Variable { name, ty }: Variable, instructions: &[&str]) -> String {
    let require = |pattern: &str, expected: &str| {
        let error = format!("message(FATAL_ERROR \"Expected {expected}, not '${{{name}}}'\")");
        format!("  if(NOT {name} MATCHES \"^{pattern}$\")\n    {error}\n  endif()\n")
    };
    match ty {
        Type::Cuda => require("[0-9]+[.][0-9.]+", "a CUDA version such as 12.4"),
        Type::Ptx => require("[0-9]+[.][0-9]", "a PTX version such as 8.4"),
        Type::Gpu => {
            require("[0-9]+[.]?[0-9]", "a GPU such as 89 or 8.9")
                + "  string(REPLACE \".\" \"\" gpu ${gpu})\n"
        }
        Type::Arch => format!(
            "  string(REGEX REPLACE \"^([0-9]+[af]?)(-real|-virtual)?$\" \"sm_\\\\1\" {name} \"${{{name}}}\")\n"
        ),
        Type::Instruction | Type::Text => {
            let pattern = format!("({})", instructions.join("|").replace('.', "[.]"));
            require(&pattern, "an instruction of this file")
        }
    }
}

fn rows(search: &Search) -> String {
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
            row.cells.iter().zip(columns.iter().map(|column| column.ty)).map(cell).join(";");
        format!("    \"{cells}\"{}", row.line_end(" #"))
    });
    lines.collect()
}

fn when(condition: &str, body: Vec<String>) -> Vec<String> {
    let body = body.into_iter().map(|line| format!("  {line}"));
    [format!("if({condition})")].into_iter().chain(body).chain(["endif()".to_owned()]).collect()
}

/// The test as a condition of `if`; `None` if it needs a call.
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
            let number = "arch MATCHES \"^sm_([1-9][0-9]?[0-9]?[0-9]?)${suffix}$\"";
            format!("{number}\n       AND {}", within("CMAKE_MATCH_1", "sm"))
        }
        Test::Reaches | Test::Finds(_) => return None,
    })
}

fn name_of(callee: &Callee) -> String {
    format!("{}nvptx_{}", if callee.is_private { "_" } else { "" }, callee.name)
}

/// The call that sets `found`.
fn call(callee: &Callee) -> String {
    let arguments =
        names(callee.parameters).into_iter().map(|name| format!("\"${{{name}}}\"")).join(" ");
    format!("{}(found {arguments})", name_of(callee))
}

fn arch_list(archs: &[String]) -> String {
    let names: String = archs.iter().map(|arch| format!("    {arch}\n")).collect();
    format!(
        "# {ARCHS_DOC}\nfunction(nvptx_archs out)\n  set(${{out}}\n{names}    PARENT_SCOPE)\nendfunction()\n"
    )
}
