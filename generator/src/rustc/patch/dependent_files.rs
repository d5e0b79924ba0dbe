//! The files that follow the table and that we do not edit. Each is judged by what it holds, so a
//! second run lists the same tasks.

use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;
use regex_lite::Regex;

use super::Task;
use crate::model::Model;
use crate::runtime::ArchInfo;
use crate::rustc::rows::supported_cpus;
use crate::rustc::snippets::{cpu_table, min_ptx_arm};
use crate::rustc::table::{NvptxTable, Role};
use crate::support::diagnostic::{Result, list};
use crate::support::input::read_text;

const MIN_PTX_FILE: &str = "compiler/rustc_codegen_ssa/src/target_features.rs";
const PLATFORM_PAGE: &str = "src/doc/rustc/src/platform-support/nvptx64-nvidia-cuda.md";
const CHECK_CFG_TEST: &str = "tests/ui/check-cfg/target_feature.stderr";
const IMPLIED_TEST: &str = "tests/ui/target-feature/implied-features-nvptx.rs";

/// A task for each file that disagrees with the table.
pub fn stale(root: &Path, table: &NvptxTable, model: &Model) -> Result<Vec<Task>> {
    let task = |file: &str, what: &str| Task::reminder(root.join(file).display(), what);
    let mut tasks: Vec<Task> = Vec::new();

    let mapped = names_in(&root.join(MIN_PTX_FILE), r#"(?m)^[^/\n]*"sm_.*"#)?;
    let arms = cpus_not_in(&mapped, model).iter().map(|cpu| min_ptx_arm(model, cpu)).join("\n");
    if !arms.is_empty() {
        tasks.push(task(MIN_PTX_FILE, "map these CPUs to their minimum PTX").with_snippet(arms));
    }

    let listed = names_in(&root.join(PLATFORM_PAGE), r"(?m)^\|[ `]*sm_[^|]*")?;
    let unlisted = cpus_not_in(&listed, model);
    if !unlisted.is_empty() {
        tasks.push(task(PLATFORM_PAGE, "list these CPUs").with_snippet(cpu_table(model, unlisted)));
    }

    let blessed = names_in(&root.join(CHECK_CFG_TEST), r"`\w+`")?;
    let ordinary = table.rows().filter(|row| row.role == Role::Ordinary);
    let lacked = ordinary.map(|row| &row.name).filter(|name| !blessed.contains(*name));
    let gone = blessed.iter().filter(|name| table.rows().all(|row| row.name != **name));
    let differing = list(lacked.chain(gone));
    if !blessed.is_empty() && !differing.is_empty() {
        let what = format!("bless the list of features, which differs in {differing}");
        tasks.push(task(CHECK_CFG_TEST, &what).with_snippet("./x test tests/ui/check-cfg --bless"));
    }
    Ok(tasks)
}

/// The reminders for a bump that is under way: the test to run, and each file that is absent.
pub fn not_judged(root: &Path) -> Vec<Task> {
    let files = [MIN_PTX_FILE, PLATFORM_PAGE, CHECK_CFG_TEST].map(|file| root.join(file));
    let absent = files.into_iter().filter(|path| !path.exists());
    let what = "not in this checkout; it follows the table, so run `patch` on a whole one";
    let mut tasks: Vec<Task> = absent.map(|path| Task::reminder(path.display(), what)).collect();
    let test = Task::reminder(root.join(IMPLIED_TEST).display(), "see that it still holds");
    tasks.push(test.with_snippet(format!("./x test {IMPLIED_TEST} --bless")));
    tasks
}

/// The NVPTX features in the parts of a file that match `pattern`. A missing file has none.
fn names_in(path: &Path, pattern: &str) -> Result<BTreeSet<String>> {
    let Some(text) = read_text(path)? else { return Ok(BTreeSet::new()) };
    let [part, name] = [pattern, r"\b(sm_\d+[af]?|ptx\d+)\b"]
        .map(|pattern| Regex::new(pattern).expect("a valid pattern"));
    let parts = part.find_iter(&text.content);
    let names = parts.flat_map(|part| name.find_iter(part.as_str()));
    Ok(names.map(|name| name.as_str().to_owned()).collect())
}

/// The supported CPUs that `names` lacks. A file that names no CPU keeps no list, and lacks none.
fn cpus_not_in(names: &BTreeSet<String>, model: &Model) -> Vec<&'static ArchInfo> {
    if names.is_empty() {
        return Vec::new();
    }
    supported_cpus(model).filter(|cpu| !names.contains(&cpu.arch.to_string())).collect()
}
