//! Prints searches as a header that is valid C99 and valid C++.

use itertools::Itertools;

use super::search::{ARCHS_DOC, Callee, Lookups, NUMBER_DOC, Search, Test, Type, Variable, names};
use crate::llvm::source::sha256;
use crate::measure::instructions::constant_for;

/// Pairs of a piece of generated code, and the standard header that it needs.
const HEADERS: [(&str, &str); 5] = [
    ("INT_MAX", "limits"),
    ("bool nvptx_", "stdbool"),
    ("size_t", "stddef"),
    ("strtol(", "stdlib"),
    ("strcmp(", "string"),
];

pub fn code(lookups: &Lookups) -> String {
    let mut parts: Vec<String> = Vec::new();
    if lookups.reads_numbers() {
        let define = |name: &&str| format!("#define NVPTX_{} {name:?}\n", constant_for(name));
        parts.push(lookups.instructions.iter().map(define).collect());
        parts.push(guarded("arch_number", &arch_number()));
    }
    parts.extend(lookups.searches.iter().map(|search| guarded(&search.name, &function(search))));
    parts.extend(lookups.archs.iter().map(|archs| guarded("archs", &arch_list(archs))));
    let code = parts.join("\n");
    let needed = HEADERS.iter().filter(|(used, _)| code.contains(used));
    let includes: String = needed.map(|(_, header)| format!("#include <{header}.h>\n")).collect();
    format!("{includes}\n{code}")
}

/// Wraps `code` in an include guard whose name contains a hash of `code`. Two emitted headers can
/// then both define a function: identical copies are compiled once, and copies with different rows
/// are a redefinition error.
fn guarded(name: &str, code: &str) -> String {
    let guard = format!("NVPTX_{name}_{}", &sha256(code.as_bytes())[..8]).to_uppercase();
    format!("#ifndef {guard}\n#define {guard}\n{code}#endif\n")
}

fn declaration(name: &str, ty: Type) -> String {
    if ty.is_text() { format!("const char *{name}") } else { format!("int {name}") }
}

fn function(search: &Search) -> String {
    let name = name_of(&search.callee());
    let (signature, found, none) = match search.answer {
        None => (format!("bool {name}"), "true".to_owned(), "false"),
        Some(answer) => {
            let none = if answer.ty.is_text() { "NULL" } else { "0" };
            (declaration(&name, answer.ty), format!("rows[i].{}", answer.name), none)
        }
    };
    let doc: String = search.doc_lines(none).iter().map(|line| format!("// {line}\n")).collect();
    let parameters = search
        .parameters
        .iter()
        .map(|parameter| declaration(parameter.name, parameter.ty))
        .join(", ");
    let fields =
        search.columns().iter().map(|column| declaration(&column.name, column.ty)).join("; ");
    let rows = search.row_lines("INT_MAX", " //", |cells| format!("        {{{cells}}},"));
    let tests =
        search.tests.iter().map(|test| condition_for(test, search)).join(" &&\n            ");
    let otherwise = match search.otherwise.clone() {
        Some(name) => call(&Callee { name, ..search.callee() }, search),
        None => none.to_owned(),
    };
    let start = refusal_of_null(search.parameters, none);
    format!(
        "\
{doc}static inline {signature}({parameters}) {{
    static const struct {{ {fields}; }} rows[] = {{
{rows}    }};
{start}    for (size_t i = 0; i < sizeof rows / sizeof rows[0]; i++) {{
        if ({tests}) return {found};
    }}
    return {otherwise};
}}
"
    )
}

fn name_of(callee: &Callee) -> String {
    format!("nvptx_{}{}", callee.name, if callee.is_private { "_" } else { "" })
}

fn call(callee: &Callee, caller: &Search) -> String {
    let argument = |name: &str| {
        let is_column = !names(caller.parameters).contains(&name);
        format!("{}{name}", if is_column { "rows[i]." } else { "" })
    };
    format!(
        "{}({})",
        name_of(callee),
        names(callee.parameters).into_iter().map(argument).join(", ")
    )
}

/// The test as a C expression about `rows[i]`, inside the function for `search`.
fn condition_for(test: &Test, search: &Search) -> String {
    const NUMBER: &str = "nvptx_arch_number_(arch, rows[i].suffix)";

    match test {
        Test::Is(parameter, column) => format!("strcmp({}, rows[i].{column}) == 0", parameter.name),
        Test::FromCuda => "cuda >= rows[i].from_cuda".to_owned(),
        Test::CudaBetween => "rows[i].from_cuda <= cuda && cuda < rows[i].before_cuda".to_owned(),
        Test::Within(variable) => {
            format!("rows[i].from_{0} <= {0} && {0} <= rows[i].to_{0}", variable.name)
        }
        Test::ArchWithin => {
            format!("rows[i].from_sm <= {NUMBER} &&\n            {NUMBER} <= rows[i].to_sm")
        }
        Test::Reaches => {
            format!("(strcmp(other, arch) == 0 || nvptx_{}(rows[i].below, other))", search.name)
        }
        Test::Finds(callee) => call(callee, search),
    }
}

/// The C statement that returns `none` if a string parameter is NULL, so that one function's NULL
/// may be passed straight to the next.
fn refusal_of_null(parameters: &[Variable], none: &str) -> String {
    let texts = parameters.iter().filter(|parameter| parameter.ty.is_text());
    let any_is_null = texts.map(|parameter| format!("!{}", parameter.name)).join(" || ");
    if any_is_null.is_empty() {
        return String::new();
    }
    format!("    if ({any_is_null}) return {none};\n")
}

fn arch_number() -> String {
    format!(
        r#"// {NUMBER_DOC}
static inline int nvptx_arch_number_(const char *arch, const char *suffix) {{
    if (strncmp(arch, "sm_", 3) != 0 || arch[3] < '1' || arch[3] > '9') return 0;
    char *rest;
    long number = strtol(arch + 3, &rest, 10);
    return number <= 9999 && strcmp(rest, suffix) == 0 ? (int)number : 0;
}}
"#
    )
}

fn arch_list(archs: &[String]) -> String {
    let names: String = archs.iter().map(|arch| format!("    {arch:?},\n")).collect();
    format!(
        "\
// {ARCHS_DOC}
static const char *const nvptx_archs[] = {{
{names}}};

// The length of nvptx_archs.
static inline size_t nvptx_arch_count(void) {{
    return sizeof nvptx_archs / sizeof nvptx_archs[0];
}}
"
    )
}
