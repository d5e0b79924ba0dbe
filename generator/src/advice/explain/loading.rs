//! Explains the errors that CUDA's driver and runtime give when code was built successfully, but
//! does not load.

use itertools::Itertools;

use super::{Explainer, Explanation, command};
use crate::advice::answer::{CUDA_COMPAT, Request};
use crate::runtime::{CudaVersion, Driver, DriverInfo, PtxVersion};

const INSPECT: &str = "`inspect` finds it, if PATH is the program, wheel or environment";

impl Explainer<'_> {
    /// Explains that the code has `.version wanted`, and that the driver's JIT compiler supports
    /// PTX only up to `have`.
    pub(super) fn driver_too_old(&self, wanted: PtxVersion, have: PtxVersion) -> Explanation {
        let toolkits = self.toolkits_up_to(have);
        let mut request = Request { ptx: Some(wanted), ..Request::default() };
        request.machine.driver = toolkits.last().copied().map(Driver::from);
        let cause = format!(
            "the code is PTX {wanted}, which needs {}, and the driver or library that compiles it at run time stops at PTX {have}",
            self.toolkits_from(wanted)
        );
        let driver = self.table.ptx(wanted).and_then(|info| info.min_driver);
        let update = |driver| {
            format!("update the driver to {driver} or newer, or that library; {CUDA_COMPAT}")
        };
        Explanation::new(cause, &request)
            .fixes(driver.map(update))
            .fixes(toolkits.last().map(|cuda| format!("make the PTX with CUDA {cuda} or older")))
    }

    /// Explains that the driver is older than the CUDA runtime. `cuda` is the version that the
    /// program was built with, and `driver` is the CUDA version that the driver supports. Each is
    /// `None` if the message does not name it.
    pub(super) fn runtime_newer_than_driver(
        &self,
        cuda: Option<CudaVersion>,
        driver: Option<CudaVersion>,
    ) -> Explanation {
        let mut request = Request::default();
        request.machine.cuda = cuda;
        request.machine.driver = driver.map(Driver::from).or(self.machine.driver);
        let supported = driver.or_else(|| Some(self.users_branch()?.cuda));
        let built = cuda.map_or("a newer CUDA".to_owned(), |cuda| format!("CUDA {cuda}"));
        let (cause, older) = match supported {
            Some(supported) => (
                format!(
                    "the program is built for {built}, and the driver that it loads is of CUDA {supported} or older"
                ),
                format!("CUDA {supported} or older"),
            ),
            None => (
                format!(
                    "the program is built for {built} than the driver's, or it finds no driver, as in a container with no GPU"
                ),
                "a CUDA that is no newer than nvidia-smi's CUDA Version".to_owned(),
            ),
        };
        let needed = cuda.and_then(|cuda| {
            self.table.cuda(cuda).filter(|toolkit| toolkit.version == cuda)?.driver
        });
        let update = match needed {
            Some(needed) => format!("{needed} or newer"),
            None => format!("one for the program's CUDA{}", self.drivers_after(supported)),
        };
        let all = Explanation::new(cause, &request);
        let update = format!("update the driver to {update}; {CUDA_COMPAT}");
        let Some(last) = self.last_branch() else {
            return all.fix(update).fix(format!("install or make a build for {older}"));
        };
        let DriverInfo { branch, cuda, .. } = last;
        all.fix(format!("install or make a build for {older}"))
            .fix(format!("{update}. The last driver for your GPU is {branch}, of CUDA {cuda}"))
    }

    /// The last driver branch that supports all of the user's GPUs, if NVIDIA has dropped one of them.
    fn last_branch(&self) -> Option<&DriverInfo> {
        let lasts = self.machine.gpus.iter().filter_map(|gpu| self.table.arch(*gpu)?.last_driver);
        let last = lasts.min()?;
        self.table.drivers.iter().find(|driver| driver.branch == last)
    }

    /// The clause " (525.60.13 or newer for CUDA 12, ...)", with the oldest driver for each major
    /// version of CUDA after that of `supported`, or after 11 if that is unknown. Drivers that are
    /// too new for the user's GPUs are left out.
    fn drivers_after(&self, supported: Option<CudaVersion>) -> String {
        let major = supported.map_or(11, |cuda| cuda.major);
        let last = self.last_branch().map_or(u8::MAX, |branch| branch.cuda.major);
        let later = self
            .table
            .cuda
            .iter()
            .filter(|toolkit| major < toolkit.version.major && toolkit.version.major <= last);
        let mut phrases = later.unique_by(|toolkit| toolkit.version.major).filter_map(|toolkit| {
            Some(format!("{} or newer for CUDA {}", toolkit.cubin_driver?, toolkit.version.major))
        });
        let phrases = phrases.join(", ");
        if phrases.is_empty() { phrases } else { format!(" ({phrases})") }
    }

    /// Explains that the driver lacks a function that the program asked for. A driver that is too
    /// new does that too, to a program that asks for a function in a version that was since replaced.
    pub(super) fn driver_lacks_function(&self) -> Explanation {
        let cause = "the driver lacks a function that the program asks for: the driver is older \
                     than the program's CUDA, or the program is too old for this driver";
        let update = "if nvidia-smi's CUDA Version is older than the program's, update the driver";
        self.about_own_gpu(cause)
            .fix(format!("{update}; {CUDA_COMPAT}"))
            .fix("if it is not, update the program")
    }

    /// Explains an error that the log gives by its number alone, as in "CUDA error 209". The driver
    /// gives none of these numbers another meaning than the runtime does.
    pub(super) fn numbered_error(&self, number: &str) -> Option<Explanation> {
        Some(match number.trim_end_matches('.') {
            "35" => self.runtime_newer_than_driver(None, None),
            "200" => self.invalid_image(),
            "209" => self.no_kernel_image(),
            "218" => self.invalid_ptx(),
            "222" => self.unsupported_toolchain(),
            "803" | "804" => self.other_libcuda(),
            _ => return None,
        })
    }

    /// An explanation for an error that does not say which library failed to load. It suggests
    /// running `inspect` to find that library.
    fn of_a_library(&self, cause: &str) -> Explanation {
        let explanation = Explanation::new(format!("{cause}; {INSPECT}"), &Request::default());
        explanation.backed_by(command::inspect(self.machine))
    }

    pub(super) fn build_for_the_gpu(&self) -> String {
        let archs = self.users_archs();
        let archs = if archs.is_empty() { "your GPU's arch" } else { &archs };
        format!("install or make a build of that library for {archs}")
    }

    pub(super) fn no_kernel_image(&self) -> Explanation {
        self.of_a_library("a library has no cubin and no PTX that fits the GPU")
            .fix(self.build_for_the_gpu())
    }

    /// Explains an error for which missing code for the GPU is only one of several possible causes.
    pub(super) fn perhaps_no_kernel_image(&self) -> Explanation {
        let cause = "this error has several causes; one is a library with no cubin and no PTX that fits the GPU";
        self.of_a_library(cause).fix(self.build_for_the_gpu())
    }

    pub(super) fn invalid_image(&self) -> Explanation {
        let cause = "the driver cannot read a library's code: it is of a newer CUDA than the driver, or for another GPU, or damaged";
        self.add_newer_driver(self.of_a_library(cause)).fix(self.build_for_the_gpu())
    }

    pub(super) fn invalid_ptx(&self) -> Explanation {
        let cause = "the driver could not compile a library's PTX: it is newer than the driver, or for \
                     another GPU, or has an error that `ptxas` would print";
        self.add_newer_driver(self.of_a_library(cause)).fix(self.build_for_the_gpu()).symptom()
    }

    pub(super) fn unsupported_toolchain(&self) -> Explanation {
        let cause = "a library has no cubin for the GPU, and its PTX is newer than the driver";
        let cubin =
            "build a cubin for the GPU, which an older driver of the same major CUDA version loads";
        self.add_newer_driver(self.of_a_library(cause)).fix(cubin).symptom()
    }

    pub(super) fn no_jit(&self) -> Explanation {
        let cause = "a library has only PTX for the GPU, and the driver's compiler is missing or turned off";
        self.of_a_library(cause)
            .fix(self.build_for_the_gpu())
            .fix("unset CUDA_DISABLE_PTX_JIT, and install the driver's libnvidia-ptxjitcompiler")
    }

    fn add_newer_driver(&self, all: Explanation) -> Explanation {
        let toolkit = match self.users_branch() {
            Some(branch) => format!("CUDA {} or older", branch.cuda),
            None => "a toolkit that is no newer than nvidia-smi's CUDA Version".to_owned(),
        };
        all.fix(format!("update the driver to the one that `inspect` names; {CUDA_COMPAT}"))
            .fix(format!("build with {toolkit}"))
    }

    /// Explains that the libcuda that the program loaded has another version than the driver's
    /// kernel module.
    pub(super) fn other_libcuda(&self) -> Explanation {
        let cause = "the program loaded a libcuda that is not the running driver's: it is from the \
                     package cuda-compat, which only data-centre GPUs can use, or from a newer install";
        self.about_own_gpu(cause)
            .fix("if the driver was updated, restart the machine")
            .fix("take cuda-compat out of the library path, and use a CUDA that the driver has")
            .fix("update the driver to one for the program's CUDA")
    }
}
