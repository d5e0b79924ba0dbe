//! Checks the files of rustc that must agree with the NVPTX feature table and that we do not edit,
//! such as documentation and expected test output.
//!
//! Each file is judged by its contents, not by what this run changed. A second run therefore lists
//! the same tasks until someone has done them.

use std::collections::BTreeSet;
use std::path::Path;

use regex_lite::Regex;

use super::min_ptx::MIN_PTX_FILE;
use super::table_file::TableFile;
use super::{FileChange, Task};
use crate::model::Model;
use crate::runtime::ArchInfo;
use crate::rustc::rows::supported_cpus;
use crate::rustc::snippets::cpu_table;
use crate::rustc::source::RustSource;
use crate::rustc::stability::Access;
use crate::support::diagnostic::{Result, list};
use crate::support::input::read_text;
use crate::support::terminal::our_command;

const PLATFORM_PAGE: &str = "src/doc/rustc/src/platform-support/nvptx64-nvidia-cuda.md";
const CHECK_CFG_TEST: &str = "tests/ui/check-cfg/target_feature.stderr";
const IMPLIED_TEST: &str = "tests/ui/target-feature/implied-features-nvptx.rs";

/// Returns the reminders to update the files that depend on the feature table in `tables`.
///
/// `has_ptx_map` tells whether the checkout maps CPUs to their minimum PTX version; if it does not,
/// it is reminded to. `edited` lists the files that this run of `patch` changes.
pub fn tasks(
    root: &Path,
    tables: &TableFile,
    model: &Model,
    has_ptx_map: bool,
    edited: &[FileChange],
) -> Result<Vec<Task>> {
    let mut tasks: Vec<Task> = Vec::new();
    if !has_ptx_map {
        tasks.extend(missing_ptx_map(root, model)?);
    }
    tasks.extend(stale(root, tables, model)?);
    if !edited.is_empty() || !tasks.is_empty() {
        tasks.extend(not_judged(root));
    }
    Ok(tasks)
}

/// Returns the optional task of giving the remaining CPUs a minimum PTX version, if the checkout only does
/// so for a few, as rustc 1.99 does for sm_70 to sm_75. It points at the first line that names a CPU.
fn missing_ptx_map(root: &Path, model: &Model) -> Result<Option<Task>> {
    let Some(source) = RustSource::read(&root.join(MIN_PTX_FILE))? else { return Ok(None) };
    let names_a_cpu = Regex::new(r#"(?m)^[^/\n]*"sm_.*"#).expect("a valid pattern");
    let Some(first_line) = names_a_cpu.find(&source.text.content) else { return Ok(None) };
    let mapped = names_in_text(&source.text.content, &names_a_cpu);
    if cpus_not_in(&mapped, model).is_empty() {
        return Ok(None);
    }
    let caller = match function_at(&source, first_line.start()) {
        Some(function) => format!("in `{function}`"),
        None => "here".to_owned(),
    };
    let what = format!(
        "optional: enable the minimum PTX feature of every CPU, which LLVM 22 and newer no longer do.\n  \
         The whole function to paste, and to call {caller}, is DIR/rustc/min_ptx.rs after:"
    );
    let task = Task::reminder(source.text.place(first_line.start()), what);
    Ok(Some(task.with_snippet(our_command(format_args!("regen --out DIR")))))
}

/// Returns the name of the top-level function of `source` that contains the byte at `offset`.
fn function_at(source: &RustSource, offset: usize) -> Option<&syn::Ident> {
    source.syntax.items.iter().find_map(|item| match item {
        syn::Item::Fn(function) if source.range(function).contains(&offset) => {
            Some(&function.sig.ident)
        }
        _ => None,
    })
}

/// Returns a reminder for the platform's documentation page if it lacks a CPU, and one for the
/// expected output of the check-cfg test if it lists other features than users can test for.
fn stale(root: &Path, tables: &TableFile, model: &Model) -> Result<Vec<Task>> {
    let task = |file: &str, what: &str| Task::reminder(root.join(file).display(), what);
    let mut tasks: Vec<Task> = Vec::new();

    let listed = names_in(&root.join(PLATFORM_PAGE), r"(?m)^\|[ `]*sm_[^|]*")?;
    let unlisted = cpus_not_in(&listed, model);
    if !unlisted.is_empty() {
        tasks.push(task(PLATFORM_PAGE, "list these CPUs").with_snippet(cpu_table(model, unlisted)));
    }

    let blessed = names_in(&root.join(CHECK_CFG_TEST), r"`\w+`")?;
    let is_in_cfg = |name: &&String| tables.access(name).is_some_and(Access::is_in_cfg);
    let in_cfg = tables.table.rows().map(|row| &row.name).filter(is_in_cfg);
    let lacked = in_cfg.filter(|name| !blessed.contains(*name));
    let gone = blessed.iter().filter(|name| !is_in_cfg(name));
    let differing = list(lacked.chain(gone));
    if root.join(CHECK_CFG_TEST).exists() && !differing.is_empty() {
        let what =
            format!("bless the list of features and review the diff; it differs in {differing}");
        tasks.push(task(CHECK_CFG_TEST, &what).with_snippet("./x test tests/ui/check-cfg --bless"));
    }
    Ok(tasks)
}

/// Returns reminders for what we could not check: each dependent file that the checkout lacks, and
/// the test of implied features, which can only be checked by running it.
fn not_judged(root: &Path) -> Vec<Task> {
    let files = [MIN_PTX_FILE, PLATFORM_PAGE, CHECK_CFG_TEST].map(|file| root.join(file));
    let absent = files.into_iter().filter(|path| !path.exists());
    let what = "not in this checkout; it follows the table, so run `patch` on a whole one";
    let mut tasks: Vec<Task> = absent.map(|path| Task::reminder(path.display(), what)).collect();
    let what =
        "run this test; `--bless` overwrites its expected output, so review the diff that it makes";
    let test = Task::reminder(root.join(IMPLIED_TEST).display(), what);
    tasks.push(test.with_snippet(format!("./x test {IMPLIED_TEST} --bless")));
    tasks
}

/// Returns what [`names_in_text`] finds with the regular expression `pattern` in the file at `path`.
/// The set is empty if the file does not exist.
fn names_in(path: &Path, pattern: &str) -> Result<BTreeSet<String>> {
    let Some(text) = read_text(path)? else { return Ok(BTreeSet::new()) };
    Ok(names_in_text(&text.content, &Regex::new(pattern).expect("a valid pattern")))
}

/// Returns the names like `sm_90a` and `ptx80` that occur inside the matches of `part` in `text`.
fn names_in_text(text: &str, part: &Regex) -> BTreeSet<String> {
    let name = Regex::new(r"\b(sm_\d+[af]?|ptx\d+)\b").expect("a valid pattern");
    let names = part.find_iter(text).flat_map(|part| name.find_iter(part.as_str()));
    names.map(|name| name.as_str().to_owned()).collect()
}

/// Returns the CPUs that rustc supports and that are not among `names`, the CPUs that some file
/// lists. If `names` is empty, the file keeps no list of CPUs at all, and nothing is returned.
fn cpus_not_in(names: &BTreeSet<String>, model: &Model) -> Vec<&'static ArchInfo> {
    if names.is_empty() {
        return Vec::new();
    }
    supported_cpus(model).filter(|cpu| !names.contains(&cpu.arch.to_string())).collect()
}
