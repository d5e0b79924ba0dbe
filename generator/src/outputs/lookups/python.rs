//! The searches in Python 3.9.

use itertools::Itertools;

use super::search::{ARCHS_DOC, Callee, Lookups, NUMBER_DOC, Search, Test, Type, names};

/// The longest line that formatters leave whole.
const WIDTH: usize = 88;

pub fn code(lookups: &Lookups) -> String {
    let mut opening = "from __future__ import annotations\n".to_owned();
    let mut parts =
        lookups.searches.iter().flat_map(|search| [rows(search), function(search)]).collect_vec();
    if lookups.reads_numbers() {
        let names = match &lookups.instructions[..] {
            [name] => format!("{name:?}"),
            names => format!("\n{}", lines_of(names)),
        };
        opening += "\nimport re\nfrom typing import Literal\n";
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
    let parameters =
        parameters.map(|own| format!("{}: {}", own.name, type_name(own.ty))).join(", ");
    let tests = search.tests.iter().map(|own| test(own, &name)).collect_vec();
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
    let doc = docstring(&search.doc_lines("None"));
    let (columns, constant) = (search.column_names(), search.constant());
    format!(
        "\
def {name}({parameters}) -> {result}:
    \"\"\"{doc}\"\"\"
    for {columns} in _{constant}:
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

/// The text of a docstring: a summary line, and the other lines after a blank one.
fn docstring(lines: &[String]) -> String {
    match lines {
        [summary, rest @ ..] if !rest.is_empty() => {
            format!("{summary}\n\n    {}\n    ", rest.join("\n    "))
        }
        _ => lines.concat(),
    }
}

fn test(test: &Test, own: &str) -> String {
    match test {
        Test::Is(parameter, column) => format!("{} == {column}", parameter.name),
        Test::FromCuda => "cuda >= from_cuda".to_owned(),
        Test::CudaBetween => "from_cuda <= cuda < before_cuda".to_owned(),
        Test::Within(variable) => format!("from_{0} <= {0} <= to_{0}", variable.name),
        Test::ArchWithin => "from_sm <= _arch_number(arch, suffix) <= to_sm".to_owned(),
        Test::Reaches => format!("(other == arch or {own}(below, other))"),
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
