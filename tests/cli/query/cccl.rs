//! Checks `--needs` against the real ptxas, with the inline assembly of CCCL's `cuda::ptx`.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use regex_lite::{Captures, Regex};

use super::*;

const REGISTERS: &str = ".reg .pred p<4>; .reg .b8 b<4>; .reg .b16 h<4>; .reg .b32 r<300>; \
    .reg .b64 d<300>; .reg .f32 f<300>;";

/// The `asm` statements of CCCL's headers as PTX, with a register or a constant for each operand.
fn statements() -> BTreeSet<String> {
    let statement = Regex::new(r#"\basm(?: volatile)?\(((?:\s*"[^"]*")+)([^;]*);"#).unwrap();
    let constraint = Regex::new(r#""[=+&]*(\w)"\s*\("#).unwrap();
    let operand = Regex::new(r"%(\d+)").unwrap();
    let mut all = BTreeSet::new();
    for bytes in files(&tool("cccl")).into_values() {
        for parts in statement.captures_iter(&String::from_utf8(bytes).unwrap()) {
            let template: String = parts[1].split('"').skip(1).step_by(2).collect();
            let template = template.replace("\\n", "\n").replace("\\t", " ");
            let classes = constraint.captures_iter(&parts[2]).map(|it| it[1].to_owned());
            let classes = classes.collect_vec();
            let filled = operand.replace_all(&template, |number: &Captures<'_>| {
                let index: usize = number[1].parse().unwrap();
                match classes.get(index).map(String::as_str) {
                    Some("h") => "h0".to_owned(),
                    Some("l" | "d") => format!("d{index}"),
                    Some("f") => format!("f{index}"),
                    Some("n") if template.contains("setmaxnreg") => "232".to_owned(),
                    Some("n") => "1".to_owned(),
                    _ => format!("r{index}"),
                }
            });
            all.insert(filled.replace("%%", "%"));
        }
    }
    all
}

/// The opcodes of the instructions in `statement`, with their modifiers.
fn opcodes(statement: &str) -> Vec<String> {
    let instructions =
        statement.split(';').map(|text| text.trim_start_matches([' ', '\n', '{', '}']));
    let words = instructions.filter_map(|text| text.split_whitespace().next());
    words.filter(|word| word.starts_with(char::is_alphabetic)).map(str::to_owned).collect()
}

/// Runs ptxas on a kernel that holds `statement`, and returns its errors if it refuses the kernel.
fn refusal(scratch: &Scratch, statement: &str, arch: &str, ptx: &str) -> Option<String> {
    let wide = if statement.contains("q0") { ".reg .b128 q<4>;" } else { "" };
    let kernel = format!(".visible .entry k() {{ {REGISTERS} {wide} {statement}\nret; }}");
    scratch.write("k.ptx", format!(".version {ptx} .target {arch} .address_size 64 {kernel}"));
    // The newest ptxas still takes a dropped arch as a `.target`, but needs a GPU that it has.
    let number: u32 = arch[3..].trim_end_matches(['a', 'f']).parse().unwrap();
    let gpu = if number < 75 { "sm_75".to_owned() } else { arch.replace("101", "110") };
    let run = scratch.exec(tool("ptxas-13.5/ptxas"), ["-arch", &gpu, "-c", "k.ptx"]);
    if run.status == Some(0) { None } else { Some(run.stderr) }
}

#[test]
#[ignore = "needs ptxas and CCCL's headers"]
fn slow_no_opcode_of_cccl_gets_a_yes_that_ptxas_refuses() {
    let mut by_opcode: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for statement in statements() {
        for opcode in opcodes(&statement) {
            by_opcode.entry(opcode).or_default().push(statement.clone());
        }
    }
    // One query names every opcode that was not measured. A word without modifiers is no opcode.
    by_opcode.retain(|opcode, _| opcode.contains('.') && !opcode.contains(','));
    let all = by_opcode.len();
    for chunk in by_opcode.keys().cloned().collect_vec().chunks(200) {
        let answer = query(&format!("--needs {}", chunk.join(","))).json();
        for problem in answer["problems"].as_array().unwrap() {
            if problem["kind"] == "not-measured" {
                by_opcode.remove(problem["message"].as_str().unwrap().split('`').nth(1).unwrap());
            }
        }
    }

    let scratch = Scratch::new();
    let mut assembled = 0;
    let mut refused = Vec::new();
    for (opcode, statements) in &by_opcode {
        for target in yes(&format!("--needs {opcode}"))["targets"].as_array().unwrap() {
            let arch = target["arch"].as_str().unwrap();
            let ptx = target["min_ptx"].as_str().unwrap();
            for statement in statements {
                let errors = refusal(&scratch, statement, arch, ptx);
                refused.extend(errors.map(|errors| format!("{arch} {ptx} {statement}\n{errors}")));
                assembled += 1;
            }
        }
    }
    println!("{all} opcodes, {} with a yes, {assembled} runs of ptxas", by_opcode.len());
    assert!(refused.is_empty(), "{}", refused.join("\n"));
    assert!(all > 1000 && by_opcode.len() > 15, "{all} {}", by_opcode.len());
}

#[test]
#[ignore = "needs ptxas"]
fn each_ptxas_name_is_what_ptxas_calls_that_line() {
    let entries: toml::Table = read(repo("vendor-td/instructions.toml")).parse().unwrap();
    let named = entries.values().filter(|entry| entry.get("ptxas_name").is_some()).collect_vec();
    assert!(!named.is_empty());
    for entry in named {
        let errors = refusal(&Scratch::new(), entry["ptx"].as_str().unwrap(), "sm_75", "9.2");
        let quoted = format!("'{}'", entry["ptxas_name"].as_str().unwrap());
        assert!(errors.unwrap().contains(&quoted), "{quoted}");
    }
}
