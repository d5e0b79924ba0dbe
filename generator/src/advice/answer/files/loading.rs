//! Decides whether the GPU code in one file loads on one GPU.

use super::{CodeFile, FatBinaryEntry, Group};
use crate::advice::answer::image::min_driver;
use crate::advice::answer::{CUDA_COMPAT, Remark};
use crate::model::Toolkits;
use crate::runtime::{
    Arch, Code, CodeKind, CodeList, Driver, DriverVersion, Image, Query, Reason, ReasonKind, Table,
    Why,
};

/// How many of a file's fat binaries load on a GPU.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Loads {
    /// Every fat binary loads. The value is `Ptx` if the driver must compile PTX for any of them,
    /// and `Cubin` if all have machine code for the GPU.
    All(CodeKind),
    Some,
    None,
    /// No fat binary is known to fail, but at least one is not known to load.
    Unknown,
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
    let is_unknown = |failure: &Remark| failure.is(ReasonKind::Unknown);
    let loads = match kinds.into_iter().max() {
        _ if !failures.is_empty() && failures.iter().all(is_unknown) => Loads::Unknown,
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
    let unknown = |why: String| {
        Remark::new(ReasonKind::Unknown, format_args!("whether it loads is not known, as {why}"))
    };
    let Some(image) = image else {
        return Err(
            undecided_entry(group, gpu).map_or_else(|| nothing_fits(table, group, gpu), unknown)
        );
    };
    let Some(why) = table.image_refusal(image, driver) else {
        return not_in_table(table, image, gpu, driver).map(unknown).map_or(Ok(image), Err);
    };
    let mut failure = Remark::from(Reason(why));
    if failure.is(ReasonKind::DriverTooOld) {
        failure.message += &format!("; {CUDA_COMPAT}");
    }
    Err(failure)
}

/// The problem to report when the fat binaries in `group` have no cubin or PTX for `gpu`. The text
/// is that of `query --code`. It also says which toolkits can build the missing code, unless the
/// toolkit that built `group` is known to be one of them.
fn nothing_fits(table: &Table, group: &Group, gpu: Arch) -> Remark {
    let mut failure = match why_nothing_fits(table, group, gpu) {
        Some(reason) => Remark::from(reason),
        None => Remark::new(ReasonKind::WrongGpu, format_args!("no entry loads on {gpu}")),
    };
    let arch = code_to_add(table, group, gpu).map_or(gpu, |code| code.arch);
    if let Some(able) = Toolkits::of(table, arch) {
        match group.toolkit() {
            Some(cuda) if able.contains(cuda) => {}
            Some(cuda) => {
                failure.message += &format!("; {arch} takes {able}, and CUDA {cuda} built this");
            }
            None => failure.message += &format!("; {arch} takes {able}"),
        }
    }
    failure
}

/// Asks the resolver why the entries of `group` do not load on `gpu`. Returns `None` if they do, or
/// if there are too many of them for a `CodeList`.
fn why_nothing_fits(table: &Table, group: &Group, gpu: Arch) -> Option<Reason> {
    let mut list = CodeList::new();
    if !group.images().all(|image| list.insert(image.code)) {
        return None;
    }
    table.loads(&list, gpu, &Query::default()).err()
}

/// Whether `group` has no entry that might serve `gpu`, whatever the driver is.
pub fn lacks_code(table: &Table, group: &Group, gpu: Arch) -> bool {
    table.chosen_image(group.images(), gpu, None).is_none() && undecided_entry(group, gpu).is_none()
}

/// The cubin or PTX that would make `group` load on `gpu`, if it has none that fits.
pub fn code_to_add(table: &Table, group: &Group, gpu: Arch) -> Option<Code> {
    match why_nothing_fits(table, group, gpu)?.0 {
        Why::NothingLoads { add, .. } => add,
        _ => None,
    }
}

/// Shortens a `failure` of [`on_gpu`] to its cause, such as "the sm_86 cubin is only for GPUs 8.x".
/// It drops the GPU and the advice, so that one line can give the cause for several GPUs.
pub fn bare_cause(failure: &Remark) -> Remark {
    let Some(&Why::NothingLoads { gpu, nearest, doubt, .. }) = failure.why.as_deref() else {
        return failure.clone();
    };
    let sentence = Reason(Why::NothingLoads { gpu, nearest, doubt, add: None }).to_string();
    let cause = sentence.split_once(": ").map_or(sentence.as_str(), |(_, cause)| cause);
    Remark::new(failure.kind, cause)
}

/// Describes an entry of `group` that is no cubin or PTX, but might serve `gpu`: LTO code that a
/// linker could compile for it, or an entry of a kind that we cannot decode. Code for a newer arch
/// than the GPU's cannot serve it in any form.
fn undecided_entry(group: &Group, gpu: Arch) -> Option<String> {
    group.entries.iter().find_map(|entry| match entry {
        FatBinaryEntry::Lto(arch) if arch.number <= gpu.number => {
            Some(format!("its LTO code for {arch} may or may not be linked for {gpu}"))
        }
        FatBinaryEntry::Unknown { kind, arch } if *arch <= u32::from(gpu.number) => {
            Some(format!("only an entry of the unknown kind {kind} might be for {gpu}"))
        }
        _ => None,
    })
}

/// Says which fact the table lacks to be sure that `image` loads on `gpu`, although NVIDIA's general
/// rules allow it. Returns `None` if it lacks none.
fn not_in_table(table: &Table, image: Image, gpu: Arch, driver: Option<Driver>) -> Option<String> {
    if let Some(ptx) = image.ptx.filter(|ptx| table.ptx(*ptx).is_none()) {
        return Some(format!("no known LLVM or toolkit has PTX {ptx}"));
    }
    if table.arch(image.code.arch).is_none() {
        return Some(format!("no known LLVM or toolkit has {}", image.code.arch));
    }
    // A future GPU compiles older PTX, but which cubins and drivers serve it is not known.
    let is_sure =
        table.arch(gpu).is_some() || (image.code.kind == CodeKind::Ptx && driver.is_none());
    if is_sure { None } else { Some(format!("no known LLVM or toolkit has the GPU {gpu}")) }
}
