//! Maps each variant of rustc's `enum Arch`, such as `X86_64`, to the LLVM back end that compiles
//! for it, such as `X86`.

/// One of LLVM's back ends.
pub struct LlvmTarget {
    /// The name of the back end's directory in llvm/lib/Target, such as `PowerPC`.
    pub name: &'static str,
    /// The value of llc's `-march` option that selects this back end.
    pub march: &'static str,
    archs: &'static [&'static str],
}

const fn target(
    name: &'static str,
    march: &'static str,
    archs: &'static [&'static str],
) -> LlvmTarget {
    LlvmTarget { name, march, archs }
}

pub const NVPTX: &str = "NVPTX";

const TARGETS: &[LlvmTarget] = &[
    target("AArch64", "aarch64", &["AArch64", "Arm64EC"]),
    target("AMDGPU", "amdgcn", &["AmdGpu"]),
    target("ARM", "arm", &["Arm"]),
    target("AVR", "avr", &["Avr"]),
    target("BPF", "bpf", &["Bpf"]),
    target("CSKY", "csky", &["CSky"]),
    target("Hexagon", "hexagon", &["Hexagon"]),
    target("LoongArch", "loongarch64", &["LoongArch32", "LoongArch64"]),
    target("M68k", "m68k", &["M68k"]),
    target("MSP430", "msp430", &["Msp430"]),
    target("Mips", "mips", &["Mips", "Mips32r6", "Mips64", "Mips64r6"]),
    target(NVPTX, "nvptx64", &["Nvptx64"]),
    target("PowerPC", "ppc64", &["PowerPC", "PowerPC64", "PowerPC64LE"]),
    target("RISCV", "riscv64", &["RiscV32", "RiscV64"]),
    target("SPIRV", "spirv64", &["SpirV"]),
    target("Sparc", "sparc", &["Sparc", "Sparc64"]),
    target("SystemZ", "systemz", &["S390x"]),
    target("WebAssembly", "wasm32", &["Wasm32", "Wasm64"]),
    target("X86", "x86", &["X86", "X86_64"]),
    target("Xtensa", "xtensa", &["Xtensa"]),
];

/// Looks up an architecture, and returns the name of its variant in rustc's `enum Arch` together
/// with its LLVM back end. Case is ignored, so `name` may be the variant, `X86_64`, or the `arch`
/// value of a target spec, `x86_64`.
pub fn arch_named(name: &str) -> Option<(&'static str, &'static LlvmTarget)> {
    TARGETS.iter().find_map(|target| {
        let arch = target.archs.iter().find(|arch| arch.eq_ignore_ascii_case(name.trim()))?;
        Some((*arch, target))
    })
}
