//! The features and processors of any LLVM target, read from a checkout.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::records::read_tuned_records;
use super::{FeatureRow, Listing, ProcessorRow, cmake_version};
use crate::llvm::source::{self, Checkout, Help, HelpRow, Tag, Upstream};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::graph::reachable;
use crate::support::input;

/// The features and processors of one LLVM target, such as X86, by name.
pub struct Target {
    pub features: BTreeMap<String, FeatureRow>,
    /// The processors by name. An alias is listed too, with a copy of the row of the processor that
    /// it stands for.
    pub processors: BTreeMap<String, ProcessorRow>,
    /// Maps each processor alias to the name of the processor that it stands for.
    aliases: BTreeMap<String, String>,
}

impl Target {
    /// Reads the target from its `.td` files. `name` is its directory under `llvm/lib/Target`, such
    /// as `PowerPC`.
    pub fn read(checkout: &Checkout, name: &str) -> Result<Target> {
        let top_file = checkout.top_file(name)?;
        let folders = checkout.include_folders();
        // A missing include is an error here. It could define a feature, which we would then
        // wrongly report as absent.
        let mut includes = |include: &str| match source::include(&top_file, &folders, include)? {
            Some(text) => Ok(Some(text)),
            None => Err(Diagnostic::error(format!("cannot find the include {include:?}"))
                .help("the checkout needs the .td files of llvm/include and llvm/lib/Target")),
        };
        let root = input::require_text(&top_file)?;
        Target::of(read_tuned_records(root, &mut includes)?)
    }

    /// Builds a target from the output of `llc -mattr=help`. That lists only names and
    /// descriptions, so no feature or processor implies anything in the result.
    pub fn of_help(help: Help) -> Target {
        let feature = |HelpRow { name, description }| {
            (name.clone(), FeatureRow { name, description, ..FeatureRow::default() })
        };
        let cpu = |cpu: HelpRow| {
            (cpu.name.clone(), ProcessorRow { name: cpu.name, ..Default::default() })
        };
        Target {
            features: help.features.into_iter().map(feature).collect(),
            processors: help.cpus.into_iter().map(cpu).collect(),
            aliases: BTreeMap::new(),
        }
    }

    pub fn of(listing: Listing) -> Result<Target> {
        let mut features: BTreeMap<String, FeatureRow> = BTreeMap::new();
        for row in listing.features {
            // Two records may have the same feature name, as `sm_90` does in LLVM 17.0.6. Their
            // implications are merged.
            match features.get_mut(&row.name) {
                Some(namesake) => namesake.implies.extend(row.implies),
                None => _ = features.insert(row.name.clone(), row),
            }
        }
        let mut processors: BTreeMap<String, ProcessorRow> = BTreeMap::new();
        for row in listing.processors {
            match processors.get_mut(&row.name) {
                Some(namesake) => namesake.features.extend(row.features),
                None => _ = processors.insert(row.name.clone(), row),
            }
        }
        let mut aliases: BTreeMap<String, String> = BTreeMap::new();
        for alias in listing.aliases {
            let Some(real) = processors.get(&alias.alias_of) else {
                let message = format!("{:?} is an alias of no processor", alias.name);
                return Err(Diagnostic::error(message).at(&alias.place));
            };
            processors.insert(alias.name.clone(), real.clone());
            aliases.insert(alias.name, alias.alias_of);
        }
        Ok(Target { features, processors, aliases })
    }

    /// If `name` is a processor alias and not a feature, returns the feature that is named after
    /// the real processor. In LLVM 24, `sm_101` gives `sm_110`.
    pub fn feature_behind_alias(&self, name: &str) -> Option<&str> {
        let real = self.aliases.get(name)?;
        let is_renamed = self.features.contains_key(real) && !self.features.contains_key(name);
        if is_renamed { Some(real) } else { None }
    }

    /// Returns the features `names`, together with every feature that they imply, directly or
    /// indirectly.
    pub fn turned_on<'t>(&'t self, names: &'t [String]) -> BTreeSet<&'t str> {
        reachable(names.iter().map(String::as_str), |name| {
            let implied = self.features.get(*name).into_iter().flat_map(|row| &row.implies);
            implied.map(String::as_str)
        })
    }
}

/// Reads the LLVM version of the checkout at `root` from its CMake files. Returns `None` if none of
/// them states it.
pub fn llvm_version(root: &Path) -> Result<Option<Tag>> {
    let files = Upstream::unpinned(root.to_owned()).version_files()?;
    Ok(files.iter().find_map(cmake_version))
}
