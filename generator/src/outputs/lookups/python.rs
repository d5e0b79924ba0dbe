//! Prints searches as functions of Python 3.9.
//!
//! A public function raises an exception for an argument that is spelled or scaled wrongly, such as
//! `"9.0a"` or `12.4`. It would otherwise match no row, which looks like an answer.

use itertools::Itertools;

use super::search::{ARCHS_DOC, Callee, Lookups, NUMBER_DOC, Search, Test, Type, names};

/// The line length above which Black and Ruff would wrap a line, and so change the file.
const WIDTH: usize = 88;

/// The Python functions that check arguments. Two blank lines separate them.
const CHECKS: &str = include_str!("checks.py.in");

pub fn code(lookups: &Lookups) -> String {
    let mut opening = "from __future__ import annotations\n".to_owned();
    let mut parts =
        lookups.searches.iter().flat_map(|search| [rows(search), function(search)]).collect_vec();
    let public = lookups.searches.iter().filter(|search| !search.is_private);
    let types =
        public.flat_map(|search| search.parameters).map(|parameter| parameter.ty).collect_vec();
    let mut imports = String::new();
    if types.iter().any(|ty| !ty.is_text()) {
        imports += "import operator\n";
    }
    if types.contains(&Type::Arch) {
        imports += "import re\n";
    }
    if !imports.is_empty() {
        opening += &format!("\n{imports}");
    }
    parts.extend(types.into_iter().filter_map(check).unique().map(|(_, code)| format!("{code}\n")));
    if lookups.reads_numbers() {
        let names = match &lookups.instructions[..] {
            [name] => format!("{name:?}"),
            names => format!("\n{}", lines_of(names)),
        };
        opening += "from typing import Literal, get_args\n";
        opening += &format!("\nInstructionName = Literal[{names}]\n");
        parts.push(arch_number());
    }
    if lookups.has_open_end() {
        opening += "\n_NEWER = 2**63  # The open end of a range.\n";
    }
    if let Some(archs) = &lookups.archs {
        parts.push(format!("# {ARCHS_DOC}\nARCHS: tuple[str, ...] = (\n{})\n", lines_of(archs)));
    }
    format!("{opening}\n{}", parts.join("\n\n"))
}

/// The name and the definition of the Python function that checks an argument of type `ty`.
fn check(ty: Type) -> Option<(&'static str, &'static str)> {
    let name = match ty {
        Type::Arch => "_check_arch",
        Type::Instruction => "_check_instruction",
        Type::Cuda => "_check_cuda",
        Type::Ptx | Type::Gpu => "_check_tenths",
        Type::Text => return None,
    };
    let definition = CHECKS.split("\n\n\n").find(|definition| definition.contains(name))?;
    Some((name, definition.trim_end()))
}

fn lines_of(names: &[impl AsRef<str>]) -> String {
    names.iter().map(|name| format!("    {:?},\n", name.as_ref())).collect()
}

fn type_name(ty: Type) -> &'static str {
    match ty {
        Type::Instruction => "InstructionName",
        _ if ty.is_text() => "str",
        _ => "int",
    }
}

fn rows(search: &Search) -> String {
    let columns = search.columns();
    let mut types = columns.iter().map(|column| type_name(column.ty)).join(", ");
    if columns.len() > 1 {
        types = format!("tuple[{types}]");
    }
    let rows = search.row_lines("_NEWER", "  #", |cells| format!("    {},", search.tuple(cells)));
    format!("# ({})\n_{}: list[{types}] = [\n{rows}]\n", search.column_names(), search.constant())
}

fn function(search: &Search) -> String {
    let name = name_of(&search.callee());
    let parameters = search.parameters.iter();
    let parameters = parameters
        .map(|parameter| format!("{}: {}", parameter.name, type_name(parameter.ty)))
        .join(", ");
    let tests = search.tests.iter().map(|test| condition_for(test, &name)).collect_vec();
    let mut condition = format!("        if {}:", tests.join(" and "));
    if condition.len() > WIDTH {
        condition =
            format!("        if (\n            {}\n        ):", tests.join("\n            and "));
    }
    let (result, found, mut otherwise) = match search.answer {
        None => ("bool".to_owned(), "True", "False".to_owned()),
        Some(answer) => {
            (format!("{} | None", type_name(answer.ty)), answer.name, "None".to_owned())
        }
    };
    if let Some(name) = search.otherwise.clone() {
        otherwise = call(&Callee { name, ..search.callee() });
    }
    let doc = docstring(&search.strict_doc_lines("None"));
    let mut checks = String::new();
    for parameter in search.parameters.iter().filter(|_| !search.is_private) {
        checks.extend(
            check(parameter.ty).map(|(check, _)| format!("    {check}({})\n", parameter.name)),
        );
    }
    let columns = search.column_names();
    let constant = search.constant();
    format!(
        "\
def {name}({parameters}) -> {result}:
    \"\"\"{doc}\"\"\"
{checks}    for {columns} in _{constant}:
{condition}
            return {found}
    return {otherwise}
"
    )
}

fn name_of(callee: &Callee) -> String {
    format!("{}{}", if callee.is_private { "_" } else { "" }, callee.name)
}

fn call(callee: &Callee) -> String {
    format!("{}({})", name_of(callee), names(callee.parameters).join(", "))
}

/// Lays out `lines` as the inside of a docstring: the first line, a blank line, and then the rest.
fn docstring(lines: &[String]) -> String {
    match lines {
        [summary, rest @ ..] if !rest.is_empty() => {
            format!("{summary}\n\n    {}\n    ", rest.join("\n    "))
        }
        _ => lines.concat(),
    }
}

/// The test as a Python expression. `function` is the name of the function that contains it.
fn condition_for(test: &Test, function: &str) -> String {
    match test {
        Test::Is(parameter, column) => format!("{} == {column}", parameter.name),
        Test::FromCuda => "cuda >= from_cuda".to_owned(),
        Test::CudaBetween => "from_cuda <= cuda < before_cuda".to_owned(),
        Test::Within(variable) => format!("from_{0} <= {0} <= to_{0}", variable.name),
        Test::ArchWithin => "from_sm <= _arch_number(arch, suffix) <= to_sm".to_owned(),
        Test::Reaches => format!("(other == arch or (below and {function}(below, other)))"),
        Test::Finds(callee) => call(callee),
    }
}

fn arch_number() -> String {
    format!(
        r#"def _arch_number(arch: str, suffix: str) -> int:
    """{NUMBER_DOC}"""
    found = re.fullmatch("sm_([1-9][0-9]{{0,3}})" + suffix, arch)
    return int(found[1]) if found else 0
"#
    )
}
