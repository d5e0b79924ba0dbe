//! Implements the `verify` command, which compares our tables with the behaviour of real llc,
//! clang, ptxas, nvcc and rustc executables.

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

/// The results of comparing our tables with one tool, such as an llc or a ptxas: what was compared,
/// and every mismatch that was found.
pub struct Findings {
    /// The heading of the report. It names the tool's version and, for llc and clang, the stored
    /// LLVM release that the tool was compared with.
    title: String,
    groups: Vec<Group>,
    pub remarks: Vec<String>,
}

/// The result of comparing one kind of data, such as the list of CPUs, with a tool: how many items
/// were compared, and a message for each mismatch.
struct Group {
    what: &'static str,
    compared: usize,
    mismatches: Vec<String>,
}

impl Findings {
    pub fn new(title: String) -> Findings {
        Findings { title, groups: Vec::new(), remarks: Vec::new() }
    }

    /// Compares values from our tables with a tool's values, and records the result under the
    /// heading `what`. Each row holds the name of the item, our value and the tool's value. A row
    /// whose two values differ is a mismatch.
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

/// Returns "accepted" or "refused", the word with which the report says whether a tool accepted an
/// input.
fn verdict(accepted: bool) -> String {
    if accepted { "accepted" } else { "refused" }.to_owned()
}
