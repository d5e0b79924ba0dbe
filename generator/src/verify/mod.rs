//! Holds the model against real tools.

mod llc;
mod ptxas;

use std::collections::BTreeSet;
use std::fmt::{self, Display};

pub use self::llc::llc;
pub use self::ptxas::ptxas;
use crate::diagnostic::list;

/// What was compared with one tool, and how it came out.
pub struct Findings {
    /// The tool's version, and what it was held against.
    title: String,
    /// What was compared, how many times, and each mismatch.
    groups: Vec<(&'static str, usize, Vec<String>)>,
    pub remarks: Vec<String>,
}

impl Findings {
    pub fn new(title: String) -> Findings {
        Findings { title, groups: Vec::new(), remarks: Vec::new() }
    }

    /// Each row is a subject, our value and the tool's.
    pub fn compare<S: Display>(
        &mut self,
        what: &'static str,
        rows: impl IntoIterator<Item = (S, String, String)>,
    ) {
        let rows: Vec<_> = rows.into_iter().collect();
        let differing = rows.iter().filter(|(_, ours, theirs)| ours != theirs);
        let mismatches = differing.map(|(subject, ours, theirs)| {
            format!("{subject}: we say {ours}, the tool says {theirs}")
        });
        self.groups.push((what, rows.len(), mismatches.collect()));
    }

    pub fn compare_sets<T: Display + Ord>(
        &mut self,
        what: &'static str,
        ours: &BTreeSet<T>,
        theirs: &BTreeSet<T>,
    ) {
        let only = |these: &BTreeSet<T>, those: &BTreeSet<T>, verdict: &str| {
            let count = these.difference(those).count();
            (count > 0).then(|| format!("{count} {verdict}: {}", list(these.difference(those))))
        };
        let mismatches = [
            only(ours, theirs, "that we have are missing in the tool"),
            only(theirs, ours, "that the tool has are missing in ours"),
        ];
        self.groups.push((
            what,
            ours.union(theirs).count(),
            mismatches.into_iter().flatten().collect(),
        ));
    }

    pub fn agree(&self) -> bool {
        self.groups.iter().all(|(_, _, mismatches)| mismatches.is_empty())
    }
}

impl Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title)?;
        for (what, count, mismatches) in &self.groups {
            writeln!(
                f,
                "  {:9}{what}: {count} compared",
                if mismatches.is_empty() { "ok" } else { "MISMATCH" }
            )?;
            mismatches.iter().try_for_each(|mismatch| writeln!(f, "           {mismatch}"))?;
        }
        self.remarks.iter().try_for_each(|remark| writeln!(f, "{remark}"))
    }
}
