//! Generates the files in `generated/rustc/`. Each is a piece of code or documentation that can be
//! pasted into rustc, such as the table `NVPTX_FEATURES`.

use super::gates::{gates, unknown_majors};
use super::layout::{constant, string_slice};
use super::roles::Role;
use super::rows::{self, default_ptx, supported_cpus};
use super::stability::StabilityEnum;
use super::table::{NvptxRow, NvptxTable};
use super::update::{Asked, update};
use crate::model::Model;
use crate::runtime::{ArchInfo, Feature, Query};
use crate::support::diagnostic::{Result, list, or_unknown};
use crate::support::markdown::table;

fn new_table(model: &Model) -> Result<NvptxTable> {
    let mut table = NvptxTable::default();
    update(&mut table, model, &StabilityEnum::default(), Asked::default())?;
    Ok(table)
}

/// Returns the features that the generated table lists as supported. This leaves out the guard
/// rows, which exist only to make the use of an old feature an error.
pub fn ordinary_features(model: &Model) -> Result<Vec<Feature>> {
    let table = new_table(model)?;
    let ordinary = table.rows().filter(|row| row.role == Role::Ordinary);
    Ok(ordinary.filter_map(NvptxRow::feature).collect())
}

pub fn target_features(model: &Model) -> Result<String> {
    let table = new_table(model)?;
    let mut text = String::new();
    for shared in table.shared_consts() {
        text += &StabilityEnum::default().declare(shared)?;
        text += "\n";
    }
    Ok(format!("{text}const NVPTX_FEATURES: &[(&str, Stability, ImpliedFeatures)] = &{table};\n"))
}

pub fn to_llvm_features(model: &Model) -> Result<String> {
    let mut arms = String::new();
    let unknown = list(unknown_majors(model));
    if !unknown.is_empty() {
        arms += &format!("        // What LLVM {unknown} lacks is unknown: it was not read.\n");
    }
    let mut needs_major = false;
    for feature in new_table(model)?.rows().filter_map(NvptxRow::feature) {
        for gate in gates(model, feature) {
            arms += &format!("        {gate}\n");
            needs_major |= gate.has_guard();
        }
    }
    let oldest = model.settings.oldest_llvm;
    let major = if needs_major { "major" } else { "_major" };
    Ok(format!(
        "\
/// The NVPTX arms of `to_llvm_features` in compiler/rustc_codegen_llvm/src/llvm_util.rs, for
/// LLVM {oldest} and newer. `major` is `get_version().0`.
fn nvptx_to_llvm_features<'a>(s: &'a str, {major}: u32) -> Option<LLVMFeature<'a>> {{
    match s {{
{arms}        s => Some(LLVMFeature::new(s)),
    }}
}}
"
    ))
}

pub fn min_ptx(model: &Model) -> String {
    let arms: String =
        supported_cpus(model).map(|cpu| format!("        {}\n", min_ptx_arm(model, cpu))).collect();
    format!(
        "\
/// The PTX feature to turn on for a CPU, which LLVM 22 and newer no longer do: the oldest version that
/// both LLVM and the table's baseline allow.
fn nvptx_min_ptx(cpu: &str) -> Option<&'static str> {{
    match cpu {{
{arms}        _ => None,
    }}
}}
"
    )
}

pub(super) fn min_ptx_arm(model: &Model, cpu: &ArchInfo) -> String {
    match default_ptx(model, cpu) {
        Some(ptx) => format!("\"{}\" => Some(\"{}\"),", cpu.arch, Feature::Ptx(ptx)),
        None => format!("// The minimum of {} is unknown.", cpu.arch),
    }
}

pub fn unsupported_cpus(model: &Model) -> String {
    let cpus = rows::unsupported_cpus(model);
    let item =
        constant("const NVPTX_UNSUPPORTED_CPUS: &[&str] =", |indent| string_slice(&cpus, indent));
    format!("/// The CPUs that LLVM knows and that are below the baseline.\n{item}")
}

pub fn platform_support(model: &Model) -> String {
    format!("\n{}", cpu_table(model, supported_cpus(model)))
}

/// Returns a Markdown table that gives, for each of `cpus`, the PTX version that rustc emits by
/// default and the oldest CUDA toolkit and driver that accept it.
pub(super) fn cpu_table<'c>(model: &Model, cpus: impl IntoIterator<Item = &'c ArchInfo>) -> String {
    let rows = cpus.into_iter().map(|cpu| {
        let ptx = default_ptx(model, cpu);
        let target = model.table.resolve(cpu.arch, &Query::default().ptx(ptx));
        [
            format!("`{}`", cpu.arch),
            or_unknown(ptx),
            or_unknown(target.min_cuda),
            or_unknown(target.min_driver),
        ]
    });
    table(["`-Ctarget-cpu`", "Minimum PTX", "Minimum CUDA", "Minimum Linux driver"], rows)
}
