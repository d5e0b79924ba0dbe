//! The values of `--gpu`, and archs that do not exist.

use itertools::Itertools;

use crate::cli::project::Project;
use crate::model::gpus::{Product, Products};
use crate::runtime::{Arch, Spelling, Table};
use crate::support::diagnostic::{Diagnostic, Result, list};
use crate::support::terminal;

/// The lowest number that is not taken for a future GPU. With no dot, a number from here on is a
/// value of `__CUDA_ARCH__` or a product's name.
const FIRST_UNLIKELY_GPU: u16 = 200;

const FINDING_THE_GPU: &str =
    "`nvidia-smi --query-gpu=compute_cap --format=csv` prints it, and --native reads it";

/// The GPUs of every `--gpu`, oldest first and without duplicates. `named` gets each product that was
/// given by its name.
pub fn gpus(
    values: &[String],
    project: &Project,
    table: &Table,
    named: &mut Vec<Product>,
) -> Result<Vec<Arch>> {
    let mut gpus = Vec::new();
    // The names of products are parsed only if one is needed.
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

/// Splits one value of `--gpu` into its GPUs. A product's name has spaces in it, so spaces only
/// separate compute capabilities.
fn items<'v>(value: &'v str, table: &Table) -> Vec<&'v str> {
    let mut items = Vec::new();
    for part in value.split([',', ';', '\n']) {
        if part.split_whitespace().all(|word| capability(word, table).is_some()) {
            items.extend(part.split_whitespace());
        } else if !part.trim().starts_with("MIG ") {
            // `nvidia-smi -L` lists a GPU's MIG devices below it.
            items.push(part.trim());
        }
    }
    items
}

/// The arch that `typed` names, if it is a plausible compute capability. A GPU may be newer than
/// the tables, so a slip must be told from a future GPU.
fn capability(typed: &str, table: &Table) -> Option<Arch> {
    let arch: Arch = typed.parse().ok()?;
    if as_major(typed).is_some() {
        return None;
    }
    let is_likely = typed.contains('.') || arch.number < FIRST_UNLIKELY_GPU;
    (is_likely || table.arch(arch.plain()).is_some()).then_some(arch)
}

/// The GPU that `typed` means if it is a major version alone: 12.0 for 12.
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
            terminal::report(&Diagnostic::note(format!("{typed:?} is taken for the {first}")));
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

/// The known arch that `typed` means as a value of `__CUDA_ARCH__`: sm_86 for 860.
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
