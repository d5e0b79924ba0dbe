//! Collects the `asm` statements of NVIDIA's headers, and makes a CUDA C++ kernel of each.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::support::*;

/// The C++ type of an operand, for each constraint letter that names a kind of register.
const TYPES: [(&str, &str); 5] =
    [("h", "short"), ("r", "int"), ("l", "long long"), ("f", "float"), ("d", "double")];

/// Every distinct `asm` statement of the headers whose operands are all registers. Each operand is
/// replaced by an access through the array `p`, so that the statement compiles on its own.
pub fn statements() -> Vec<String> {
    let mut found = BTreeSet::new();
    for bytes in files(&tool("cuda-headers")).values() {
        let header = String::from_utf8_lossy(bytes);
        found.extend(header.split(" asm").skip(1).filter_map(statement));
    }
    found.into_iter().collect()
}

/// The source of a module with one kernel for each of `statements`, called `k0`, `k1` and so on.
pub fn kernels(statements: &[String]) -> String {
    let kernel = |(index, statement)| {
        format!("extern \"C\" __attribute__((global)) void k{index}(void **p) {{ {statement} }}\n")
    };
    statements.iter().enumerate().map(kernel).collect()
}

/// Rewrites the statement at the start of `text`, which follows the keyword `asm`. Returns `None` if
/// its template is not made only of string literals, or if it has an operand that is no register.
fn statement(text: &str) -> Option<String> {
    static PATTERNS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let whole = r#"^(?: volatile)? ?\(\s*((?:"(?:[^"\\\n]|\\.)*"\s*)+)(:[^;#\\]*)?\);"#;
        let operand = r#""([=+]?)(\w+)"\s*\("#;
        // nvcc takes `%laneid` in a template, where clang needs `%%laneid`.
        let lone_percent = r"[^%]%[^%\d]";
        [whole, operand, lone_percent].map(|pattern| Regex::new(pattern).unwrap())
    });
    let [whole, operand, lone_percent] = &*PATTERNS;

    let parts = whole.captures(text)?;
    let template = &parts[1];
    // Some statements only open or close a block, and cannot stand alone.
    let is_fragment = template.matches('{').count() != template.matches('}').count();
    if is_fragment || lone_percent.is_match(template) {
        return None;
    }
    let mut outputs = Vec::new();
    let mut inputs = Vec::new();
    let operands = parts.get(2).map_or("", |operands| operands.as_str());
    for (index, found) in operand.captures_iter(operands).enumerate() {
        let (_, [mode, letter]) = found.extract();
        let (_, name) = TYPES.iter().find(|(known, _)| *known == letter)?;
        let list = if mode.is_empty() { &mut inputs } else { &mut outputs };
        list.push(format!("\"{mode}{letter}\"(*({name} *)p[{index}])"));
    }
    let count = outputs.len() + inputs.len();
    let has_macro_as_constraint = template.contains(&format!("%{count}"));
    // Statements with dozens of operands take much time, and are like those with few.
    if has_macro_as_constraint || count > 10 {
        return None;
    }
    Some(format!("asm volatile({template} : {} : {});", outputs.join(", "), inputs.join(", ")))
}
