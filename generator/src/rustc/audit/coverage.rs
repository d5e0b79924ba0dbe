//! Determines what one run of `audit` was able to check. An entry in the file of accepted findings
//! may be called obsolete only if the run checked its subject and did not report it.

use super::identity::Identity;
use super::{Finding, Kind, Llvm, Llvms, Rustc};

/// The inputs and the findings of one run of `audit`.
pub struct Coverage<'a> {
    pub rustc: &'a Rustc<'a>,
    pub llvms: &'a Llvms,
    pub findings: &'a [Finding],
}

impl Coverage<'_> {
    /// Whether this audit checked the subject of the finding `known` against at least one LLVM. If
    /// it did, and did not report the finding, the problem no longer exists.
    pub fn includes(&self, known: &Identity) -> bool {
        self.llvms.audited.iter().any(|llvm| self.includes_against(known, llvm))
    }

    /// Whether this audit checked the subject of the finding `known` against an LLVM whose major
    /// version is `major`.
    pub fn includes_major(&self, known: &Identity, major: u16) -> bool {
        let mut of_major = self.llvms.audited.iter().filter(|llvm| llvm.tag.major == major);
        of_major.any(|llvm| self.includes_against(known, llvm))
    }

    fn includes_against(&self, known: &Identity, llvm: &Llvm) -> bool {
        let spec = self.rustc.specs.iter().find(|spec| known.spec.as_ref() == Some(&spec.name));
        if known.kind == Kind::DefaultChanged || (known.spec.is_some() && spec.is_none()) {
            return false;
        }
        if known.kind == Kind::NotUnderstood {
            return true;
        }
        let mut tables = self.rustc.tables.readable.iter();
        let table = tables.find(|table| known.table.as_ref() == Some(&table.name));
        let target = table.map(|table| table.target).or_else(|| Some(spec?.arch()?.1));
        let lacks_target = target.is_some_and(|target| llvm.lacked.contains(&target.name));
        let needs_implications = matches!(known.kind, Kind::Implied | Kind::Contradicted);
        if lacks_target || (needs_implications && !llvm.knows_implications()) {
            return false;
        }
        !self.findings.iter().any(|finding| hides(finding, known))
    }
}

/// Whether `finding` reports that a table, target specification or feature of rustc could not be
/// read, and the accepted finding `known` is about that same part. The audit then cannot tell
/// whether `known` still applies.
fn hides(finding: &Finding, known: &Identity) -> bool {
    let is_within =
        |unread: &Option<String>, accepted: &Option<String>| unread.is_none() || unread == accepted;
    finding.kind == Kind::NotUnderstood
        && !finding.identity().is_lack_of_target()
        && is_within(&finding.table, &known.table)
        && is_within(&finding.spec, &known.spec)
        && (is_within(&finding.feature, &known.feature) || finding.feature == known.other)
}
