//! Whether one file loads on one GPU.

use super::{CodeFile, Group};
use crate::advice::answer::image::min_driver;
use crate::advice::answer::{CUDA_COMPAT, Remark};
use crate::runtime::{
    Arch, CodeKind, CodeList, Driver, DriverVersion, Image, Query, Reason, ReasonKind, Table,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Loads {
    /// Every fat binary loads. The kind is PTX if the driver must compile any of them.
    All(CodeKind),
    Some,
    None,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Loading {
    pub loads: Loads,
    /// The oldest Linux driver that loads all the code that fits the GPU, whichever driver was
    /// asked about.
    pub min_driver: Option<DriverVersion>,
}

/// Whether `file` loads on `gpu`, and the reason for each group of fat binaries that does not.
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

/// The problem that no entry of `group` fits `gpu`: what `query --code` says of the same entries,
/// and the toolkit that its advice needs.
fn nothing_fits(table: &Table, group: &Group, gpu: Arch) -> Remark {
    let mut list = CodeList::new();
    let is_whole = group.images().all(|image| list.insert(image.code));
    let mut failure = match table.loads(&list, gpu, &Query::default()) {
        Err(reason) if is_whole => Remark::from(reason),
        _ => Remark::new(ReasonKind::WrongGpu, format_args!("no entry loads on {gpu}")),
    };
    if let (Some(built_by), Some(first)) =
        (group.toolkit(), table.arch(gpu).and_then(|info| info.min_cuda))
        && built_by < first
    {
        failure.message +=
            &format!("; {gpu} takes CUDA {first} or newer, and CUDA {built_by} built this");
    }
    failure
}
