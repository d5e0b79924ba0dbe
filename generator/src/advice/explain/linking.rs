//! Explains the errors of the system's loader about the shared libraries of a CUDA toolkit.

use super::{Explainer, Explanation};
use crate::runtime::CudaVersion;

/// The libraries whose file names end in the major version of their toolkit, as `libcudart.so.12`
/// does. Others, such as cuFFT, have version numbers of their own.
const NUMBERED_BY_TOOLKIT: [&str; 5] = ["cudart", "cublas", "cublasLt", "nvrtc", "nvJitLink"];

impl Explainer<'_> {
    /// Explains that a library of the toolkit was not found. `number` is the version in its file
    /// name: `12` or `11.0` on Linux, and `12` or `110` on Windows.
    pub(super) fn toolkit_library_is_missing(&self, number: &str) -> Option<Explanation> {
        let major = self.major_in(number)?;
        let mut cause = format!(
            "the program is built for CUDA {major}, and does not find that version's libraries"
        );
        let other = self.machine.cuda.filter(|cuda| cuda.major != major);
        if let Some(cuda) = other {
            cause += &format!("; those of CUDA {cuda} cannot stand in for them");
        }
        let mut releases = self.table.cuda.iter().map(|toolkit| toolkit.version);
        let newest = releases.rfind(|cuda| cuda.major == major)?;
        let mut request = self.about_machine();
        request.machine.cuda = Some(newest);
        let install = format!(
            "install the libraries of CUDA {major}{}, and add their folder to LD_LIBRARY_PATH, or to PATH on Windows",
            self.driver_for(newest)
        );
        let yours = other
            .map_or("the CUDA that you have".to_owned(), |cuda| format!("CUDA {}", cuda.major));
        Some(
            Explanation::new(cause, &request)
                .fix_that(self.has_users_gpus(newest), install)
                .fix(format!("install the program's build for {yours}")),
        )
    }

    /// Explains that `lib{library}.so.{number}` lacks `symbol`. Returns `None` if that is no library
    /// of the toolkit.
    pub(super) fn toolkit_library_is_older(
        &self,
        symbol: &str,
        library: &str,
        number: &str,
    ) -> Option<Explanation> {
        let major = self.major_in(number).filter(|_| NUMBERED_BY_TOOLKIT.contains(&library))?;
        // The symbols of nvJitLink end in their toolkit, as `__nvJitLinkComplete_12_4` does.
        let minor =
            symbol.rsplit_once(&format!("_{major}_")).and_then(|(_, minor)| minor.parse().ok());
        let wanted = minor.map(|minor| CudaVersion::new(major, minor));
        let (built, enough) = match wanted {
            Some(cuda) => (format!("CUDA {cuda}"), format!("CUDA {cuda} or newer")),
            None => (format!("a release of CUDA {major}"), format!("the newest CUDA {major}")),
        };
        let cause =
            format!("the program is built for {built}, and loads the lib{library} of an older one");
        let mut request = self.about_machine();
        request.machine.cuda = wanted.or(self.machine.cuda);
        Some(
            Explanation::new(cause, &request)
                .fix("take the older toolkit out of LD_LIBRARY_PATH, so that the program finds its own copy")
                .fix(format!("put the lib{library} of {enough} first in LD_LIBRARY_PATH")),
        )
    }

    /// The major version of the toolkit that the version `number` of a file name starts with.
    fn major_in(&self, number: &str) -> Option<u8> {
        let mut majors = self.table.cuda.iter().map(|toolkit| toolkit.version.major);
        majors.rfind(|major| number.starts_with(&major.to_string()))
    }
}
