//! What makes a finding the same one in another run. It has no line, so it outlives edits.

use std::fmt;

use serde::Serialize;

use super::llvm::LACKS_TARGET;
use super::{Finding, Kind};
use crate::support::diagnostic::list;

/// The parts of a finding that name it. They are keys of an accept file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Identity {
    pub kind: Kind,
    pub table: Option<String>,
    pub spec: Option<String>,
    pub feature: Option<String>,
    pub other: Option<String>,
    pub llvm_name: Option<String>,
    /// The finding's message, where no name tells two findings apart.
    pub message: Option<String>,
}

impl Identity {
    pub fn is_lack_of_target(&self) -> bool {
        self.message.as_ref().is_some_and(|message| message.starts_with(LACKS_TARGET))
    }

    /// A back end that an LLVM lacks is one finding, whichever table or spec an entry names.
    pub fn normalized(self) -> Identity {
        if self.is_lack_of_target() { Identity { table: None, spec: None, ..self } } else { self }
    }
}

/// The names alone, on one line: `X86_FEATURES, sse2, sse`.
impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Identity { table, spec, feature, other, llvm_name, message, .. } = self;
        let parts = [table, spec, feature, other, llvm_name, message].into_iter().flatten();
        f.write_str(&list(parts.map(|part| part.escape_debug())))
    }
}

impl Finding {
    pub fn identity(&self) -> Identity {
        let has_name = self.feature.is_some() || self.llvm_name.is_some();
        let identity = Identity {
            kind: self.kind,
            table: self.table.clone(),
            spec: self.spec.clone(),
            feature: self.feature.clone(),
            other: self.other.clone(),
            llvm_name: self.llvm_name.clone().filter(|_| self.llvm_name != self.feature),
            message: (!has_name).then(|| self.message.clone()),
        };
        identity.normalized()
    }
}
