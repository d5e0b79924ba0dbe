//! The features and processors of any LLVM target, read from a checkout.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::records::read_tuned_records;
use super::{FeatureRow, Listing, ProcessorRow, cmake_version};
use crate::llvm::source::{self, Checkout, Help, HelpRow, Tag, Upstream};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::graph::reachable;
use crate::support::input;

pub struct Target {
    pub features: BTreeMap<String, FeatureRow>,
    /// The processors by name. An alias has the row of the processor that it names.
    pub processors: BTreeMap<String, ProcessorRow>,
    /// The processor that each alias names.
    aliases: BTreeMap<String, String>,
}

impl Target {
    /// `name` is spelt as the checkout spells it.
    pub fn read(checkout: &Checkout, name: &str) -> Result<Target> {
        let top_file = checkout.top_file(name)?;
        let folders = checkout.include_folders();
        // A file that is not read could hold a feature, which we would then report as absent.
        let mut includes = |include: &str| match source::include(&top_file, &folders, include)? {
            Some(text) => Ok(Some(text)),
            None => Err(Diagnostic::error(format!("cannot find the include {include:?}"))
                .help("the checkout needs the .td files of llvm/include and llvm/lib/Target")),
        };
        let root = input::require_text(&top_file)?;
        Target::of(read_tuned_records(root, &mut includes)?)
    }

    /// Names alone: an llc does not list what a feature or a processor turns on.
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
            // A release may give one name to two records, as 17.0.6 does with `sm_90`.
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

    /// The feature to pass for a name that is only a CPU's alias: sm_110 for sm_101, in LLVM 24.
    pub fn feature_behind_alias(&self, name: &str) -> Option<&str> {
        let real = self.aliases.get(name)?;
        let is_renamed = self.features.contains_key(real) && !self.features.contains_key(name);
        is_renamed.then_some(real)
    }

    /// `names`, and all the features that they turn on, directly or not.
    pub fn turned_on<'t>(&'t self, names: &'t [String]) -> BTreeSet<&'t str> {
        reachable(names.iter().map(String::as_str), |name| {
            let implied = self.features.get(*name).into_iter().flat_map(|row| &row.implies);
            implied.map(String::as_str)
        })
    }
}

/// `None` if the checkout lacks the CMake file that states it.
pub fn llvm_version(root: &Path) -> Result<Option<Tag>> {
    let files = Upstream::unpinned(root.to_owned()).version_files()?;
    Ok(files.iter().find_map(cmake_version))
}
