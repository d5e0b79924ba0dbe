//! Parses `featgen.toml`, the project's settings file, and fills in the defaults.

mod rustc_table;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

pub use self::rustc_table::{Baseline, BelowBaseline, Stability};
use crate::llvm::source::{DEFAULT_MIRROR, Tag};
use crate::runtime::{Arch, PtxVersion, Suffix};
use crate::support::diagnostic::{Place, Result, Text};
use crate::support::toml_file::{Keyed, from_toml, parse_at, parse_keys};

#[derive(Clone)]
pub struct Settings {
    pub llvm: Vec<Tag>,
    pub baseline: Baseline,
    /// The location of the key `baseline` in featgen.toml, for error messages. It is `None` if the
    /// baseline is the default, or comes from a flag or from a checkout of rust.
    pub baseline_place: Option<Place>,
    pub below_baseline: BelowBaseline,
    pub stability: Stability,
    pub oldest_llvm: u16,
    pub mirror: String,
    /// For some archs, a PTX version that the generated CMake module asks for even where the arch
    /// allows an older one. Each comes with its location in featgen.toml.
    pub ptx_floors: BTreeMap<Arch, (PtxVersion, Place)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SettingsFile {
    llvm: Spanned<Vec<Spanned<String>>>,
    baseline: Option<Spanned<String>>,
    #[serde(default)]
    below_baseline: BelowBaseline,
    #[serde(default)]
    stability: Stability,
    oldest_llvm: Option<u16>,
    mirror: Option<String>,
    ptx_floors: Option<Keyed<PtxVersion>>,
}

/// The default for the setting `ptx_floors`: the PTX versions that LLVM libc's CMake function
/// `get_nvptx_compile_options` asks for. For example, `(72, &[80, 86])` means PTX 7.2 for sm_80 and
/// sm_86.
const LIBC_FLOORS: [(u16, &[u16]); 5] = [
    (42, &[35]),
    (43, &[37, 50, 52, 53]),
    (50, &[60, 61, 62]),
    (63, &[70, 72, 75]),
    (72, &[80, 86]),
];

impl Settings {
    pub fn parse(text: &Arc<Text>) -> Result<Settings> {
        let file: SettingsFile = from_toml(text)?;
        let mut llvm: Vec<Tag> = Vec::new();
        for item in file.llvm.get_ref() {
            let (tag, _) = parse_at(item, text)?;
            llvm.push(tag);
        }
        llvm.sort();
        llvm.dedup();
        let Some(oldest) = llvm.first() else {
            return Err(text
                .place(file.llvm.span().start)
                .error("`llvm` must name at least one tag"));
        };
        let baseline = file.baseline.map(|given| parse_at(&given, text)).transpose()?;
        let ptx_floors = match file.ptx_floors {
            Some(floors) => parse_keys(floors, text)?,
            None => libc_floors(&text.place(0)),
        };
        Ok(Settings {
            baseline: baseline.as_ref().map_or(Baseline::DEFAULT, |(baseline, _)| *baseline),
            baseline_place: baseline.map(|(_, place)| place),
            below_baseline: file.below_baseline,
            stability: file.stability,
            oldest_llvm: file.oldest_llvm.unwrap_or(oldest.major),
            mirror: file.mirror.unwrap_or_else(|| DEFAULT_MIRROR.to_owned()),
            ptx_floors,
            llvm,
        })
    }
}

fn libc_floors(place: &Place) -> BTreeMap<Arch, (PtxVersion, Place)> {
    let mut floors = BTreeMap::new();
    for (ptx, archs) in LIBC_FLOORS {
        for number in archs {
            let arch = Arch::new(*number, Suffix::Plain);
            floors.insert(arch, (PtxVersion::new(ptx), place.clone()));
        }
    }
    floors
}
