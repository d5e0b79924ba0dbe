//! What LLVM's C++ adds to a CPU and its features, as far as that reaches one of rustc's features.
//!
//! The source of each fact is the function that creates the target's `MCSubtargetInfo`, in
//! llvm/lib/Target/NAME/MCTargetDesc/, as read in LLVM 18 to 21. Later releases count as 21.

use crate::llvm::extract::target::Target;

/// The CPU that `generic` stands for: the variant of `Arch`, the first LLVM that does so, the CPU.
const GENERIC_CPUS: [(&str, u16, &str); 9] = [
    // createLoongArchMCSubtargetInfo
    ("LoongArch32", 0, "generic-la32"),
    ("LoongArch64", 0, "la464"),
    // It came after 19.1.1, and is in 19.1.7.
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

/// The versions in an ARM triple that are not a feature's name less its dashes, as `v7em` is of
/// `armv7e-m`. From `ARM::getArchSynonym`, in llvm/lib/TargetParser/.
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

/// The CPU that LLVM takes when rustc passes `cpu`.
pub fn cpu<'c>(arch: &str, cpu: &'c str, major: u16) -> &'c str {
    let row = GENERIC_CPUS.iter().rfind(|(own, first, _)| *own == arch && *first <= major);
    match row {
        Some((_, _, real)) if cpu == "generic" => real,
        _ => cpu,
    }
}

/// The features that LLVM turns on before rustc's flags, or why they are unknown.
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

/// From `ARM_MC::ParseARMTriple`.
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

/// The features that LLVM turns on after rustc's flags, given those that are on. Only Hexagon has
/// any: see `createHexagonMCSubtargetInfo` and `completeHVXFeatures`.
pub fn after_flags(arch: &str, cpu: &str, on: &[&str]) -> Vec<String> {
    let mut features = Vec::new();
    if arch != "Hexagon" {
        return features;
    }
    if on.contains(&"hvxv68") {
        features.push("hvx-qfloat".to_owned());
    }
    if on.contains(&"hvx") && !on.iter().any(|name| name.starts_with("hvxv")) {
        // A CPU has a feature for each version up to its own, such as `v60`.
        let versions = on.iter().filter(|name| name.starts_with('v'));
        features.extend(versions.map(|version| format!("hvx{version}")));
    }
    if ["hexagonv66", "hexagonv67"].contains(&cpu) {
        features.push("zreg".to_owned());
    }
    features
}
