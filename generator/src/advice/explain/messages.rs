//! The table of the error messages that `explain` knows, each with the function that explains it.

use super::finder::{Row, Values};
use super::{Explainer, Explanation};
use crate::runtime::{Arch, CudaVersion, Suffix};

/// Explains a matched message, given the values that its pattern captured. Returns `None` if those
/// values show that the message has nothing to do with NVIDIA GPUs, such as an unknown x86 CPU.
pub type Explain = fn(&Explainer<'_>, &Values) -> Option<Explanation>;

const INSTRUCTION: &[&str] = &["Instruction '", "Feature '", "Modifier '"];

/// The known messages; see `Row` for the syntax of a pattern. If two patterns match at the same
/// place, the earlier one wins. In the closures, `e` is the `Explainer`, and `v` holds the captured
/// values.
#[rustfmt::skip]
pub static KNOWN: &[Row<Explain>] = &[
    // ptxas, and the driver's compiler
    Row(&["application ptx input, line"], "{number}; fatal: Unsupported .version {version}; current version is '{version}'",
        |e, v| Some(e.driver_too_old(v.at(1)?, v.at(2)?))),
    Row(&["Unsupported .version"], "{version}; current version is '{version}'",
        |e, v| Some(e.ptxas_too_old(v.at(0)?, v.at(1)?))),
    Row(&["Value '"], "{quoted}' is not defined for option '{quoted}'",
        |e, v| match &*v.name(1) {
            "gpu-name" => Some(e.ptxas_refuses(v.words(0))),
            "gpu-architecture" | "gpu-code" | "arch" => Some(e.toolkit_refuses(v.words(0))),
            _ => None,
        }),
    Row(&["Unsupported .target '", "Unknown arch name '", "Arch '"], "{quoted}'[ not supported]",
        |e, v| v.words(0).starts_with("sm").then(|| e.ptxas_refuses(v.words(0)))),
    Row(&["PTX version", "PTX .version"], "{version} does not support [.]target [']{arch}[']",
        |e, v| Some(e.ptx_lacks_arch(v.at(0)?, v.at(1)?))),
    Row(&["PTX with .target '"], "{arch}' cannot be compiled for architecture '{arch}'",
        |e, v| Some(e.cannot_compile(v.at(0)?, v.at(1)))),
    Row(&["Program with .target '"], "{arch}' cannot be compiled to <future|different SM-family> architecture",
        |e, v| Some(e.cannot_compile(v.at(0)?, None))),
    Row(&["SM version specified by .target is higher than default SM version"], "[assumed]",
        |e, _| Some(e.wrong_flags("the PTX has a newer `.target` than the GPU that it is compiled for, which is ptxas's default if it gets no `-arch`"))),

    // ptxas, on an instruction
    Row(INSTRUCTION, "{feature}' <not supported on .target|cannot be compiled for architecture> '{arch}'",
        |e, v| Some(e.arch_lacks_instruction(&feature(v), v.at(1)?))),
    Row(&["Unsupported instruction '"], "{feature}' used when compiling for [']{arch}",
        |e, v| Some(e.arch_lacks_instruction(&feature(v), v.at(1)?))),
    Row(INSTRUCTION, "{feature}' requires .target {arch}[ or higher]",
        |e, v| Some(e.instruction_needs_arch(&feature(v), v.at(1)?))),
    Row(INSTRUCTION, "{feature}' requires PTX ISA .version {version}[ or later]",
        |e, v| Some(e.instruction_needs_ptx(&feature(v), v.at(1)?))),
    Row(INSTRUCTION, "{quoted}' without '.sync' [is not supported on .target {arch} and higher]",
        |e, v| Some(e.instruction_removed(v.words(0)))),
    Row(INSTRUCTION, "{quoted}'[ with '{quoted}'] is not supported starting",
        |e, v| Some(e.instruction_removed(v.words(0)))),
    Row(&["Not a name of any known instruction: '", "Unknown modifier '"], "{quoted}'",
        |e, v| e.ptxas_lacks(&v.name(0))),

    // nvcc
    Row(&["Unsupported gpu architecture '"], "{quoted}'",
        |e, v| Some(e.nvcc_refuses(v.words(0)))),
    Row(&["Incompatible code generation requested:"], "arch='{arch}', code='{arch}'",
        |e, v| Some(e.cannot_compile(v.at(0)?, v.at(1)))),
    Row(&["The same GPU code (`"], "{arch}`) generated for non family-specific and family-specific [GPU arch]",
        |e, v| Some(e.same_cubin_twice(v.at(0)?))),
    Row(&["Value of -arch option ('"], "{quoted}') must be a virtual code architecture",
        |e, _| Some(e.wrong_flags("with `code=` or `-code`, the arch must be written `compute_`, not `sm_`"))),
    Row(&["Option '--generate-code"], "{quoted}', missing <code|architecture>",
        |e, _| Some(e.wrong_flags("`-gencode` takes both `arch=` and `code=` in one word, and PowerShell splits it at the comma unless it is quoted"))),
    Row(&["-arch option not specified", "Cannot use '-arch="], "[{quoted}' with '{quoted}']",
        |e, _| Some(e.wrong_flags("`-code` goes only with `-arch=compute_NUMBER`"))),
    Row(&["incompatible redefinition for option 'gpu-architecture'"], "",
        |e, _| Some(e.wrong_flags("nvcc builds only the last `-arch`; several archs need one `-gencode` each"))),
    Row(&["is not allowed when compiling for multiple GPU architectures"], "",
        |e, _| Some(e.wrong_flags("this output holds one arch, so nvcc must run once for each"))),
    Row(&["Cannot find valid GPU for '-arch=native'", "is set to \"native\", but no"], "",
        |e, _| Some(e.no_gpu_detected("`native` found no GPU"))),
    Row(&["Support for offline compilation for architectures prior to", "architectures are deprecated, and may be removed", "architecture is deprecated, and may be removed"], "['{quoted}' will be removed in a future release]",
        |e, _| Some(e.deprecated_archs())),

    // CUDA C++, in nvcc and NVRTC
    Row(&["invalid value for --gpu-architecture"], "",
        |e, _| Some(e.toolkit_lacks_gpu())),
    Row(&["NVRTC_ERROR_INVALID_OPTION", "NVVM_ERROR_INVALID_OPTION"], "",
        |e, _| Some(e.perhaps_toolkit_lacks_gpu())),
    Row(&["invalid or no value specified with --nv_arch flag"], "",
        |e, _| Some(e.wrong_flags("NVRTC was given a suffix that the arch does not have, as in sm_80a or sm_90f"))),
    Row(&["identifier \""], "{name}\" is undefined",
        |e, v| e.name_is_undeclared(&v.name(0))),
    Row(&["use of undeclared identifier '"], "{name}'",
        |e, v| e.name_is_undeclared(&v.name(0))),
    Row(&["namespace \""], "{name}\" has no member \"{name}\"",
        |e, v| e.name_is_undeclared(&format!("{}::{}", v.name(0), v.name(1)))),
    Row(&["name must be a namespace name", "must be a class or namespace name"], "{source}<nvcuda|wmma::>",
        |e, _| e.name_is_undeclared("nvcuda")),
    Row(&["no instance of overloaded function \"", "no instance of function template \""], "{name}\" matches the argument list[{source}argument types are: ({types})]",
        |e, v| e.overload_is_missing(&v.name(0), v.words(1))),
    Row(&["no matching function for call to '"], "{name}'",
        |e, v| e.overload_is_missing(&v.name(0), "")),
    Row(&["no operator \""], "{quoted}\" matches these operands{source}operand types are: [const] {half}",
        |e, v| e.overload_is_missing(&format!("operator{}", v.name(0)), v.words(1))),
    Row(&["more than one conversion function from \""], "[const] {half}\" to a built-in type",
        |e, v| e.conversion_is_ambiguous(&v.name(0))),
    Row(&["user-defined conversion from \""], "[const] {half}\" to \"[const] __half",
        |e, v| e.only_half_overload(&v.name(0))),
    Row(&["only supported for sm_", "supported on architecture sm_", "on architectures earlier than sm_", "maxclusterrank requires sm_", "not_supported_pre_sm_", "not_supported_before_sm_"], "{arch}",
        |e, v| Some(e.needs_arch("this code", v.at(0)?))),
    Row(&["not supported on pre-Hopper", "__cluster_dims__ is not supported for this GPU architecture", "cannot specify max blocks per cluster for this GPU architecture"], "",
        |e, _| Some(e.needs_arch("this code", sm(90)))),
    Row(&["not supported on pre-Blackwell"], "",
        |e, _| Some(e.needs_arch("this code", sm(100)))),
    Row(&["Arch conditional MMA instruction used without targeting"], "",
        |e, _| Some(e.wrong_flags("CUTLASS's kernel needs the `a` or `f` arch of its GPU, such as sm_90a, and was built for another"))),

    // nvlink
    Row(&["arch does not match target '", "SM Arch ('"], "{arch}'[) not found]",
        |e, v| Some(e.object_lacks_arch(v.at(0)?))),
    Row(&["newer than toolkit ("], "{number} vs {number})",
        |e, v| Some(e.mixed_toolkits(format!("cu{}", v.name(0)).parse().ok()))),
    Row(&["must be recompiled with toolkit >=", "is incompatible with target ABI version"], "",
        |e, _| Some(e.mixed_toolkits(None))),

    // LLVM
    Row(&["'sm_"], "{quoted}' is not a recognized processor for this target",
        |e, v| e.unknown_cpu(&format!("sm_{}", v.name(0)))),
    Row(&["'compute_"], "{quoted}' is not a recognized processor for this target",
        |e, v| e.unknown_cpu(&format!("compute_{}", v.name(0)))),
    Row(&["'+sm_"], "{quoted}' is not a recognized feature for this target",
        |e, v| e.unknown_cpu(&format!("sm_{}", v.name(0)))),
    Row(&["'+ptx", "'ptx"], "{number}' is not a recognized feature for this target",
        |e, v| Some(e.llvm_lacks(format!("ptx{}", v.name(0)).parse().ok()?))),
    Row(&["Cannot select: intrinsic %", "Cannot yet select: intrinsic %"], "{dotted}",
        |e, v| e.cannot_select(v.words(0))),
    Row(&["Cannot select:", "Cannot yet select:"], "{node}[{access}]",
        |e, v| e.cannot_select_node(v.words(0), v.words(1))),
    Row(&["requires PTX version >=", "requires PTX ISA version >=", "introduced in PTX ISA version"], "{version} and [requires] [target] [>=] {arch}",
        |e, v| Some(e.needs_both(v.at(0)?, v.at(1)?))),
    Row(&["Requires SM >="], "{arch} and PTX >= {arch}",
        |e, v| Some(e.needs_both(v.at(1)?, v.at(0)?))),
    Row(&["PTX does not support \"atomic\""], "{..} for sm_60 or older",
        |e, _| Some(e.needs_arch("an atomic load or store with an ordering", sm(70)))),
    Row(&["cta_group::1/2 is not supported on"], "{arch}",
        |e, v| Some(e.not_measured("cp.async.bulk.tensor.cta_group", v.at(0)?))),

    // clang
    Row(&["unsupported CUDA gpu architecture:"], "{word}",
        |e, v| e.unknown_cpu(v.words(0))),
    Row(&["unknown target CPU '"], "{quoted}'",
        |e, v| e.unknown_cpu(&v.name(0))),
    Row(&["GPU arch"], "{arch} is supported by CUDA versions between {..} installation at {..} is [{version}]<; use|. Use>",
        |e, v| Some(e.clang_finds_no_toolkit(v.at(0)?, v.at(1)))),
    Row(&["cannot find libdevice for"], "{arch}",
        |e, v| Some(e.clang_lacks_libdevice(v.at(0)?))),
    Row(&["Unknown CUDA version"], "{..} Assuming the latest supported version",
        |e, _| Some(e.toolkit_newer_than_clang())),
    Row(&["'__nvvm_"], "{quoted}' needs target feature {word}",
        |e, v| e.builtin_needs(&v.name(0), &v.name(1))),
    Row(&["CUDA version"], "[{version}] is <newer than the latest|only> [partially] supported [version {version}]",
        |e, _| Some(e.toolkit_newer_than_clang())),

    // rustc
    Row(&["unknown feature specified for", "unknown and unstable feature specified for"], "`-Ctarget-feature`: `{quoted}`",
        |e, v| Some(e.rustc_lacks(v.at(0)?))),
    Row(&["target cpu `", "target feature `"], "{quoted}` <is known but unsupported|cannot be enabled>",
        |e, v| e.below_rustcs_baseline(v.at(0)?)),

    // NVIDIA's HPC SDK
    Row(&["A CUDA toolkit matching the current driver version ("], "{number})",
        |e, v| Some(e.hpc_sdk_lacks_toolkit(v.at(0)))),

    // CMake
    Row(&["CMAKE_CUDA_ARCHITECTURES:"], "{quoted} is not one of the following",
        |e, v| Some(e.cmake_refuses(v.words(0)))),
    Row(&["Unknown CUDA architecture specifier \""], "{quoted}\"",
        |e, v| Some(e.cmake_refuses(v.words(0)))),
    Row(&["CMAKE_CUDA_ARCHITECTURES must be non-empty", "CUDA_ARCHITECTURES is empty for target", "Failed to detect a default CUDA architecture"], "",
        |e, _| Some(e.cmake_has_no_arch())),

    // CUDA's runtime and driver, and the bindings for Python and Rust that pass their errors on
    // AMD's runtime has the same words. Of two matches with one end, the first hides the second.
    Row(&["HIP error: no kernel image is available", "HIP error: invalid device function", "ROCm error: no kernel image is available", "ROCm error: invalid device function", "hipErrorNoBinaryForGpu", "hipErrorInvalidDeviceFunction"], "",
        |_, _| None),
    Row(&["no kernel image is available", "cudaErrorNoKernelImageForDevice", "ERROR_NO_BINARY_FOR_GPU", "NoBinaryForGpu", "not built to work with the selected device"], "",
        |e, _| Some(e.no_kernel_image())),
    Row(&["invalid device function", "cudaErrorInvalidDeviceFunction", "named symbol not found", "cudaErrorSymbolNotFound", "likely mismatch of architecture", "invalid device symbol", "CUBLAS_STATUS_ARCH_MISMATCH", "CUDNN_STATUS_ARCH_MISMATCH"], "",
        |e, _| Some(e.perhaps_no_kernel_image())),
    Row(&["device kernel image is invalid", "cudaErrorInvalidKernelImage", "cudaErrorInvalidSource", "CUDA_ERROR_INVALID_IMAGE", "CUDA_ERROR_INVALID_SOURCE", "device kernel source is invalid"], "",
        |e, _| Some(e.invalid_image())),
    Row(&["a PTX JIT compilation failed", "cudaErrorInvalidPtx", "ERROR_INVALID_PTX", "(InvalidPtx)", "Error: InvalidPtx", "value: InvalidPtx"], "",
        |e, _| Some(e.invalid_ptx())),
    Row(&["PTX was compiled with an unsupported toolchain", "ERROR_UNSUPPORTED_PTX_VERSION", "UnsupportedPtxVersion"], "",
        |e, _| Some(e.unsupported_toolchain())),
    Row(&["PTX JIT compiler library not found", "cudaErrorJitCompilerNotFound", "CUDA_ERROR_JIT_COMPILER_NOT_FOUND", "PTX JIT compilation was disabled", "cudaErrorJitCompilationDisabled", "CUDA_ERROR_JIT_COMPILATION_DISABLED"], "",
        |e, _| Some(e.no_jit())),
    Row(&["driver version is insufficient for CUDA runtime version", "cudaErrorInsufficientDriver", "CUDA_ERROR_INSUFFICIENT_DRIVER"], "",
        |e, _| Some(e.runtime_newer_than_driver(None, None))),
    Row(&["API call is not supported in the installed CUDA driver", "cudaErrorCallRequiresNewerDriver", "CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER"], "",
        |e, _| Some(e.driver_lacks_function())),
    Row(&["unsupported display driver / cuda driver combination", "cudaErrorSystemDriverMismatch", "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "forward compatibility was attempted on non supported HW", "cudaErrorCompatNotSupportedOnDevice", "CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE", "Driver/library version mismatch", "does not match DSO version"], "",
        |e, _| Some(e.other_libcuda())),
    Row(&["CUDA error", "CUDA failure", "CUDA runtime error", "CUDA driver error", "CUresult"], "[_t][code][:][=][(]{number}",
        |e, v| e.numbered_error(&v.name(0))),
    Row(&["unsatisfied condition: cuda>="], "{version}",
        |e, v| Some(e.runtime_newer_than_driver(v.at(0), None))),

    // The system's loader
    Row(&["libcudart.so.", "libcublas.so.", "libcublasLt.so.", "libnvrtc.so.", "libnvJitLink.so."], "{number}<: cannot open shared object file|is not found>",
        |e, v| e.toolkit_library_is_missing(&v.name(0))),
    Row(&["cudart64_", "cublas64_", "cublasLt64_"], "{number}dll[is] not found",
        |e, v| e.toolkit_library_is_missing(&v.name(0))),
    Row(&["undefined symbol:", "symbol"], "{name}[,] version lib{name}.so.{number}",
        |e, v| e.toolkit_library_is_older(&v.name(0), &v.name(1), &v.name(2))),

    // PyTorch
    Row(&["CUDA capability"], "{arch} is not compatible with the current PyTorch{..} supports CUDA capabilities {archs}.",
        |e, v| e.torch_lacks_among(v.at(0)?, &v.name(1))),
    Row(&["CUDA capability"], "{arch} is not compatible with the current PyTorch",
        |e, v| Some(e.torch_lacks_gpu(v.at(0)?))),
    Row(&["compute capability (CC)"], "{version}{..} PyTorch was built for{lines}[hardware CC]{..?}+cu{number}",
        |e, v| e.torch_lacks_in_lines(v.at(0)?, &v.name(1), format!("cu{}", v.name(2)).parse().ok())),
    Row(&["which is of cuda capability"], "{version}.{..} Minimum and Maximum cuda capability supported by this version of PyTorch is{..}({version}) - ({version})",
        |e, v| Some(e.torch_ends_at(v.at(0)?, v.at(2)?))),
    Row(&["which is of cuda capability"], "{version}.{..} PyTorch no longer supports this GPU",
        |e, v| Some(e.torch_lacks_gpu(v.at(0)?))),
    Row(&["Minimum and Maximum cuda capability supported by this version of PyTorch is"], "{..}({version}) - ({version})",
        |e, v| Some(e.torch_has_range(v.at(0)?, v.at(1)?))),
    Row(&["driver on your system is too old"], "[(found version {number})]",
        |e, v| Some(e.runtime_newer_than_driver(None, v.at(0)))),
    Row(&["Unknown CUDA arch ("], "{quoted}) or GPU not supported",
        |e, v| Some(e.torch_refuses(v.words(0)))),
    Row(&["Unknown CUDA Architecture Name"], "{quoted} in CUDA_SELECT_NVCC_ARCH_FLAGS",
        |e, v| Some(e.torch_refuses(v.words(0)))),
    Row(&["The detected CUDA version ("], "{version}) <mismatches|has a minor version mismatch with> the version that was used to compile{..}PyTorch ({version})",
        |e, v| Some(e.other_toolkit_than_library(v.at(0)?, v.at(1)?))),

    // JAX, XLA and TensorFlow
    Row(&["ptxas does not support CC"], "{version}",
        |e, v| Some(e.ptxas_lacks_arch(v.at(0)?))),
    Row(&["ptxas too old. Falling back to the driver", "PTX assembler is too old for"], "",
        |e, _| Some(e.ptxas_lacks_gpu())),
    Row(&["Unknown compute capability"], "[(]{number}[, {number})]",
        |e, v| Some(e.library_lacks_gpu(capability(v)?))),
    Row(&["NVIDIA driver's CUDA version is"], "{version} which is older than the <ptxas CUDA|PTX compiler> version [(]{version}",
        |e, v| Some(e.runtime_newer_than_driver(v.at(1), v.at(0)))),
    Row(&["Found CUDA version"], "{number}, but JAX was built against version {number},",
        |e, v| Some(e.other_toolkit_than_library(v.at(0)?, v.at(1)?))),

    // Any library. Its other complaints, such as about the GPU's arch, follow from this one.
    Row(&["wasn't build with CUDA", "not compiled with CUDA enabled", "not compiled with CUDA support", "not built with CUDA support", "compiled without GPU support", "compiled without CUDA support", "built without CUDA support"], "",
        |e, _| Some(e.library_lacks_cuda())),

    // TensorRT and Triton. Most other libraries name the GPU and their limit, which `refusals` reads.
    Row(&["generated on an incompatible device"], "[,][.] expecting compute {version}[,] got compute {version}",
        |e, v| Some(e.engine_is_for_other_gpu(v.at(0)?, v.at(1)?))),
    Row(&["Triton only support CUDA 10.0 or higher, but got CUDA version:"], "{version}",
        |e, v| Some(e.library_lacks_toolkit(v.at::<CudaVersion>(0)?))),
    Row(&["fp8e4nv not supported in this architecture", "fp8e4nv data type is not supported on CUDA arch"], "",
        |e, _| Some(e.library_needs_gpu(sm(89)))),
];

const fn sm(number: u16) -> Arch {
    Arch::new(number, Suffix::Plain)
}

/// The name of the instruction or feature in an error of ptxas. It is the first captured value,
/// with any quotes inside it removed.
fn feature(values: &Values) -> String {
    values.words(0).replace('\'', "")
}

/// Parses the compute capability in an error of XLA, which writes it either as `8.9` or as `(8,
/// 9)`.
fn capability(values: &Values) -> Option<Arch> {
    match values.at(1) {
        Some(minor) => Arch::from_capability(values.at(0)?, minor),
        None => values.name(0).trim_end_matches('.').parse().ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::advice::explain::finder::{Finder, Worth};
    use crate::advice::explain::window;

    #[test]
    fn each_row_has_a_sample() {
        let samples = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/explain/messages.tsv");
        let samples = std::fs::read_to_string(samples).unwrap();
        let mut finder = Finder::new(KNOWN);
        for line in samples.lines().chain(["HIP error: invalid device function"]) {
            let read = window::slide(line.as_bytes(), |window, new| {
                finder.search(window, new, |_, _| Worth::Keep);
            });
            read.unwrap();
        }
        let hits = finder.hits;
        for Row(starts, rest, meaning) in KNOWN {
            let is_hit = hits.iter().any(|hit| std::ptr::eq(hit.meaning, meaning));
            assert!(is_hit, "messages.tsv has no sample of {starts:?} {rest}");
        }
    }
}
