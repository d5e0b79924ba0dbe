//! Groups the files that `inspect` judged into packages, such as wheels, and sums up how each
//! package loads on each GPU.

use std::path::is_separator;

use itertools::Itertools;

use super::fixes::Fixes;
use super::loading::{self, Loading, Loads};
use super::{CodeFile, FilesReport, JudgedFile, Processor, too_new_for_boards, wrong_host};
use crate::advice::answer::{Machine, Remark};
use crate::runtime::{Arch, CodeKind, DriverVersion, ReasonKind, Spelling, Table};

/// A GPU under the name that the user typed for it, such as `H100` or `9.0`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct NamedGpu {
    pub name: String,
    pub gpu: Arch,
    /// The name in our list of products, if the user named a product. The H100 and the GH200 have
    /// the same GPU, but only the GH200 always has an Arm host.
    pub product: Option<String>,
}

/// A set of files that a user installs together: a wheel, a folder in `site-packages`, or else a
/// path of the command line.
pub struct Package<'r> {
    pub path: &'r str,
    /// The files with GPU code. This is empty for a path of the command line that has none.
    pub files: Vec<&'r JudgedFile>,
    pub rows: Vec<GpuRow>,
}

/// How the files of one package load on one GPU.
pub struct GpuRow {
    pub name: String,
    /// One result for each file in `Package::files`, in the same order.
    pub files: Vec<FileOnGpu>,
    pub fixes: Fixes,
}

pub struct FileOnGpu {
    pub loading: Loading,
    /// The reasons why the file does not load in full. They are collected only for a GPU that the
    /// user asked about.
    pub causes: Vec<Remark>,
}

impl Package<'_> {
    pub fn problems(&self) -> impl Iterator<Item = &Remark> {
        self.files.iter().flat_map(|judged| &judged.problems)
    }
}

impl GpuRow {
    /// How much of the whole package loads on this GPU.
    pub fn loads(&self) -> Loads {
        let all = || self.files.iter().map(|file| file.loading.loads);
        if all().all(|loads| loads == Loads::All(CodeKind::Cubin)) {
            Loads::All(CodeKind::Cubin)
        } else if all().all(|loads| matches!(loads, Loads::All(_))) {
            Loads::All(CodeKind::Ptx)
        } else if all().all(|loads| matches!(loads, Loads::All(_) | Loads::Unknown)) {
            Loads::Unknown
        } else if all().any(|loads| matches!(loads, Loads::All(_) | Loads::Some)) {
            Loads::Some
        } else {
            Loads::None
        }
    }

    /// The oldest Linux driver that loads all the code that the package has for this GPU. Returns
    /// `None` if it has no such code, or if the driver for some of it is unknown.
    pub fn min_driver(&self) -> Option<DriverVersion> {
        let all = self.files.iter().map(|file| file.loading);
        let with_code = all.filter(|file| file.loads != Loads::None || file.min_driver.is_some());
        let drivers: Option<Vec<DriverVersion>> = with_code.map(|file| file.min_driver).collect();
        drivers?.into_iter().max_by_key(|driver| (driver.branch, driver.minor, driver.patch))
    }
}

/// Groups the files of `report` into packages, each with a row for each of the `named` GPUs. If none
/// was named, the rows are the report's GPUs under their compute capabilities. `machine` and `native`
/// must be the values that the report was made for.
pub fn packages<'r>(
    table: &Table,
    report: &'r FilesReport,
    mut named: Vec<NamedGpu>,
    machine: &Machine,
    native: Option<Processor>,
) -> Vec<Package<'r>> {
    if named.is_empty() {
        for gpu in &report.gpus {
            let name = gpu.spelled(Spelling::Capability).to_string();
            named.push(NamedGpu { name, gpu: *gpu, product: None });
        }
    }
    let mut packages = Vec::new();
    for path in &report.paths_without_code {
        packages.push(Package { path, files: Vec::new(), rows: Vec::new() });
    }
    let mut files_of = report.files.iter().into_group_map_by(|judged| judged.package.as_str());
    for judged in &report.files {
        let Some(files) = files_of.remove(judged.package.as_str()) else { continue };
        let mut rows = Vec::new();
        for gpu in &named {
            rows.push(if report.are_gpus_asked {
                asked_row(table, &files, gpu, &narrowed(machine, gpu), native)
            } else {
                overview_row(report, &files, gpu)
            });
        }
        packages.push(Package { path: &judged.package, files, rows });
    }
    packages
}

