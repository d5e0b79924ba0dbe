//! Formats the report of the `inspect` command as text. The report lists the GPU code in each file,
//! then has a table of which files load on which GPUs, and then a yes or no verdict.

use std::hash::Hash;
use std::iter::once;

use itertools::Itertools;

use crate::advice::answer::{
    CodeFile, FatBinaryEntry, FilesReport, Group, JudgedFile, Loading, Loads,
};
use crate::advice::print::answer::capability;
use crate::runtime::{Arch, CodeKind};
use crate::support::diagnostic::list;
use crate::support::terminal::{aligned, printable};

/// The maximum width, in characters, of the table of files and GPUs. Columns that do not fit
/// continue in another table below.
const GRID_WIDTH: usize = 98;

/// One row of the table of files and GPUs. Files that contain code for the same architectures and
/// versions share a row.
type Row<'r> = Vec<&'r JudgedFile>;

pub fn text(report: &FilesReport) -> String {
    let rows: Vec<Row<'_>> = grouped(&report.files, |judged| holdings(&judged.file));
    let mut paragraphs = vec![rows.iter().enumerate().map(files_of_row).collect()];
    if !rows.is_empty() {
        paragraphs.extend(grid(report, &rows));
        paragraphs.push(uncovered(report));
    }
    paragraphs.push(verdict(report));
    if !rows.is_empty() {
        paragraphs.extend(report.notes.iter().map(|note| format!("{}\n", note.message)));
    }
    paragraphs.into_iter().filter(|paragraph: &String| !paragraph.is_empty()).join("\n")
}

/// Groups the items that have the same key. The groups are ordered by the first occurrence of each
/// key.
fn grouped<T: Copy, K: Eq + Hash + Clone>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(T) -> K,
) -> Vec<Vec<T>> {
    let keyed: Vec<(K, T)> = items.into_iter().map(|item| (key(item), item)).collect();
    let mut groups = keyed.iter().cloned().into_group_map();
    keyed.iter().filter_map(|(key, _)| groups.remove(key)).collect()
}

fn label(index: usize) -> String {
    format!("[{}]", index + 1)
}

