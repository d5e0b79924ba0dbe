//! Serializes the range of PTX versions in which each arch supports an instruction or an intrinsic.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::measure::ByArch;
use crate::runtime::{Arch, PtxVersion};

/// Where an instruction or intrinsic is supported, as two JSON objects keyed by arch. `min_ptx` has
/// every arch that supports it. `max_ptx` has only the archs on which a later PTX version removed
/// it.
#[derive(Serialize)]
pub struct Bounds {
    min_ptx: BTreeMap<Arch, PtxVersion>,
    max_ptx: BTreeMap<Arch, PtxVersion>,
}

impl From<&ByArch> for Bounds {
    fn from(by_arch: &ByArch) -> Bounds {
        Bounds {
            min_ptx: by_arch.iter().map(|(arch, range)| (*arch, range.oldest)).collect(),
            max_ptx: by_arch
                .iter()
                .filter_map(|(arch, range)| Some((*arch, range.newest?)))
                .collect(),
        }
    }
}
