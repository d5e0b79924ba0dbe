//! Checks that an LLVM has each intrinsic that stdarch declares, with the declared types.
//!
//! LLVM's `.td` files give the current names and types. LLVM's C++ also upgrades outdated ones as it
//! reads them, so a difference alone is no fault. It is one if an llc refuses the declaration, or if
//! a newer LLVM has the intrinsic as declared, because LLVM never upgrades from the future.

mod conversions;
mod llc;
mod support;

use itertools::Itertools;
use serde::Serialize;

use self::llc::Reply;
pub use self::llc::{PRINT_MODULE, Verifier};
pub use self::support::{Fit, Support, Verdict};
use super::stdarch::{Declaration, SOURCES, Stdarch};
use super::{Finding, Kind, Llvm, Llvms, NotChecked, quoted};
use crate::support::diagnostic::list;

/// How much of stdarch an audit checked. Its fields are the keys of `stdarch` in `audit --json`.
#[derive(Serialize)]
pub struct StdarchSummary {
    /// The number of different intrinsic names that stdarch declares.
    pub names: usize,
    /// The number of those that were checked with their types against every LLVM.
    pub types_checked: usize,
}

/// One declaration of stdarch, with what one LLVM makes of it.
pub struct Checked<'c> {
    pub declared: &'c Declaration,
    pub support: &'c Support,
    /// This is `Refused`, and not `Doubtful`, if a newer LLVM has the intrinsic as declared.
    pub verdict: Verdict,
}

impl Stdarch {
    /// Pairs each declaration with what `llvm` makes of it. `all` supplies the newer LLVMs.
    pub fn against<'c>(
        &'c self,
        llvm: &'c Llvm,
        all: &'c Llvms,
    ) -> impl Iterator<Item = Checked<'c>> {
        (0..self.declarations.len()).map(move |index| self.checked(index, llvm, all))
    }

    fn checked<'c>(&'c self, index: usize, llvm: &'c Llvm, all: &Llvms) -> Checked<'c> {
        let declared = &self.declarations[index];
        let support = &llvm.intrinsics[index];
        let mut newer = all.audited.iter().filter(|other| other.tag > llvm.tag);
        let has_it =
            |newer: &Llvm| newer.intrinsics[index].verdict(declared) == Verdict::AsDeclared;
        let verdict = match support.verdict(declared) {
            Verdict::Doubtful if newer.any(has_it) => Verdict::Refused,
            verdict => verdict,
        };
        Checked { declared, support, verdict }
    }

    /// Returns a finding for each name that stdarch declares and `llvm` cannot compile a call of.
    pub fn findings(&self, llvm: &Llvm, all: &Llvms) -> Vec<Finding> {
        let refused = self.against(llvm, all).filter(|checked| checked.verdict == Verdict::Refused);
        let one_for_each_name = refused.unique_by(|checked| &checked.declared.name);
        one_for_each_name.map(|checked| checked.finding().against(llvm.tag)).collect()
    }

    /// Whether it was settled if `llvm` can compile calls of the intrinsic `name`. This also holds for
    /// a name that stdarch no longer declares.
    pub fn has_settled(&self, name: &str, llvm: &Llvm, all: &Llvms) -> bool {
        let first = self.declarations.partition_point(|declared| declared.name.as_str() < name);
        let count = self.declarations[first..].partition_point(|declared| declared.name == name);
        let is_settled = |index| self.checked(index, llvm, all).is_settled();
        !self.declarations.is_empty() && (first..first + count).all(is_settled)
    }

    /// Returns `None` if the checkout has no stdarch.
    pub fn summary(&self, llvms: &Llvms) -> Option<StdarchSummary> {
        if self.declarations.is_empty() {
            return None;
        }
        let names = self.declarations.iter().map(|declared| &declared.name).dedup().count();
        let all = llvms.audited.iter().flat_map(|llvm| self.against(llvm, llvms));
        let open = all.filter(|checked| !checked.is_settled());
        let open_names = open.unique_by(|checked| &checked.declared.name).count();
        Some(StdarchSummary { names, types_checked: names - open_names })
    }

    /// Returns a sentence for each part of stdarch that cannot be compared with any LLVM.
    pub fn unreadable(&self) -> Vec<String> {
        let mut sentences = Vec::new();
        if self.declarations.is_empty() {
            sentences
                .push(format!("stdarch's intrinsics, as the checkout has none in `{SOURCES}`."));
        }
        if !self.unread.is_empty() {
            let lines = self.unread.iter().map(|line| format!("{}:{}", line.file, line.line));
            sentences.push(format!(
                "Declarations in stdarch whose names could not be read ({}): {}.",
                self.unread.len(),
                quoted(lines)
            ));
        }
        let unmapped = self.declarations.iter().filter_map(|declared| {
            Some(format!("`{}` (`{}`)", declared.name, declared.signature.as_ref().err()?))
        });
        let unmapped = unmapped.collect_vec();
        if !unmapped.is_empty() {
            sentences.push(format!(
                "The types of intrinsics with a Rust type that could not be mapped to LLVM's ({}): {}.",
                unmapped.len(),
                list(&unmapped)
            ));
        }
        sentences
    }

    /// Returns the declarations of which it is not known whether rustc can compile them with `llvm`,
    /// grouped by the reason.
    pub fn left_open(&self, llvm: &Llvm, all: &Llvms) -> Vec<NotChecked> {
        let doubts =
            self.against(llvm, all).filter_map(|it| Some((it.doubt()?, &it.declared.name)));
        let groups = doubts.dedup().into_group_map().into_iter().sorted();
        let not_checked = |(doubt, names): (&str, Vec<&String>)| NotChecked::Names {
            what: format!("Intrinsics that {} {doubt}", llvm.tag),
            names: names.into_iter().cloned().collect(),
        };
        groups.map(not_checked).collect()
    }
}

