//! The facts as rustc needs them.

use crate::diagnostic::{Diagnostic, Result};
use crate::model::{Edges, Model};
use crate::runtime::{ArchInfo, Feature};

/// LLVM versions that rustc supports and that lack a feature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lack {
    Before(u16),
    In(u16),
    After(u16),
    Always,
}

impl Model {
    /// An alias is a CPU name, but no feature.
    pub fn is_llvm_feature(&self, feature: Feature) -> bool {
        self.releases.iter().any(|release| release.features.contains_key(&feature))
    }

    /// The union of the releases' features, from the baseline up.
    pub fn rustc_rows(&self) -> Result<Edges> {
        let baseline = self.settings.baseline;
        let rows =
            self.order.edges(|feature| self.is_llvm_feature(feature) && baseline.keeps(feature));
        if rows.is_empty() {
            let error = Diagnostic::error(format!(
                "the baseline {baseline} leaves no feature for rustc's table"
            ));
            return Err(error.at(self.settings.baseline_place.as_ref()));
        }
        Ok(rows)
    }

    /// What `-Ctarget-cpu` could name, from the baseline up or else below it.
    pub fn rustc_cpus(&self, kept: bool) -> impl Iterator<Item = &'static ArchInfo> {
        self.table.archs.iter().filter(move |info| {
            self.settings.baseline.keeps(Feature::Arch(info.arch)) == kept
                && self
                    .releases
                    .iter()
                    .any(|r| r.cpus.contains(&info.arch) || r.aliases.contains_key(&info.arch))
        })
    }

    /// Whether the oldest LLVM that rustc supports is among the releases.
    pub fn knows_oldest_llvm(&self) -> bool {
        self.table.llvm.contains(&self.settings.oldest_llvm)
    }

    /// Where the supported releases lack `feature`. `None` if that is unknown.
    pub fn lacking(&self, feature: Feature) -> Option<Vec<Lack>> {
        let supported: Vec<u16> = self
            .table
            .llvm
            .iter()
            .copied()
            .filter(|major| *major >= self.settings.oldest_llvm)
            .collect();
        let defining =
            || self.releases.iter().filter(|release| release.features.contains_key(&feature));
        let having: Vec<u16> = supported
            .iter()
            .copied()
            .filter(|major| defining().any(|r| r.tag.is_some_and(|tag| tag.major == *major)))
            .collect();
        let (Some(&first), Some(&last)) = (having.first(), having.last()) else {
            return (!supported.is_empty() && defining().all(|release| release.tag.is_some()))
                .then(|| vec![Lack::Always]);
        };
        let mut lacks: Vec<Lack> = (supported.iter().filter(|major| !having.contains(major)))
            .map(|&major| match major {
                _ if major < first => Lack::Before(first),
                _ if major > last => Lack::After(last),
                _ => Lack::In(major),
            })
            .collect();
        lacks.dedup();
        Some(lacks)
    }
}
