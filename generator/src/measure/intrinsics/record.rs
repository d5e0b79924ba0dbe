//! The measurement of all NVVM intrinsics of one LLVM release. Thousands of intrinsics share a few
//! dozen distinct answers, so they are grouped by answer.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::call::{Call, PREFIX};
use crate::llvm::source::Tag;
use crate::measure::{ByArch, Gates};
use crate::runtime::CudaVersion;

/// Where each NVVM intrinsic of one LLVM release works, and which tools were used to find out.
pub struct Measurement {
    /// The version of the libLLVM that was measured.
    pub llvm: Tag,
    pub ptxas: CudaVersion,
    /// The archs and PTX versions that were tried, which are those that both LLVM and ptxas have.
    pub tried: ByArch,
    pub groups: Vec<Group>,
}

/// Intrinsics that work on exactly the same archs and PTX versions.
pub struct Group {
    pub answer: Answer,
    /// The intrinsics of this group, sorted by name.
    pub members: Vec<Member>,
}

/// The result of measuring one intrinsic.
#[derive(Clone, PartialEq)]
pub enum Answer {
    /// The intrinsic works on these archs and PTX versions, of which there may be none.
    Gated(Gates),
    /// The intrinsic could not be measured, for the reason that the string gives.
    NotProbed(String),
}

/// One measured intrinsic, or one overload of it, in a group of those with the same answer.
#[derive(Clone)]
pub struct Member {
    /// The name without `llvm.nvvm.`.
    pub name: String,
    pub kind: NameKind,
    /// The call of this intrinsic that we compiled to find out on which archs it works. It is stored
    /// only if it has constants or overloaded types, or if it is needed to reproduce a case in which
    /// ptxas rejects LLVM's output.
    pub call: Option<Call>,
}

/// How a measured name relates to the list of intrinsics that LLVM defines.
#[derive(Clone, Copy, PartialEq)]
pub enum NameKind {
    /// The name is in LLVM's list of intrinsics.
    Listed,
    /// The name is that of an overloaded intrinsic followed by a non-pointer type, such as
    /// `fabs.f16`.
    Overload,
    /// The name is an old one that LLVM no longer defines, but auto-upgrades when it reads IR, such
    /// as `barrier0`.
    Upgraded,
}

impl Answer {
    pub fn gates(&self) -> Option<&Gates> {
        match self {
            Answer::Gated(gates) => Some(gates),
            Answer::NotProbed(_) => None,
        }
    }

    pub fn works_anywhere(&self) -> bool {
        self.gates().is_some_and(|gates| !gates.works.is_empty())
    }

    pub fn is_selected_anywhere(&self) -> bool {
        self.gates().is_some_and(|gates| !gates.selects.is_empty())
    }

    /// Whether there is an arch and PTX version for which LLVM emits PTX that ptxas rejects.
    pub fn is_disputed(&self) -> bool {
        self.gates().is_some_and(|gates| gates.selects != gates.works)
    }
}

impl Member {
    pub fn full_name(&self) -> String {
        format!("{PREFIX}{}", self.name)
    }

    /// The intrinsic's name without `llvm.nvvm.` and without an overload's type: `fabs` for the
    /// member `fabs.f16`.
    pub fn intrinsic(&self) -> &str {
        match (self.kind, self.name.rsplit_once('.')) {
            (NameKind::Overload, Some((intrinsic, _))) => intrinsic,
            _ => &self.name,
        }
    }
}

/// The part of `name` before its first dot, such as `mma` for `mma.m8n8k4.row.col.f64`. `name` must
/// not start with `llvm.nvvm.`.
pub fn family(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

impl Measurement {
    /// Adds each of `members` to the group that has its answer, or to a new group. `members` must
    /// be sorted by name.
    pub fn with(mut self, members: impl Iterator<Item = (Member, Answer)>) -> Measurement {
        for (mut member, answer) in members {
            member.call.take_if(|call| !call.has_choices() && !answer.is_disputed());
            match self.groups.iter_mut().find(|group| group.answer == answer) {
                Some(group) => group.members.push(member),
                None => self.groups.push(Group { answer, members: vec![member] }),
            }
        }
        self
    }

    pub fn members(&self) -> impl Iterator<Item = (&Member, &Answer)> {
        let groups = self.groups.iter();
        groups.flat_map(|group| group.members.iter().map(|member| (member, &group.answer)))
    }

    pub fn by_name(&self) -> BTreeMap<&str, (&Member, &Answer)> {
        self.members().map(|row| (row.0.name.as_str(), row)).collect()
    }

    /// The answer of each intrinsic that LLVM defines. Overloads and auto-upgraded names are left
    /// out.
    pub fn listed(&self) -> Vec<&Answer> {
        let listed = self.members().filter(|(member, _)| member.kind == NameKind::Listed);
        listed.map(|(_, answer)| answer).collect_vec()
    }

    /// Whether `other` was measured with the same tools, on the same archs and versions.
    pub fn has_tools_of(&self, other: &Measurement) -> bool {
        (self.llvm, self.ptxas, &self.tried) == (other.llvm, other.ptxas, &other.tried)
    }
}
