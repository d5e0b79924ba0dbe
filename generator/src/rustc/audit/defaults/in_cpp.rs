//! Reproduces the changes that LLVM's C++ code makes to a target's CPU and features, which its
//! TableGen files do not show. Only changes that affect a feature known to rustc are included.
//!
//! Each rule was taken from the function that creates the back end's `MCSubtargetInfo`, in
//! `llvm/lib/Target/NAME/MCTargetDesc/`, in LLVM 18 to 21. Later releases are assumed to behave
//! like LLVM 21.

use crate::llvm::extract::target::Target;

/// The CPUs that LLVM substitutes for the CPU name `generic`. Each row has a variant of rustc's
/// enum `Arch`, the first LLVM major version to which the row applies, and the CPU. The last row
/// that applies is used.
const GENERIC_CPUS: [(&str, u16, &str); 9] = [
    // createLoongArchMCSubtargetInfo
    ("LoongArch32", 0, "generic-la32"),
    ("LoongArch64", 0, "la464"),
    // LLVM changed this in a point release: 19.1.1 still uses `la464`, and 19.1.7 uses
    // `generic-la64`.
    ("LoongArch64", 19, "generic-la64"),
    // MIPS_MC::selectMipsCPU
    ("Mips", 0, "mips32"),
    ("Mips32r6", 0, "mips32r6"),
    ("Mips64", 0, "mips64"),
    ("Mips64r6", 0, "mips64r6"),
    // createRISCVMCSubtargetInfo
    ("RiscV32", 0, "generic-rv32"),
    ("RiscV64", 0, "generic-rv64"),
];

/// Alternative spellings of the architecture version in an ARM target triple. Each row has the
/// usual spelling and its synonyms: for example, `armv7` means `armv7a`. The usual spelling is the
/// name of an LLVM feature without its dashes, here `armv7-a`. The rows come from LLVM's
/// `ARM::getArchSynonym`.
const ARM_SYNONYMS: [(&str, &[&str]); 9] = [
    ("v5t", &["v5"]),
    ("v5te", &["v5e"]),
    ("v6", &["v6j"]),
    ("v6k", &["v6hl"]),
    ("v6m", &["v6sm"]),
    ("v6kz", &["v6z", "v6zk"]),
    ("v7a", &["v7", "v7hl", "v7l"]),
    ("v8a", &["v8", "v8l"]),
    ("v9a", &["v9"]),
];

/// Returns the CPU that LLVM version `major` really uses when rustc passes `cpu` for the
/// architecture `arch`. It differs only for `generic`, which some back ends replace with a
/// particular CPU.
pub fn cpu<'c>(arch: &str, cpu: &'c str, major: u16) -> &'c str {
    let row = GENERIC_CPUS.iter().rfind(|(name, first, _)| *name == arch && *first <= major);
    match row {
        Some((_, _, real)) if cpu == "generic" => real,
        _ => cpu,
    }
}

/// Returns the features that LLVM's C++ code enables because of the target triple, before it
/// applies the feature flags from rustc. For example, x86-64 gets `sse2`. The error says why the
/// features could not be determined.
pub fn before_flags<'t>(
    arch: &str,
    cpu: &str,
    triple: Option<&str>,
    target: &'t Target,
) -> Result<Vec<&'t str>, String> {
    match arch {
        // X86_MC::ParseX86Triple
        "X86_64" => Ok(vec!["sse2"]),
        "Arm" => of_arm_triple(triple.ok_or("its spec has no `llvm-target`")?, cpu, target),
        _ => Ok(Vec::new()),
    }
}

/// Returns the features that LLVM derives from an ARM target triple, such as `thumb-mode` for
/// `thumbv7em-none-eabi`. This mirrors LLVM's `ARM_MC::ParseARMTriple`.
fn of_arm_triple<'t>(triple: &str, cpu: &str, target: &'t Target) -> Result<Vec<&'t str>, String> {
    let arch = triple.split('-').next().unwrap_or_default();
    let mut features = if arch.starts_with("thumb") { vec!["thumb-mode", "v4t"] } else { vec![] };
    let version = arch.trim_start_matches("arm").trim_start_matches("thumb").replace("eb", "");
    if cpu == "generic" && !version.is_empty() {
        let synonym = ARM_SYNONYMS.iter().find(|(_, others)| others.contains(&version.as_str()));
        let wanted = format!("arm{}", synonym.map_or(version.as_str(), |(usual, _)| usual));
        let found = target.features.keys().find(|name| name.replace('-', "") == wanted);
        features.push(found.ok_or_else(|| format!("the ARM version of `{arch}` is unknown"))?);
    }
    Ok(features)
}

/// Returns the features that LLVM's C++ code adds after it has applied the feature flags from
/// rustc. `on` lists the features that are enabled at that point. Only Hexagon adds any; see
/// `createHexagonMCSubtargetInfo` and `completeHVXFeatures` in LLVM.
pub fn after_flags(arch: &str, cpu: &str, on: &[&str]) -> Vec<String> {
    let mut features = Vec::new();
    if arch != "Hexagon" {
        return features;
    }
    if on.contains(&"hvxv68") {
        features.push("hvx-qfloat".to_owned());
    }
    if on.contains(&"hvx") && !on.iter().any(|name| name.starts_with("hvxv")) {
        // A Hexagon CPU has a feature such as `v60` for its own version and for each older one.
        // Each of them enables the matching HVX version, such as `hvxv60`.
        let versions = on.iter().filter(|name| name.starts_with('v'));
        features.extend(versions.map(|version| format!("hvx{version}")));
    }
    if ["hexagonv66", "hexagonv67"].contains(&cpu) {
        features.push("zreg".to_owned());
    }
    features
}
