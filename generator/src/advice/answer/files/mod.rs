//! Answers `inspect`: decides on which GPUs and drivers the code that was found in files loads.

mod fixes;
mod holdings;
mod loading;
mod packages;

use itertools::Itertools;

pub use self::fixes::Addition;
pub use self::holdings::{CodeFile, FatBinary, FatBinaryEntry, Found, Group, Processor};
pub use self::loading::{Loading, Loads};
pub use self::packages::{GpuRow, NamedGpu, Package, packages};
use super::binary::PUBLISHED;
use super::{Kind, Machine, Remark};
use crate::runtime::{Arch, Driver, Image, Query, Reason, ReasonKind, Table};
use crate::support::diagnostic::{first_few, list};
use crate::support::terminal::printable;

#[derive(Default)]
pub struct FilesReport {
    /// The GPUs that the user named or, if there are none, all known GPUs.
    pub gpus: Vec<Arch>,
    pub are_gpus_asked: bool,
    /// Whether `--only` was given, so that a package may have more files than were judged.
    pub is_selection: bool,
    pub files: Vec<JudgedFile>,
    /// The paths of the command line under which no GPU code was found.
    pub paths_without_code: Vec<String>,
    /// The files that could not be read. Any of them might not load, so there is no verdict.
    pub errors: Vec<Remark>,
    pub notes: Vec<Remark>,
    pub problems: Vec<Remark>,
    pub warnings: Vec<Remark>,
}

pub struct JudgedFile {
    pub file: CodeFile,
    /// One result for each GPU in `FilesReport::gpus`, in the same order.
    pub on_gpus: Vec<Loading>,
    /// The path of the package that the file belongs to, such as its wheel.
    pub package: String,
    /// Those of the report's problems that are about this file, without its path.
    pub problems: Vec<Remark>,
}

impl FilesReport {
    pub fn has_left_out(&self) -> bool {
        self.warnings.iter().any(|warning| warning.is(Kind::NotRead))
    }

    pub fn is_ok(&self) -> bool {
        self.problems.is_empty() && self.errors.is_empty()
    }
}

/// Problems or warnings, each paired with the path of the file that it is about.
type OfFiles = Vec<(Remark, String)>;

/// Judges the files that were found under each of the `paths` of the command line. `native` is the
/// CPU of this machine, if the question is about this machine's GPUs.
pub fn check_files(
    table: &Table,
    paths: Vec<Found>,
    machine: &Machine,
    native: Option<Processor>,
) -> FilesReport {
    let mut report = FilesReport { are_gpus_asked: !machine.gpus.is_empty(), ..Default::default() };
    report.gpus = machine.gpus.clone();
    if !report.are_gpus_asked {
        report.gpus = table.gpus().map(|info| info.arch).collect();
    }
    let mut problems = OfFiles::new();
    let mut warnings = OfFiles::new();
    for found in paths {
        if found.files.is_empty() && found.unreadable.is_empty() && found.not_read.is_empty() {
            let message = "no fat binary, cubin or PTX file with a kernel was found";
            problems.push((Remark::new(Kind::NoCode, message), found.path.clone()));
            report.paths_without_code.push(found.path.clone());
        }
        let unreadable = found.unreadable.iter();
        report.errors.extend(unreadable.map(|message| Remark::new(Kind::Unreadable, message)));
        for (path, cause) in found.not_read {
            let message = format!("{path} was not read: {cause}. `--only` can leave it out");
            report.errors.push(Remark::new(Kind::NotRead, printable(&message)));
        }
        for (path, cause) in found.excluded {
            let message = format!("{path} does not match `--only`, and was not searched: {cause}");
            report.warnings.push(Remark::new(Kind::NotRead, printable(&message)));
        }
        for file in found.files {
            let (on_gpus, mut failures) = judge(table, &file, &report, machine);
            failures.extend(wrong_host(&file, machine, native));
            failures.extend(too_new_for_boards(table, &file, machine));
            problems.extend(failures.iter().map(|remark| (remark.clone(), file.path.clone())));
            let doubts = doubts(table, &file, &on_gpus).into_iter();
            warnings.extend(doubts.map(|remark| (remark, file.path.clone())));
            let package = packages::package_of(&file.path, &found.path).to_owned();
            report.files.push(JudgedFile { file, on_gpus, package, problems: failures });
        }
    }
    report.problems = merged(problems);
    report.warnings.extend(merged(warnings));
    let with_driver = Query::default().installed_driver(machine.driver);
    let queries = machine.gpus.iter().map(|gpu| with_driver.gpu(*gpu)).chain([with_driver]);
    let assumptions = queries.flat_map(|query| table.assumptions(&query).collect_vec());
    report.warnings.extend(assumptions.map(Remark::from).unique());
    report.notes.push(Remark::new(Kind::Published, PUBLISHED));
    report
}

/// Returns how `file` loads on each of the report's GPUs, and the problems to report for it. If the
/// user named no GPU, the file has a problem only if it loads on no GPU at all.
fn judge(
    table: &Table,
    file: &CodeFile,
    report: &FilesReport,
    machine: &Machine,
) -> (Vec<Loading>, Vec<Remark>) {
    let mut on_gpus = Vec::new();
    let mut problems = Vec::new();
    for gpu in &report.gpus {
        let (loading, mut failures) = loading::on_gpu(table, file, *gpu, machine.driver);
        if loading.loads == Loads::Some {
            for failure in &mut failures {
                failure.message.insert_str(0, "for some of its kernels, ");
            }
        }
        problems.extend(failures);
        on_gpus.push(loading);
    }
    if report.are_gpus_asked {
        return (on_gpus, problems);
    }
    let problem = if on_gpus.iter().all(|loading| loading.loads == Loads::None) {
        why_nowhere(table, file, machine.driver)
    } else if on_gpus.iter().all(|loading| matches!(loading.loads, Loads::None | Loads::Unknown)) {
        problems.into_iter().find(|problem| problem.is(ReasonKind::Unknown))
    } else {
        None
    };
    (on_gpus, Vec::from_iter(problem))
}