impl Checked<'_> {
    fn is_settled(&self) -> bool {
        !matches!(self.verdict, Verdict::Doubtful | Verdict::NameOnly)
    }

    /// Says why it is not known whether rustc can compile the declaration, to follow the name of the
    /// LLVM. A Rust type that could not be mapped is left to `Stdarch::unreadable`.
    fn doubt(&self) -> Option<&'static str> {
        match (self.verdict, &self.support.in_source) {
            (Verdict::Doubtful, _) => {
                Some("lacks or has with other types, and that only `--llc` can settle")
            }
            (Verdict::NameOnly, _) if self.declared.signature.is_ok() => {
                Some("defines with an unknown type, and that only `--llc` can settle")
            }
            (Verdict::Upgraded, Some(Fit::OtherTypes(_))) => Some(
                "upgrades to other types, which a rustc that checks signatures itself, as 1.99 does, \
                 refuses",
            ),
            _ => None,
        }
    }

    fn finding(&self) -> Finding {
        let Declaration { name, line, signature } = self.declared;
        let file = line.file.strip_prefix(SOURCES).unwrap_or(&line.file).trim_start_matches('/');
        let declared = signature.as_ref().map(ToString::to_string).unwrap_or_default();
        let objection = match (&self.support.in_llc, &self.support.in_source) {
            (Some(Reply::Lacks), _) | (None, Some(Fit::Lacks)) => None,
            (_, Some(Fit::OtherTypes(theirs))) => Some(format!("LLVM has `{theirs}`")),
            (Some(Reply::Refuses(message)), _) => Some(format!("llc says `{message}`")),
            _ => None,
        };
        let message = match &objection {
            Some(objection) => {
                format!("stdarch declares `{name}` as `{declared}`, but {objection}")
            }
            None => format!("LLVM has no `{name}`"),
        };
        let problem = if objection.is_some() { "has other types for" } else { "lacks" };
        Finding {
            in_llvm: self.support.line.clone(),
            group: Some(format!("LLVM {problem} intrinsics of `{file}`")),
            ..Finding::new(Kind::Intrinsic, message, line.clone()).passing(name)
        }
    }
}