/// A copy of `machine` without the facts about its GPUs other than `named`.
fn narrowed(machine: &Machine, named: &NamedGpu) -> Machine {
    let mut machine = machine.clone();
    machine.on_arm.retain(|product| named.product.as_ref() == Some(product));
    machine.retired_boards.retain(|board| {
        board.gpu == named.gpu && named.product.as_ref().is_none_or(|name| *name == board.name)
    });
    machine
}

/// The row for a GPU that the user asked about, with the cause of each failure and the fixes.
fn asked_row(
    table: &Table,
    files: &[&JudgedFile],
    named: &NamedGpu,
    machine: &Machine,
    native: Option<Processor>,
) -> GpuRow {
    let mut results = Vec::new();
    let mut needs_other_host = false;
    for JudgedFile { file, .. } in files {
        let (mut loading, failures) = loading::on_gpu(table, file, named.gpu, machine.driver);
        let mut causes = failures.iter().map(loading::bare_cause).collect_vec();
        let mut of_host = Vec::from_iter(wrong_host(file, machine, native));
        needs_other_host |= !of_host.is_empty();
        of_host.extend(too_new_for_boards(table, file, machine));
        if !of_host.is_empty() {
            loading = Loading { loads: Loads::None, min_driver: None };
        }
        causes.extend(of_host);
        results.push(FileOnGpu { loading, causes });
    }
    let mut row = GpuRow { name: named.name.clone(), files: results, fixes: Fixes::default() };
    let code: Vec<&CodeFile> = files.iter().map(|judged| &judged.file).collect();
    row.fixes = Fixes { needs_other_host, ..Fixes::new(table, &code, named.gpu, machine) };
    let mut causes = row.files.iter().flat_map(|file| &file.causes);
    if causes.any(|cause| cause.is(ReasonKind::DriverTooOld)) {
        let needed = row.min_driver();
        row.fixes.add_for_old_driver(table, needed, named.gpu, machine);
    }
    row
}

/// The row for a GPU in the list of all known GPUs, which is shown when the user names none.
fn overview_row(report: &FilesReport, files: &[&JudgedFile], named: &NamedGpu) -> GpuRow {
    let mut results = Vec::new();
    if let Some(index) = report.gpus.iter().position(|gpu| *gpu == named.gpu) {
        for judged in files {
            results.push(FileOnGpu { loading: judged.on_gpus[index], causes: Vec::new() });
        }
    }
    GpuRow { name: named.name.clone(), files: results, fixes: Fixes::default() }
}

/// Returns the start of the path `file` that names its package. This is the innermost wheel, conda
/// package or folder of `site-packages` on that path. If there is none, it is `root`, the path of the
/// command line under which the file was found.
pub(super) fn package_of<'p>(file: &'p str, root: &'p str) -> &'p str {
    let mut package = root;
    let mut is_package_next = false;
    let mut end = 0;
    for part in file.split_inclusive(is_separator) {
        let name = part.trim_end_matches(is_separator);
        if is_package_next || name.ends_with(".whl") || name.ends_with(".conda") {
            package = &file[..end + name.len()];
        }
        // NVIDIA's packages share the folder `nvidia`, as in `site-packages/nvidia/cublas`.
        is_package_next = matches!(name, "site-packages" | "dist-packages")
            || (is_package_next && name == "nvidia");
        end += part.len();
    }
    // If the user named only a part of a package, the verdict must not speak for all of it.
    if package.len() < root.len() { root } else { package }
}
