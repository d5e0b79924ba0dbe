//! Determines what one LLVM makes of each of stdarch's declarations, from its source and from its
//! llc.

use std::collections::{HashSet, VecDeque};

use itertools::Itertools;

use super::conversions::{converts, variants};
use super::llc::{Call, Reply, Verifier};
use crate::llvm::signatures::{Definitions, Signature};
use crate::llvm::source::Checkout;
use crate::rustc::audit::Line;
use crate::rustc::audit::stdarch::Declaration;
use crate::support::diagnostic::Result;

/// What is known about one declaration of stdarch in one LLVM.
#[derive(Default)]
pub struct Support {
    /// `None` if the source of this LLVM was not given.
    pub in_source: Option<Fit>,
    /// Where LLVM's source defines the intrinsic.
    pub line: Option<Line>,
    /// `None` if the llc of this LLVM was not given.
    pub in_llc: Option<Reply>,
}

/// How a declaration compares with the definition in LLVM's `.td` files.
#[derive(PartialEq)]
pub enum Fit {
    /// The types agree. This is the signature that rustc calls, after its conversions.
    Matches(Signature),
    /// The name exists, but one side has a type that this program does not know.
    NameOnly,
    /// The name exists with these types, which are not the declared ones.
    OtherTypes(String),
    Lacks,
}

/// The conclusion about one declaration of stdarch in one LLVM.
#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    AsDeclared,
    /// The declaration is outdated, but the llc upgrades it.
    Upgraded,
    /// The llc does not know the name, or refuses the types.
    Refused,
    /// The `.td` files do not have it as declared, and there is no llc to tell if LLVM upgrades it.
    Doubtful,
    /// The name exists, but the types could not be compared.
    NameOnly,
}

impl Support {
    /// Returns the support for each of `declarations` in an LLVM of which the source, the llc or both
    /// are given.
    pub fn of_each(
        declarations: &[Declaration],
        checkout: Option<&Checkout>,
        llc: Option<&Verifier<'_>>,
    ) -> Result<Vec<Support>> {
        let mut all: Vec<Support> = declarations.iter().map(|_| Support::default()).collect();
        if let Some(checkout) = checkout {
            let definitions = Definitions::read(checkout)?;
            for (support, declared) in all.iter_mut().zip(declarations) {
                let definition = definitions.find(&declared.name);
                support.line = definition.map(|found| Line::of(&found.place, &checkout.root));
                support.in_source = Some(fit(declared, &definitions));
            }
        }
        if let Some(llc) = llc {
            ask_llc(llc, declarations, &mut all)?;
        }
        Ok(all)
    }

    pub fn verdict(&self, declared: &Declaration) -> Verdict {
        match (&self.in_llc, &self.in_source) {
            (Some(Reply::Lacks), _) => Verdict::Refused,
            (Some(_), _) if declared.signature.is_err() => Verdict::NameOnly,
            (Some(Reply::Refuses(_)), _) => Verdict::Refused,
            // llc also replaces a valid declaration if it only has to add the types to the name.
            (Some(Reply::Accepts), _) | (_, Some(Fit::Matches(_))) => Verdict::AsDeclared,
            (Some(Reply::Upgrades), _) => Verdict::Upgraded,
            (None, Some(Fit::NameOnly)) => Verdict::NameOnly,
            (None, _) => Verdict::Doubtful,
        }
    }
}

fn fit(declared: &Declaration, definitions: &Definitions) -> Fit {
    let Some(definition) = definitions.find(&declared.name) else { return Fit::Lacks };
    let (Ok(in_rust), Some(in_llvm)) = (&declared.signature, &definition.signature) else {
        return Fit::NameOnly;
    };
    match in_llvm.fixed() {
        Some(fixed) if converts(in_rust, &fixed) => Fit::Matches(fixed),
        None if in_llvm.allows(in_rust) => Fit::Matches(in_rust.clone()),
        _ => Fit::OtherTypes(in_llvm.to_string()),
    }
}

/// Sets `in_llc` in each of `all`, which belong to `declarations`.
///
/// A module can declare a name only once. So this works in rounds, each of which tries one signature
/// for every name that still has one to try.
fn ask_llc(llc: &Verifier<'_>, declarations: &[Declaration], all: &mut [Support]) -> Result<()> {
    let to_try = |(declared, support): (&Declaration, &Support)| -> VecDeque<Signature> {
        match (&declared.signature, &support.in_source) {
            (_, Some(Fit::Matches(signature))) => [signature.clone()].into(),
            (Ok(signature), _) => variants(signature).into(),
            // Any signature shows whether llc knows the name.
            (Err(_), _) => [Signature { results: Vec::new(), parameters: Vec::new() }].into(),
        }
    };
    let mut untried = declarations.iter().zip(&*all).map(to_try).collect_vec();
    loop {
        let mut names = HashSet::new();
        let mut round: Vec<(usize, Signature)> = Vec::new();
        for (index, signatures) in untried.iter_mut().enumerate() {
            if !signatures.is_empty() && names.insert(&declarations[index].name) {
                round.extend(signatures.pop_front().map(|signature| (index, signature)));
            }
        }
        if round.is_empty() {
            return Ok(());
        }
        let calls = round
            .iter()
            .map(|(index, signature)| Call { name: &declarations[*index].name, signature });
        for ((index, _), reply) in round.iter().zip(llc.ask(&calls.collect_vec())?) {
            // The first reply stands, unless llc takes a later signature just as it is.
            if all[*index].in_llc.is_none() || reply == Reply::Accepts {
                if !matches!(reply, Reply::Refuses(_)) {
                    untried[*index].clear();
                }
                all[*index].in_llc = Some(reply);
            }
        }
    }
}
