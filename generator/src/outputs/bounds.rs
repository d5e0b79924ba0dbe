//! The PTX versions of an instruction or intrinsic on each arch, as JSON.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::measure::ByArch;
use crate::runtime::{Arch, PtxVersion};

/// The oldest PTX version on each arch that has something, and the newest where one removed it.
#[derive(Serialize)]
pub struct Bounds {
    min_ptx: BTreeMap<Arch, PtxVersion>,
    max_ptx: BTreeMap<Arch, PtxVersion>,
}

impl From<&ByArch> for Bounds {
    fn from(by_arch: &ByArch) -> Bounds {
        Bounds {
            min_ptx: by_arch.iter().map(|(arch, own)| (*arch, own.oldest)).collect(),
            max_ptx: by_arch.iter().filter_map(|(arch, own)| Some((*arch, own.newest?))).collect(),
        }
    }
}
