//! What rustc needs besides the table, as pieces to paste.

use super::rows::Lack;
use super::table::string_slice;
use crate::diagnostic::Result;
use crate::emit::markdown::table;
use crate::emit::or_unknown;
use crate::model::Model;
use crate::runtime::Feature;

pub fn to_llvm_features(model: &Model) -> Result<String> {
    let oldest = model.settings.oldest_llvm;
    let mut arms = String::new();
    if !model.knows_oldest_llvm() {
        arms += &format!(
            "        // What LLVM {oldest} lacks is unknown: it is not among the releases that were read.\n"
        );
    }
    for feature in model.rustc_rows()?.into_keys() {
        let Some(lacks) = model.lacking(feature) else { continue };
        arms.extend(lacks.iter().map(|lack| match lack {
            Lack::Before(first) => format!("        \"{feature}\" if major < {first} => None,\n"),
            Lack::In(major) => format!("        \"{feature}\" if major == {major} => None,\n"),
            Lack::After(last) => format!("        \"{feature}\" if major > {last} => None,\n"),
            Lack::Always => format!("        \"{feature}\" => None,\n"),
        }));
    }
    let unused = if arms.contains(" if major ") { "" } else { "_" };
    Ok(format!(
        "\
/// The NVPTX arms of `to_llvm_features` in compiler/rustc_codegen_llvm/src/llvm_util.rs, for
/// LLVM {oldest} and newer. `major` is `get_version().0`.
fn nvptx_to_llvm_features<'a>(s: &'a str, {unused}major: u32) -> Option<LLVMFeature<'a>> {{
    match s {{
{arms}        s => Some(LLVMFeature::new(s)),
    }}
}}
"
    ))
}

pub fn min_ptx(model: &Model) -> String {
    let arms = model.rustc_cpus(true).map(|info| match info.min_ptx {
        Some(ptx) => format!("        \"{}\" => Some(\"{}\"),\n", info.arch, Feature::Ptx(ptx)),
        None => format!("        // The minimum of {} is unknown.\n", info.arch),
    });
    format!(
        "\
/// The oldest PTX version that LLVM accepts for a CPU. Since LLVM 22 the CPU no longer turns it on.
/// It may be older than the table's oldest PTX feature; then use that one.
fn nvptx_min_ptx(cpu: &str) -> Option<&'static str> {{
    match cpu {{
{}        _ => None,
    }}
}}
",
        arms.collect::<String>()
    )
}

pub fn unsupported_cpus(model: &Model) -> String {
    let cpus: Vec<Feature> = model.rustc_cpus(false).map(|info| Feature::Arch(info.arch)).collect();
    let start = "const NVPTX_UNSUPPORTED_CPUS: &[&str] =";
    // rustfmt takes the next line for a list that fits there whole, and only then fills lines.
    let value = match (string_slice(&cpus, 0, start.len() + 1), string_slice(&cpus, 0, 4)) {
        (filled, below) if filled.contains('\n') && !below.contains('\n') => {
            format!("\n    {below}")
        }
        (beside, _) => format!(" {beside}"),
    };
    format!("/// The CPUs that LLVM knows and that are below the baseline.\n{start}{value};\n")
}

pub fn platform_support(model: &Model) -> String {
    let rows = model.rustc_cpus(true).map(|info| {
        [
            format!("`{}`", info.arch),
            or_unknown(info.min_ptx),
            or_unknown(info.min_cuda),
            or_unknown(info.min_driver),
        ]
    });
    format!(
        "\n{}",
        table(["`-Ctarget-cpu`", "Minimum PTX", "Minimum CUDA", "Minimum Linux driver"], rows)
    )
}
