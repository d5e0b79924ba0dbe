//! The range of CUDA toolkits that can build an arch.

use std::fmt;

use crate::runtime::{Arch, CudaVersion, Table};

/// The CUDA toolkits that can build code for an arch. It prints as `CUDA 12.8 or newer`, or as
/// `CUDA 9.0 to 12.9`.
#[derive(Clone, Copy, PartialEq)]
pub struct Toolkits {
    first: CudaVersion,
    last: Option<CudaVersion>,
}

impl Toolkits {
    /// Returns `None` if no known toolkit has `arch`.
    pub fn of(table: &Table, arch: Arch) -> Option<Toolkits> {
        let info = table.arch(arch)?;
        Some(Toolkits { first: info.min_cuda?, last: info.max_cuda })
    }

    pub fn contains(self, cuda: CudaVersion) -> bool {
        self.first <= cuda && self.last.is_none_or(|last| cuda <= last)
    }

    /// Leaves out the toolkits that are newer than `limit`.
    #[cfg(feature = "inspect")]
    pub fn up_to(self, limit: CudaVersion) -> Toolkits {
        Toolkits { last: Some(self.last.map_or(limit, |last| last.min(limit))), ..self }
    }
}

impl fmt::Display for Toolkits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.last {
            None => write!(f, "CUDA {} or newer", self.first),
            Some(last) if last <= self.first => write!(f, "CUDA {last}"),
            Some(last) => write!(f, "CUDA {} to {last}", self.first),
        }
    }
}
