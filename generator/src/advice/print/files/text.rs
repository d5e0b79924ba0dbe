//! Formats the report of the `inspect` command as text. The text opens with the verdict. Each package
//! then has its own verdict, a row for each GPU, the code in its files, and the fixes.

use std::path::Path;

use itertools::Itertools;

use super::verdict::{self, Lead};
use super::{file_name, fixes, grouped, on_gpus, wrapped};
use crate::advice::answer::{CodeFile, FatBinaryEntry, FilesReport, GpuRow, Group, Loads, Package};
use crate::runtime::{Arch, CodeKind};
use crate::support::diagnostic::{list, or_unknown};
use crate::support::terminal::{Tone, aligned, paint, printable};

const ONLY_HINT: &str = "If a package picks among its libraries as it runs, `--only` can check just those that it uses.";

pub fn text(report: &FilesReport, packages: &[Package<'_>]) -> String {
    let named: Vec<(String, &Package<'_>)> = names(packages)
        .into_iter()
        .zip(packages)
        .sorted_by_key(|(_, package)| Lead::of(report, package))
        .collect();
    let opening = verdict::of_all(report, &named);
    let mut paragraphs = vec![opening.clone()];
    for (name, package) in &named {
        let verdict = verdict::of_package(report, name, package);
        if verdict != opening {
            paragraphs.push(verdict);
        }
        if !package.files.is_empty() {
            paragraphs.push(gpu_table(report, package));
            paragraphs.push(files(report, name, package));
            paragraphs.push(fixes::text(name, package));
        }
    }
    let mut rows = packages.iter().flat_map(|package| &package.rows);
    if rows.any(|row| row.fixes.lacks_code && whole_files(row) > 0) {
        paragraphs.push(wrapped(0, ONLY_HINT));
    }
    if !report.files.is_empty() {
        paragraphs.extend(report.notes.iter().map(|note| wrapped(0, &note.message)));
    }
    paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()).join("\n")
}

/// The name to show for each of `packages`. It is the last part of the package's path, or the whole
/// path if another package's path ends in the same way.
fn names(packages: &[Package<'_>]) -> Vec<String> {
    fn last_part(path: &str) -> &str {
        Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path)
    }
    let counts = packages.iter().map(|package| last_part(package.path)).counts();
    let name = |package: &Package<'_>| {
        let short = last_part(package.path);
        printable(if counts[short] == 1 { short } else { package.path })
    };
    packages.iter().map(name).collect()
}

/// The table with one row for each GPU. If the user named no GPU, those for which `package` has no
/// code are listed in one line below the table.
fn gpu_table(report: &FilesReport, package: &Package<'_>) -> String {
    let mut rows = vec![["GPU", "loads", "oldest Linux driver"].map(str::to_owned)];
    let mut uncovered = Vec::new();
    for row in &package.rows {
        let has_no_code = row.loads() == Loads::None && row.min_driver().is_none();
        if has_no_code && !report.are_gpus_asked {
            uncovered.push(&row.name);
            continue;
        }
        let driver = if has_no_code { "-".to_owned() } else { or_unknown(row.min_driver()) };
        rows.push([row.name.clone(), what_loads(row), driver]);
    }
    let mut text = String::new();
    if rows.len() > 1 {
        text.extend(aligned(&rows, 0).lines().map(|line| format!("  {line}\n")));
    }
    if !uncovered.is_empty() {
        text += &wrapped(2, &format!("Not covered: {}", list(uncovered)));
    }
    text
}

fn what_loads(row: &GpuRow) -> String {
    let has_unknown_file = row.files.iter().any(|file| file.loading.loads == Loads::Unknown);
    match (row.loads(), whole_files(row)) {
        (Loads::All(CodeKind::Cubin), _) => "all, from cubins".to_owned(),
        (Loads::All(_), _) => "all, with PTX".to_owned(),
        (Loads::Some, 0) => "some kernels".to_owned(),
        (Loads::Some, whole) => format!("{whole} of {} files", row.files.len()),
        (Loads::None, _) if has_unknown_file => "not all".to_owned(),
        (Loads::None, _) => "nothing".to_owned(),
        (Loads::Unknown, _) => "unknown".to_owned(),
    }
}

/// The number of files that load in full on the GPU of `row`.
fn whole_files(row: &GpuRow) -> usize {
    row.files.iter().filter(|file| matches!(file.loading.loads, Loads::All(_))).count()
}

/// Lists the files of `package`, which is called `name`, with the code that they hold and the causes
/// of their failures. Files that are alike in both share one description.
fn files(report: &FilesReport, name: &str, package: &Package<'_>) -> String {
    let description = |index: usize| {
        let holdings = holdings(&package.files[index].file);
        let lines: String = holdings.iter().map(|line| wrapped(4, line)).collect();
        lines + &causes(report, package, index)
    };
    let mut text = String::new();
    for alike in grouped(0..package.files.len(), description) {
        for index in &alike {
            let file = &package.files[*index].file;
            let mut line = file_name(name, package, *index);
            let count: usize = file.counted().map(Group::with_code).sum();
            if count > 1 {
                line += &format!(" ({count} fat binaries)");
            }
            text += &wrapped(2, &line);
        }
        text += &description(alike[0]);
    }
    text
}

/// Says why the file at `index` in `package` does not load, with one line for each cause. The line
/// names all the GPUs that the cause applies to.
fn causes(report: &FilesReport, package: &Package<'_>, index: usize) -> String {
    let line = |tone: Tone, lead: &str, rest: String| {
        wrapped(4, &format!("{lead}{rest}")).replacen(lead, &paint(tone, lead), 1)
    };
    let mut failures = Vec::new();
    for row in &package.rows {
        let file = &row.files[index];
        let is_partial = file.loading.loads == Loads::Some;
        failures.extend(file.causes.iter().map(|cause| (row.name.as_str(), is_partial, cause)));
    }
    if !report.are_gpus_asked {
        failures.extend(package.files[index].problems.iter().map(|cause| ("", false, cause)));
    }
    let mut text = String::new();
    for same in grouped(failures, |(_, is_partial, cause)| (is_partial, cause.message.clone())) {
        let (_, is_partial, cause) = same[0];
        let names = same.iter().map(|(name, ..)| *name).unique().collect_vec();
        let place =
            if report.are_gpus_asked { format!(" {}", on_gpus(&names)) } else { String::new() };
        let rest = format!("{place}: {}", cause.message);
        text += &if cause.is_lack_of_knowledge() {
            line(Tone::Unsure, "may fail", rest)
        } else if is_partial {
            line(Tone::Bad, "some kernels fail", rest)
        } else {
            line(Tone::Bad, "fails", rest)
        };
    }
    text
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