fn files_of_row((index, row): (usize, &Row<'_>)) -> String {
    let mut lines: Vec<String> = Vec::new();
    for JudgedFile { file, .. } in row {
        let count: usize = file.counted().map(Group::with_code).sum();
        let count = if count > 1 { format!(" ({count} fat binaries)") } else { String::new() };
        lines.push(printable(&file.path) + &count);
    }
    lines.extend(holdings(&row[0].file).iter().map(|line| format!("  {line}")));
    format!("{:5}{}\n", label(index), lines.join("\n     "))
}

/// Describes the GPU code in `file`, with a line such as "cubins for sm_80 sm_90; PTX 8.4 for
/// sm_90" for each group of similar fat binaries. Groups that do not affect whether the file loads
/// are omitted.
fn holdings(file: &CodeFile) -> Vec<String> {
    file.counted().map(entries_in_words).collect()
}

fn entries_in_words(group: &Group) -> String {
    let mut cubins: Vec<Arch> = Vec::new();
    let mut parts: Vec<String> = Vec::new();
    for entry in group.entries.iter().dedup() {
        match entry {
            FatBinaryEntry::Image(image) => match image.ptx {
                Some(version) => parts.push(format!("PTX {version} for {}", image.code.arch)),
                None => cubins.push(image.code.arch),
            },
            FatBinaryEntry::Lto(arch) => parts.push(format!("LTO code for {arch}")),
            FatBinaryEntry::Unknown { kind, arch } => {
                parts.push(format!("kind {kind} for arch {arch}"))
            }
        }
    }
    if !cubins.is_empty() {
        let toolkit = group.toolkit().map(|cuda| format!(" of CUDA {cuda}")).unwrap_or_default();
        parts.insert(0, format!("cubins{toolkit} for {}", cubins.iter().join(" ")));
    }
    if group.images().any(|image| image.is_zstd) {
        parts.push("packed with zstd".to_owned());
    }
    let lead = if group.is_relocatable { "relocatable: " } else { "" };
    format!("{lead}{}", parts.join("; "))
}

/// Formats the table that shows which files (rows) load on which GPUs (columns). Returns several
/// tables if one would be too wide.
///
/// GPUs with identical results share a column. A GPU on which no file loads is omitted, unless the
/// user named the GPUs.
fn grid(report: &FilesReport, rows: &[Row<'_>]) -> Vec<String> {
    let answers =
        |gpu: usize| -> Vec<Loading> { rows.iter().map(|row| row[0].on_gpus[gpu]).collect() };
    let is_shown = |gpu: &usize| {
        let is_dead =
            |loading: &Loading| loading.loads == Loads::None && loading.min_driver.is_none();
        report.are_gpus_asked || !answers(*gpu).iter().all(is_dead)
    };
    let labels = once("GPU".to_owned()).chain((0..rows.len()).map(label));
    let only_labels: Vec<Vec<String>> = labels.map(|label| vec![label]).collect();

    let mut blocks: Vec<Vec<Vec<String>>> = Vec::new();
    for gpus in grouped((0..report.gpus.len()).filter(is_shown), answers) {
        let title = gpus.iter().map(|gpu| capability(report.gpus[*gpu])).join(" ");
        let column: Vec<String> = once(title).chain(answers(gpus[0]).iter().map(cell)).collect();
        let fits = |block: &Vec<Vec<String>>| {
            aligned(&with_column(block, &column), 0).lines().all(|line| line.len() <= GRID_WIDTH)
        };
        let block = blocks.pop_if(|block| fits(block)).unwrap_or_else(|| only_labels.clone());
        blocks.push(with_column(&block, &column));
    }
    let mut paragraphs: Vec<String> = blocks.iter().map(|block| aligned(block, 0)).collect();
    if let Some(last) = paragraphs.last_mut() {
        *last += "In brackets is the oldest Linux driver.\n";
    }
    paragraphs
}

/// A copy of `table`, which is a list of rows, with `column` added on the right.
fn with_column(table: &[Vec<String>], column: &[String]) -> Vec<Vec<String>> {
    let mut wider = table.to_vec();
    for (row, cell) in wider.iter_mut().zip(column) {
        row.push(cell.clone());
    }
    wider
}

fn cell(loading: &Loading) -> String {
    let word = match loading.loads {
        Loads::All(CodeKind::Cubin) => "cubin",
        Loads::All(_) => "PTX",
        Loads::Some => "some",
        Loads::None => "none",
        Loads::Unknown => return "unknown".to_owned(),
    };
    match (loading.loads, loading.min_driver) {
        (_, Some(driver)) => format!("{word} ({driver})"),
        (Loads::None, None) => word.to_owned(),
        (_, None) => format!("{word} (unknown)"),
    }
}

fn uncovered(report: &FilesReport) -> String {
    let runs_nothing =
        |gpu: &usize| report.files.iter().all(|judged| judged.on_gpus[*gpu].loads == Loads::None);
    let gpus = (0..report.gpus.len()).filter(runs_nothing);
    let names = list(gpus.map(|gpu| capability(report.gpus[gpu])));
    if report.are_gpus_asked || names.is_empty() {
        return String::new();
    }
    format!("Not covered: {names}\n")
}

fn verdict(report: &FilesReport) -> String {
    if report.is_ok() && report.are_gpus_asked {
        let gpus = list(report.gpus.iter().copied().map(capability));
        let files = if report.has_left_out() { "every file that was read" } else { "every file" };
        let mut groups = report.files.iter().flat_map(|judged| judged.file.counted());
        let is_unlinked = groups.any(|group| group.is_relocatable);
        let condition = if is_unlinked { ", once its relocatable code is linked" } else { "" };
        return format!("yes: {files} loads on GPU {gpus}{condition}\n");
    }
    report.problems.iter().map(|problem| format!("no: {}\n", problem.message)).collect()
}
