//! Decides what would make a package load on a GPU, both for the person who builds the package and
//! for the person who only installed it.

use itertools::Itertools;

use super::{CodeFile, FatBinaryEntry, loading, too_new_for_boards};
use crate::advice::answer::Machine;
use crate::model::Toolkits;
use crate::runtime::{Arch, Code, CudaVersion, Driver, DriverVersion, Query, Suffix, Table};

/// A cubin or PTX module that the builder should add to a package.
pub struct Addition {
    pub code: Code,
    /// The files that lack `code`, as indices into `Package::files`.
    pub files: Vec<usize>,
    /// Whether `files` have only `a` or `f` code of other GPUs. Their kernels then probably use
    /// instructions that `code` lacks, so that a new compiler flag is not enough.
    pub needs_porting: bool,
    /// The toolkits that can build `code`. This is `None` if every file that lacks the code states
    /// a toolkit that can, so that the builder need not change it.
    pub needs: Option<Toolkits>,
    /// The toolkits that built the files which lack `code`, and that are not among `needs`.
    pub unable: Vec<CudaVersion>,
}

/// What would make one package load on one GPU. The default value means that there is no advice.
#[derive(Default)]
pub struct Fixes {
    pub additions: Vec<Addition>,
    /// The files that have only `a` or `f` code of other GPUs, and that the package probably does
    /// not use on this one. Each item is an index into `Package::files`, and that file's archs.
    pub for_other_gpus: Vec<(usize, Vec<Arch>)>,
    /// Whether only the files of `for_other_gpus` lack code for the GPU.
    pub is_rest_covered: bool,
    /// Whether some fat binary has no code for the GPU, so that no driver can help.
    pub lacks_code: bool,
    /// Whether the code is from a newer CUDA than the user's board ever got.
    pub is_too_new_for_board: bool,
    /// Whether a file is for another CPU than the GPU's host.
    pub needs_other_host: bool,
    /// The toolkits that support the GPU, if they are known.
    pub toolkits: Option<Toolkits>,
    /// The driver to update to, if the user's driver is too old for code that fits the GPU.
    pub newer_driver: Option<DriverVersion>,
    /// The GPU and the user's driver, if that driver supports the GPU and is too old only for this
    /// build. The builder can then make a build that it loads.
    pub older_build_for: Option<(Arch, Driver)>,
}

/// The code that one group of fat binaries lacks for a GPU.
struct Missing {
    code: Code,
    /// The index of the file that holds the group.
    file: usize,
    built_by: Option<CudaVersion>,
}

impl Fixes {
    /// Finds the code that must be added to `files` so that they load on `gpu`.
    pub(super) fn new(table: &Table, files: &[&CodeFile], gpu: Arch, machine: &Machine) -> Fixes {
        let mut fixes =
            Fixes { toolkits: usable_toolkits(table, gpu, machine), ..Fixes::default() };
        let written_for = files.iter().map(|file| other_gpus_archs(table, file, gpu)).collect_vec();
        // A package can do without a file for other GPUs only if it has another file to use.
        let has_choice = written_for.contains(&None);
        let mut missing: Vec<Missing> = Vec::new();
        for (index, file) in files.iter().enumerate() {
            fixes.is_too_new_for_board |= !too_new_for_boards(table, file, machine).is_empty();
            if has_choice && let Some(archs) = &written_for[index] {
                fixes.for_other_gpus.push((index, archs.clone()));
                continue;
            }
            for group in file.counted().filter(|group| loading::lacks_code(table, group, gpu)) {
                fixes.lacks_code = true;
                if let Some(code) = loading::code_to_add(table, group, gpu) {
                    missing.push(Missing { code, file: index, built_by: group.toolkit() });
                }
            }
        }
        if !fixes.for_other_gpus.is_empty() {
            fixes.is_rest_covered = !fixes.lacks_code;
            fixes.lacks_code = true;
        }
        for code in missing.iter().map(|item| item.code).unique() {
            let Some(able) = usable_toolkits(table, code.arch, machine) else { continue };
            let lacking = missing.iter().filter(|item| item.code == code);
            let files = lacking.clone().map(|item| item.file).dedup().collect_vec();
            let built_by = lacking.map(|item| item.built_by).collect_vec();
            let unable = built_by.iter().flatten().copied().filter(|cuda| !able.contains(*cuda));
            let unable = unable.sorted().dedup().collect_vec();
            let is_able = unable.is_empty() && !built_by.contains(&None);
            let needs = if is_able { None } else { Some(able) };
            fixes.additions.push(Addition {
                code,
                files,
                needs_porting: !has_choice,
                needs,
                unable,
            });
        }
        fixes
    }

    /// Adds the fixes for a driver that is too old for the package's code on `gpu`. `needed` is the
    /// oldest driver that loads that code, if it is known.
    pub(super) fn add_for_old_driver(
        &mut self,
        table: &Table,
        needed: Option<DriverVersion>,
        gpu: Arch,
        machine: &Machine,
    ) {
        self.newer_driver = needed;
        let with_driver = Query::default().installed_driver(machine.driver);
        if table.driver_lacks_gpu(gpu, &with_driver).is_none() {
            self.older_build_for = machine.driver.map(|driver| (gpu, driver));
        }
    }
}

/// Returns the archs of `file` if all are `a` or `f` archs, such as `sm_90a`, and none serves `gpu`.
/// Such archs are chosen for the instructions that only their GPUs have.
fn other_gpus_archs(table: &Table, file: &CodeFile, gpu: Arch) -> Option<Vec<Arch>> {
    if !file.counted().all(|group| loading::lacks_code(table, group, gpu)) {
        return None;
    }
    let mut archs = Vec::new();
    for entry in file.counted().flat_map(|group| &group.entries) {
        match entry {
            FatBinaryEntry::Image(image) if image.code.arch.suffix != Suffix::Plain => {
                archs.push(image.code.arch);
            }
            _ => return None,
        }
    }
    if archs.is_empty() { None } else { Some(archs.into_iter().sorted().dedup().collect()) }
}

/// The toolkits that can build `arch`, without those that a board of `machine`, such as the Jetson
/// Nano, never got.
fn usable_toolkits(table: &Table, arch: Arch, machine: &Machine) -> Option<Toolkits> {
    let limits = machine.retired_boards.iter().map(|board| board.last_cuda);
    Some(limits.fold(Toolkits::of(table, arch)?, Toolkits::up_to))
}
