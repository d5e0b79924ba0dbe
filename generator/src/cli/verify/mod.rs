//! Checks the model against real tools.

mod backend;
mod command;
mod instructions;
mod new_toolkit;
mod nvcc;
mod ptxas;
mod rustc;

use std::collections::BTreeSet;
use std::fmt::{self, Display};

pub use self::backend::{clang, llc};
pub use self::command::Verify;
pub use self::nvcc::nvcc;
pub use self::ptxas::ptxas;
pub use self::rustc::rustc;
use crate::support::diagnostic::list;

/// What was compared with one tool, and how it came out.
pub struct Findings {
    /// The tool's version, and what it was checked against.
    title: String,
    groups: Vec<Group>,
    pub remarks: Vec<String>,
}

/// The comparisons of one kind.
struct Group {
    what: &'static str,
    compared: usize,
    mismatches: Vec<String>,
}

impl Findings {
    pub fn new(title: String) -> Findings {
        Findings { title, groups: Vec::new(), remarks: Vec::new() }
    }

    /// Adds a group of comparisons called `what`. Each row is a subject, our value and the tool's.
    pub fn compare<S: Display>(
        &mut self,
        what: &'static str,
        rows: impl IntoIterator<Item = (S, String, String)>,
    ) {
        let mut group = Group { what, compared: 0, mismatches: Vec::new() };
        for (subject, ours, theirs) in rows {
            group.compared += 1;
            if ours != theirs {
                group.mismatches.push(format!("{subject}: we say {ours}, the tool says {theirs}"));
            }
        }
        self.groups.push(group);
    }

    pub fn compare_sets<T: Display + Ord>(
        &mut self,
        what: &'static str,
        ours: &BTreeSet<T>,
        theirs: &BTreeSet<T>,
    ) {
        let mut mismatches = Vec::new();
        let mut report = |missing: Vec<&T>, verdict: &str| {
            if !missing.is_empty() {
                mismatches.push(format!("{} {verdict}: {}", missing.len(), list(&missing)));
            }
        };
        report(ours.difference(theirs).collect(), "that we have are missing in the tool");
        report(theirs.difference(ours).collect(), "that the tool has are missing in ours");
        self.groups.push(Group { what, compared: ours.union(theirs).count(), mismatches });
    }

    pub fn agree(&self) -> bool {
        self.groups.iter().all(|group| group.mismatches.is_empty())
    }
}

impl Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title)?;
        for Group { what, compared, mismatches } in &self.groups {
            let verdict = if mismatches.is_empty() { "ok" } else { "MISMATCH" };
            writeln!(f, "  {verdict:9}{what}: {compared} compared")?;
            for mismatch in mismatches {
                writeln!(f, "           {mismatch}")?;
            }
        }
        for remark in &self.remarks {
            writeln!(f, "{remark}")?;
        }
        Ok(())
    }
}

/// What a tool does with some input, as a word.
fn verdict(accepted: bool) -> String {
    if accepted { "accepted" } else { "refused" }.to_owned()
}
