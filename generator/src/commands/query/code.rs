//! `--code`: whether a toolkit builds a list, and where it loads.

use super::values::must_exist;
use crate::diagnostic::{Context, Result};
use crate::emit::answer::{Answer, Binary, Coverage};
use crate::runtime::{Arch, Code, CodeList, Query, Suffix, Table};

/// Stands for every GPU that comes after the table.
const FUTURE_GPU: Arch = Arch::new(u16::MAX, Suffix::Plain);

pub fn check(table: &Table, text: &str, query: &Query<'_>) -> Result<Answer> {
    let holds = table.parse_code(text, query.cuda).context("cannot read --code")?;
    for entry in holds.entries() {
        must_exist(table, entry.code.arch)?;
    }
    let mut answer = Answer::default();
    answer.add_warnings(table.assumptions(query));
    let mut built = holds;
    if let Some(cuda) = query.cuda {
        answer.add_problems(table.cannot_build(&holds, cuda).map(|(_, reason)| reason));
        built = table.buildable(&holds, cuda);
    }

    let refusal = |code: Code| table.driver_refuses_entry(code, &holds, query);
    let usable = built.filtered(|entry| refusal(entry.code).is_none());
    let mut binary =
        Binary { holds, built, advised: usable, gpu: query.gpu, loads: None, covers: None };
    match query.gpu {
        Some(gpu) => check_gpu(table, gpu, query, &mut binary, &mut answer),
        None => {
            binary.covers = Some(coverage(table, &holds, query));
            answer.add_warnings(
                usable.iter().filter_map(|code| table.depends_on_toolkit(code, query)),
            );
        }
    }

    // An entry that the driver refuses is only dead weight while another one loads.
    let refusals = built.iter().filter_map(refusal);
    if query.gpu.is_none() && usable.is_empty() {
        answer.add_problems(refusals);
    } else if query.gpu.is_none() || binary.loads.is_some() {
        answer.add_warnings(refusals);
    }
    answer.binary = Some(binary);
    Ok(answer)
}

fn check_gpu(
    table: &Table,
    gpu: Arch,
    query: &Query<'_>,
    binary: &mut Binary,
    answer: &mut Answer,
) {
    match table.loads(&binary.holds, gpu, query) {
        Ok(code) => {
            binary.loads = Some(code);
            answer.add_warnings(table.depends_on_toolkit(code, query));
        }
        Err(reason) => {
            answer.add_problems([reason]);
            match table.code_to_add(&binary.holds, gpu, query) {
                Ok(code) if binary.advised.insert(code) => {}
                Ok(_) => binary.advised = CodeList::new(),
                Err(obstacle) => {
                    answer.add_problems([obstacle]);
                    binary.advised = CodeList::new();
                }
            }
        }
    }
}

fn coverage(table: &Table, list: &CodeList, query: &Query<'_>) -> Coverage {
    // A future GPU needs a future driver.
    let future = match query.driver {
        Some(_) => None,
        None => table.loads(list, FUTURE_GPU, query).ok(),
    };
    Coverage { gpus: table.covers(list, query).collect(), future }
}
