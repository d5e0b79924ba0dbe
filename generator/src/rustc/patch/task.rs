//! A change that `patch` cannot make itself, and prints under "Left to do by hand".

use std::fmt::{self, Display};

pub struct Task {
    /// Where the change is needed: a path, or `path:line`.
    place: String,
    what: String,
    /// Code to paste or a command to run. It is empty if there is none.
    snippet: String,
    /// Whether the task is about code that is wrong or that we cannot parse. Such a task makes
    /// `patch --check` fail, whereas a reminder does not.
    pub is_fault: bool,
}

impl Task {
    pub fn reminder(place: impl Display, what: impl Into<String>) -> Task {
        let place = place.to_string();
        Task { place, what: what.into(), snippet: String::new(), is_fault: false }
    }

    pub fn fault(place: impl Display, what: impl Into<String>) -> Task {
        Task { is_fault: true, ..Task::reminder(place, what) }
    }

    pub fn with_snippet(self, snippet: impl Into<String>) -> Task {
        Task { snippet: snippet.into(), ..self }
    }
}

impl Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n  {}", self.place, self.what)?;
        for line in self.snippet.lines() {
            writeln!(f, "    {line}")?;
        }
        Ok(())
    }
}
