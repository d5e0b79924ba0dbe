//! Determines what one run of `audit` was able to check. An entry in the file of accepted findings
//! may be called obsolete only if the run checked its subject and did not report it.

use std::collections::HashMap;

use itertools::Itertools;

use super::identity::Identity;
use super::specs::Spec;
use super::{Finding, Kind, Llvm, Llvms, Rustc};

/// The inputs and the findings of one run of `audit`, indexed so that each entry of the accept file
/// can be looked up without a search.
pub struct Coverage<'a> {
    rustc: &'a Rustc<'a>,
    llvms: &'a Llvms,
    pub findings: &'a [Finding],
    by_identity: HashMap<Identity, Vec<&'a Finding>>,
    specs: HashMap<&'a str, &'a Spec>,
    /// The findings that say that something could not be read, by the name of the target
    /// specification that they are about, if any.
    unread: HashMap<Option<&'a str>, Vec<&'a Finding>>,
}

impl<'a> Coverage<'a> {
    pub fn new(rustc: &'a Rustc<'a>, llvms: &'a Llvms, findings: &'a [Finding]) -> Coverage<'a> {
        let unread = findings.iter().filter(|finding| finding.kind == Kind::NotUnderstood);
        Coverage {
            rustc,
            llvms,
            findings,
            by_identity: findings.iter().into_group_map_by(|finding| finding.identity()),
            specs: rustc.specs.iter().map(|spec| (spec.name.as_str(), spec)).collect(),
            unread: unread.into_group_map_by(|finding| finding.spec.as_deref()),
        }
    }

    /// The findings of this audit that `identity` describes, whichever LLVM version they were
    /// reported for.
    pub fn found(&self, identity: &Identity) -> &[&'a Finding] {
        self.by_identity.get(identity).map_or(&[], Vec::as_slice)
    }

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
        let spec = known.spec.as_deref().and_then(|name| self.specs.get(name));
        if known.kind == Kind::DefaultChanged || (known.spec.is_some() && spec.is_none()) {
            return false;
        }
        if known.kind == Kind::NotUnderstood {
            return true;
        }
        if known.kind == Kind::DataLayout {
            return spec.is_some_and(|spec| matches!(llvm.layouts.of(spec), Some(Ok(_))));
        }
        if known.kind == Kind::Intrinsic {
            let name = known.llvm_name.as_deref().unwrap_or_default();
            return self.rustc.stdarch.has_settled(name, llvm, self.llvms);
        }
        let mut tables = self.rustc.tables.readable.iter();
        let table = tables.find(|table| known.table.as_ref() == Some(&table.name));
        let target = table.map(|table| table.target).or_else(|| Some(spec?.arch()?.1));
        let lacks_target = target.is_some_and(|target| llvm.lacked.contains(&target.name));
        let needs_implications =
            matches!(known.kind, Kind::Implied | Kind::Contradicted | Kind::DeadName);
        if lacks_target || (needs_implications && !llvm.knows_implications()) {
            return false;
        }
        let owners = [None, known.spec.as_deref()];
        let mut unread = owners.iter().filter_map(|owner| self.unread.get(owner)).flatten();
        !unread.any(|finding| hides(finding, known))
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
