//! Decides which files the glob patterns of `inspect --only` select.

use glob::Pattern;

use crate::support::diagnostic::{Context, Result};

/// The patterns of `--only`. If there are none, every file is selected.
pub struct Selection(Vec<Pattern>);

impl Selection {
    pub fn new(globs: &[String]) -> Result<Selection> {
        let parse = |glob: &String| Pattern::new(glob).context(format_args!("--only {glob:?}"));
        Ok(Selection(globs.iter().map(parse).collect::<Result<_>>()?))
    }

    pub fn is_everything(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, name: &str) -> bool {
        self.is_everything() || self.0.iter().any(|pattern| pattern.matches(name))
    }

    /// Returns the first of a file's `names` that is selected.
    pub fn first_match<'n>(&self, names: &'n [String]) -> Option<&'n String> {
        names.iter().find(|name| self.matches(name))
    }

    /// Whether a pattern could match the folder or archive `name`, or a path inside it. Only the
    /// text before a pattern's first wildcard can rule that out: `env/torch/*` matches nothing in
    /// `env/data.zip`, but `*.so` might.
    pub fn may_match_inside(&self, name: &str) -> bool {
        let name = name.replace('\\', "/");
        let may_match = |pattern: &Pattern| {
            let fixed = pattern.as_str().split(['*', '?', '[']).next().unwrap_or_default();
            let fixed = fixed.replace('\\', "/");
            fixed.starts_with(&name) || name.starts_with(&fixed)
        };
        self.is_everything() || self.0.iter().any(may_match)
    }
}
