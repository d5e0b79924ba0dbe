//! Decides whether the GPU code in one file loads on one GPU.

use super::{CodeFile, Group};
use crate::advice::answer::image::min_driver;
use crate::advice::answer::{CUDA_COMPAT, Remark};
use crate::runtime::{
    Arch, CodeKind, CodeList, Driver, DriverVersion, Image, Query, Reason, ReasonKind, Table,
};

/// How many of a file's fat binaries load on a GPU.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Loads {
    /// Every fat binary loads. The value is `Ptx` if the driver must compile PTX for any of them,
    /// and `Cubin` if all have machine code for the GPU.
    All(CodeKind),
    Some,
    None,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Loading {
    pub loads: Loads,
    /// The oldest Linux driver that loads all of the file's code for this GPU. It may be newer or
    /// older than the driver that the user gave. `None` if it is unknown, or if no code fits the
    /// GPU.
    pub min_driver: Option<DriverVersion>,
}

/// Decides whether `file` loads on `gpu` with `driver`. Also returns the reason for each group of
/// its fat binaries that fails to load.
pub fn on_gpu(
    table: &Table,
    file: &CodeFile,
    gpu: Arch,
    driver: Option<Driver>,
) -> (Loading, Vec<Remark>) {
    let mut kinds: Vec<CodeKind> = Vec::new();
    let mut failures: Vec<Remark> = Vec::new();
    let mut drivers: Vec<Option<DriverVersion>> = Vec::new();
    for group in file.counted() {
        match load(table, group, gpu, driver) {
            Ok(image) => kinds.push(image.code.kind),
            Err(failure) => failures.push(failure),
        }
        let chosen = |driver: Option<Driver>| table.chosen_image(group.images(), gpu, driver);
        let fitting = chosen(driver).or_else(|| chosen(None));
        drivers.extend(fitting.map(|image| min_driver(table, image, gpu)));
    }
    let loads = match kinds.into_iter().max() {
        None => Loads::None,
        Some(kind) if failures.is_empty() => Loads::All(kind),
        Some(_) => Loads::Some,
    };
    let known: Option<Vec<DriverVersion>> = drivers.into_iter().collect();
    let min_driver = known.into_iter().flatten().max_by_key(|it| (it.branch, it.minor, it.patch));
    (Loading { loads, min_driver }, failures)
}

fn load(table: &Table, group: &Group, gpu: Arch, driver: Option<Driver>) -> Result<Image, Remark> {
    if let Some(why) = table.driver_lacks_gpu(gpu, &Query::default().installed_driver(driver)) {
        return Err(Reason(why).into());
    }
    let image = table.chosen_image(group.images(), gpu, driver);
    let image = image.ok_or_else(|| nothing_fits(table, group, gpu))?;
    let Some(why) = table.image_refusal(image, driver) else { return Ok(image) };
    let mut failure = Remark::from(Reason(why));
    if failure.is(ReasonKind::DriverTooOld) {
        failure.message += &format!("; {CUDA_COMPAT}");
    }
    Err(failure)
}

/// The problem to report when the fat binaries in `group` have no cubin or PTX for `gpu`. The text
/// is that of `query --code`. If the code was built by a toolkit that is older than the GPU, it
/// says that too.
fn nothing_fits(table: &Table, group: &Group, gpu: Arch) -> Remark {
    let mut list = CodeList::new();
    let is_whole = group.images().all(|image| list.insert(image.code));
    let mut failure = match table.loads(&list, gpu, &Query::default()) {
        Err(reason) if is_whole => Remark::from(reason),
        _ => Remark::new(ReasonKind::WrongGpu, format_args!("no entry loads on {gpu}")),
    };
    if let Some(built_by) = group.toolkit()
        && let Some(first) = table.arch(gpu).and_then(|info| info.min_cuda)
        && built_by < first
    {
        failure.message +=
            &format!("; {gpu} takes CUDA {first} or newer, and CUDA {built_by} built this");
    }
    failure
}
