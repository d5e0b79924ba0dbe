//! Defines the key by which a finding is recognized from one audit to the next. The key has no file
//! or line number, so an accepted finding stays accepted when rustc's source is edited.

use std::fmt;

use serde::Serialize;

use super::llvm::{LACKS_TARGET, LLC_LACKS_TARGET};
use super::{Finding, Kind};
use crate::support::diagnostic::list;

/// The fields that identify an audit finding across runs. They are also the keys of an entry in the
/// file of accepted findings.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Identity {
    pub kind: Kind,
    pub table: Option<String>,
    pub spec: Option<String>,
    pub feature: Option<String>,
    pub other: Option<String>,
    pub llvm_name: Option<String>,
    /// The finding's message. It is set only for a finding that has no feature or LLVM name to
    /// identify it.
    pub message: Option<String>,
}

impl Identity {
    pub fn is_lack_of_target(&self) -> bool {
        self.message.as_ref().is_some_and(|message| message.starts_with(LACKS_TARGET))
    }

    /// Clears `table` and `spec` if the finding says that LLVM lacks a whole back end. That is a
    /// single finding, whichever of the back end's tables or target specifications it was reported
    /// at. It also gets one message, whether the source tree or only the llc lacks the back end, so
    /// that the same accepted entry holds with and without `--llvm`.
    pub fn normalized(mut self) -> Identity {
        let message = self.message.as_deref().unwrap_or_default();
        if let Some(target) = message.strip_prefix(LLC_LACKS_TARGET) {
            self.message = Some(format!("{LACKS_TARGET}{target}"));
        }
        if self.is_lack_of_target() { Identity { table: None, spec: None, ..self } } else { self }
    }
}

/// Formats the identifying names on one line, without the kind, as in `X86_FEATURES, sse2, sse`.
impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Identity { table, spec, feature, other, llvm_name, message, .. } = self;
        let parts = [table, spec, feature, other, llvm_name, message].into_iter().flatten();
        f.write_str(&list(parts.map(|part| part.escape_debug())))
    }
}

impl Finding {
    pub fn identity(&self) -> Identity {
        // A specification has only one data layout, so its name identifies a finding about that.
        let has_name =
            self.feature.is_some() || self.llvm_name.is_some() || self.kind == Kind::DataLayout;
        let identity = Identity {
            kind: self.kind,
            table: self.table.clone(),
            spec: self.spec.clone(),
            feature: self.feature.clone(),
            other: self.other.clone(),
            llvm_name: self.llvm_name.clone().filter(|_| self.llvm_name != self.feature),
            message: if has_name { None } else { Some(self.message.clone()) },
        };
        identity.normalized()
    }
}
