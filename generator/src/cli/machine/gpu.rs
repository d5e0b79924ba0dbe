//! Parses the values of `--gpu`, which are compute capabilities (`8.6`), product names (`H100`) or
//! generations (`Ampere`). Also builds the error for an architecture that no known LLVM or CUDA
//! toolkit has.

use itertools::Itertools;

use crate::cli::project::Project;
use crate::model::gpus::{Product, Products};
use crate::runtime::{Arch, Spelling, Table};
use crate::support::diagnostic::{Diagnostic, Result, list};
use crate::support::terminal;

/// The bound below which an unknown `--gpu` number without a dot is accepted as a future compute
/// capability (`130` as 13.0). A number from this bound up is more likely a value of
/// `__CUDA_ARCH__` (`860`) or a product name (`4090`).
const FIRST_UNLIKELY_GPU: u16 = 200;

const FINDING_THE_GPU: &str =
    "`nvidia-smi --query-gpu=compute_cap --format=csv` prints it, and --native reads it";

/// Resolves the values of all `--gpu` flags to GPU architectures, sorted oldest first and without
/// duplicates. Each GPU that was given by product name, such as `H100`, is also appended to
/// `named`.
pub fn gpus(
    values: &[String],
    project: &Project,
    table: &Table,
    named: &mut Vec<Product>,
) -> Result<Vec<Arch>> {
    let mut gpus = Vec::new();
    // The list of GPU product names is loaded lazily, when the first value that is not a compute
    // capability is seen.
    let mut products: Option<Products> = None;
    for value in values {
        let items = items(value, table);
        if items.is_empty() {
            let message = "--gpu expects a compute capability such as 8.6, or a name such as H100";
            return Err(Diagnostic::error(message).help(FINDING_THE_GPU));
        }
        for item in items {
            let Some(arch) = capability(item, table) else {
                let known = products.take().map_or_else(|| project.products(), Ok)?;
                let known = products.insert(known);
                let mut meant = generation(item, known);
                if meant.is_empty() {
                    let product = product(item, known, table)?;
                    meant.push(product.gpu);
                    named.push(product);
                }
                gpus.extend(meant);
                continue;
            };
            if arch != arch.plain() {
                must_exist(table, arch)?;
            }
            gpus.push(arch.plain());
        }
    }
    Ok(gpus.into_iter().sorted().dedup().collect())
}

/// The GPUs that the values of the `--gpu` flags give by compute capability, rather than by name.
pub fn capabilities(values: &[String], table: &Table) -> Vec<Arch> {
    let all = values.iter().flat_map(|value| items(value, table));
    all.filter_map(|item| capability(item, table)).map(Arch::plain).collect()
}

/// Splits one value of `--gpu` into one string for each GPU. Commas, semicolons and newlines always
/// separate GPUs. Spaces do so only between compute capabilities (`8.0 9.0`), because a product
/// name such as `RTX 4090` contains spaces.
pub(super) fn items<'v>(value: &'v str, table: &Table) -> Vec<&'v str> {
    let mut items = Vec::new();
    for part in value.split([',', ';', '\n']) {
        if part.split_whitespace().all(|word| capability(word, table).is_some()) {
            items.extend(part.split_whitespace());
        } else if !part.trim().starts_with("MIG ") {
            // The value may be the output of `nvidia-smi -L`. Its lines that start with `MIG` are
            // partitions of the GPU listed above them, so they are skipped.
            items.push(part.trim());
        }
    }
    items
}

/// Parses the user's text `typed` as a compute capability, such as `8.6` or `sm_86`. A GPU that is
/// newer than `table` is accepted, but a number that is probably something else, such as `12` or
/// `860`, gives `None`.
pub(super) fn capability(typed: &str, table: &Table) -> Option<Arch> {
    let arch: Arch = typed.parse().ok()?;
    if as_major(typed).is_some() {
        return None;
    }
    let is_likely = typed.contains('.') || arch.number < FIRST_UNLIKELY_GPU;
    (is_likely || table.arch(arch.plain()).is_some()).then_some(arch)
}

/// Interprets the user's text `typed` as a compute capability that lacks its minor version: `12`
/// gives 12.0. Returns `None` unless the text is a number from 1 to 19.
fn as_major(typed: &str) -> Option<Arch> {
    let major = typed.parse().ok().filter(|major| (1..20).contains(major))?;
    Arch::from_capability(major, 0)
}

fn generation(typed: &str, products: &Products) -> Vec<Arch> {
    let gpus = products.of_generation(typed);
    if !gpus.is_empty() {
        let all = list(gpus.iter().map(|gpu| gpu.spelled(Spelling::Capability)));
        terminal::report(&Diagnostic::note(format!("{typed:?} is taken for the GPUs {all}")));
    }
    gpus
}

fn product(typed: &str, products: &Products, table: &Table) -> Result<Product> {
    let named: Vec<&Product> = products.named(typed);
    let as_macro = typed.parse().ok().and_then(|arch| of_cuda_arch_macro(table, arch));
    let as_macro = as_macro.or(as_major(typed)).map(|arch| arch.spelled(Spelling::Capability));
    let error = match (&named[..], as_macro) {
        ([first, ..], None) if named.iter().all(|other| other.gpu == first.gpu) => {
            if !first.is_named_in_full(typed) {
                terminal::report(&Diagnostic::note(format!("{typed:?} is taken for the {first}")));
            }
            return Ok((*first).clone());
        }
        ([_, ..], None) => format!("{typed:?} fits more than one GPU: {}", list(named)),
        ([_, ..], Some(meant)) => format!(
            "{typed} may be the {}, or the value of __CUDA_ARCH__ for {meant}",
            named.iter().join(", the ")
        ),
        ([], Some(meant)) => format!("{typed} is no compute capability: did you mean {meant}?"),
        ([], None) => {
            let message = format!("{typed:?} is no compute capability, and no known GPU's name");
            match products.near(typed) {
                near if near.is_empty() => message,
                near => format!("{message}; names like it: {}", list(near)),
            }
        }
    };
    Err(Diagnostic::error(error).help(format!("give the compute capability: {FINDING_THE_GPU}")))
}

/// Interprets the number in `typed` as a value of the `__CUDA_ARCH__` macro, which is ten times the
/// `sm_` number: 860 gives `sm_86`. Returns `None` if the result is not an architecture in `table`.
fn of_cuda_arch_macro(table: &Table, typed: Arch) -> Option<Arch> {
    let meant = Arch::new(typed.number / 10, typed.suffix);
    let is_known = typed.number.is_multiple_of(10) && table.arch(meant).is_some();
    is_known.then_some(meant)
}

pub fn must_exist(table: &Table, arch: Arch) -> Result<()> {
    if table.arch(arch).is_some() {
        return Ok(());
    }
    let error = Diagnostic::error(format!("no such arch: no known LLVM or toolkit has {arch}"));
    if let Some(meant) = of_cuda_arch_macro(table, arch) {
        return Err(error.help(format!("did you mean {meant}?")));
    }
    let known = table.archs.iter().map(|info| info.arch);
    let nearest = known.min_set_by_key(|other| other.number.abs_diff(arch.number));
    Err(error.help(format!("the nearest: {}", list(nearest))))
}