/// Returns a problem if `file` is for another CPU than the one that the GPU is attached to. That CPU
/// is known for a product such as the GH200, and for this machine, whose CPU is `native`.
fn wrong_host(file: &CodeFile, machine: &Machine, native: Option<Processor>) -> Option<Remark> {
    let built_for = file.processor?;
    let host = if built_for != Processor::Arm && !machine.on_arm.is_empty() {
        format!("the host of a {} is Arm", list(&machine.on_arm))
    } else {
        format!("this machine is {}", native.filter(|native| *native != built_for)?)
    };
    Some(Remark::new(Kind::WrongHost, format_args!("it is for {built_for}, and {host}")))
}

/// Returns a problem for each board whose last CUDA release is older than the code that it would
/// load from `file`. For example, the Jetson Nano ends with CUDA 10.2, although CUDA 12 still
/// compiles for its GPU.
fn too_new_for_boards(table: &Table, file: &CodeFile, machine: &Machine) -> Vec<Remark> {
    let mut problems = Vec::new();
    for board in &machine.retired_boards {
        let chosen = |group: &Group| table.chosen_image(group.images(), board.gpu, machine.driver);
        let cuda_of = |image: Image| image.toolkit.or_else(|| table.ptx(image.ptx?)?.min_cuda);
        let needed = file.counted().filter_map(chosen).filter_map(cuda_of).max();
        if let Some(cuda) = needed.filter(|cuda| *cuda > board.last_cuda) {
            let name = &board.name;
            let last = board.last_cuda;
            let message = format!("the last CUDA for the {name} is {last}, and this needs {cuda}");
            problems.push(Remark::new(Kind::WrongHost, message));
        }
    }
    problems
}

/// Explains why `file` loads on no known GPU. If no `driver` is given, this returns a problem only
/// when the code is one that any driver would reject.
fn why_nowhere(table: &Table, file: &CodeFile, driver: Option<Driver>) -> Option<Remark> {
    let mut images = file.counted().flat_map(Group::images);
    let refusal = images.find_map(|image| table.image_refusal(image, driver));
    let nowhere =
        driver.map(|_| Remark::new(ReasonKind::WrongGpu, "this driver loads it on no GPU"));
    refusal.map(|why| Reason(why).into()).or(nowhere)
}

/// Warnings that help to read the answer for `file`, such as that it has unlinked code, or entries
/// that we cannot decode. None of them can turn a yes into a no.
fn doubts(table: &Table, file: &CodeFile, on_gpus: &[Loading]) -> Vec<Remark> {
    let mut doubts = Vec::new();
    if file.counted().any(|group| group.is_relocatable) {
        let message =
            "it has relocatable code: an input for linking, which no driver loads as it is";
        doubts.push(Remark::new(Kind::Relocatable, message));
    }
    let is_partial = on_gpus.iter().any(|loading| loading.loads == Loads::Some);
    let loads_all =
        |gpu: Arch| matches!(loading::on_gpu(table, file, gpu, None).0.loads, Loads::All(_));
    if is_partial && !table.gpus().any(|info| loads_all(info.arch)) {
        let message = "no GPU loads all its fat binaries, so `some` may be all that it needs: \
                       libraries such as cuBLAS choose among theirs as they run";
        doubts.push(Remark::new(Kind::OneForEachGpu, message));
    }
    if file
        .counted()
        .flat_map(|group| &group.entries)
        .any(|entry| matches!(entry, FatBinaryEntry::Lto(_)))
    {
        doubts.push(Remark::new(
            Kind::Lto,
            "its LTO code may be linked for more GPUs than are shown",
        ));
    }
    for entry in file.groups.iter().flat_map(|group| &group.entries) {
        let message = match entry {
            FatBinaryEntry::Unknown { kind, arch } => {
                format!(
                    "an entry of kind {kind} for arch {arch} is not understood, and counts for no GPU"
                )
            }
            FatBinaryEntry::Image(image) if table.arch(image.code.arch).is_none() => {
                format!("it holds {}, which no known LLVM or toolkit has", image.code.arch)
            }
            FatBinaryEntry::Image(Image { ptx: Some(ptx), .. }) if table.ptx(*ptx).is_none() => {
                format!("it holds PTX {ptx}, which no known LLVM or toolkit has")
            }
            _ => continue,
        };
        doubts.push(Remark::new(Kind::UnknownEntry, message));
    }
    doubts
}

/// Merges equal remarks about different files into one, whose message starts with the paths of
/// those files.
fn merged(all: OfFiles) -> Vec<Remark> {
    const MOST_NAMED: usize = 3;

    let paths_of = all.iter().unique().map(|(remark, path)| (remark, path)).into_group_map();
    let with_paths = |remark: &Remark| {
        let named = first_few(paths_of[remark].iter().map(|path| printable(path)), MOST_NAMED);
        Remark::new(remark.kind, format_args!("{named}: {}", remark.message))
    };
    all.iter().map(|(remark, _)| remark).unique().map(with_paths).collect()
}
