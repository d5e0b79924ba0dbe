//! Implements serde's `Serialize` and `Deserialize` for architectures, features, version numbers
//! and LLVM tags. In TOML and JSON, each is a string in its usual spelling, such as `"sm_90a"`,
//! `"12.8"` or `"llvmorg-21.1.0"`.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::llvm::source::Tag;
use crate::runtime::{Arch, CudaVersion, DriverVersion, Feature, PtxVersion};

macro_rules! serde_as_text {
    ($($ty:ty),*) => {$(
        impl Serialize for $ty {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $ty {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let text = String::deserialize(deserializer)?;
                text.parse().map_err(D::Error::custom)
            }
        }
    )*};
}

serde_as_text!(Arch, CudaVersion, DriverVersion, Feature, PtxVersion, Tag);
