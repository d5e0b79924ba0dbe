//! The measurement of one LLVM: few distinct answers, each with its names.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::call::{Call, PREFIX};
use crate::llvm::source::Tag;
use crate::measure::{ByArch, Gates};
use crate::runtime::CudaVersion;

pub struct Measurement {
    /// The version of the libLLVM.
    pub llvm: Tag,
    pub ptxas: CudaVersion,
    /// The archs and versions that both tools have.
    pub tried: ByArch,
    pub groups: Vec<Group>,
}

pub struct Group {
    pub answer: Answer,
    /// Sorted by name.
    pub members: Vec<Member>,
}

#[derive(Clone, PartialEq)]
pub enum Answer {
    Gated(Gates),
    /// Why the archs are unknown.
    NotProbed(String),
}

#[derive(Clone)]
pub struct Member {
    /// The name without `llvm.nvvm.`.
    pub name: String,
    pub kind: NameKind,
    /// The call that was measured. It is kept if the name does not tell it, or if it shows that
    /// the tools disagree.
    pub call: Option<Call>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum NameKind {
    /// LLVM lists the name as an intrinsic.
    Listed,
    /// The name is a listed one and the type of a value, such as `fabs.f16`.
    Overload,
    /// LLVM does not list the name, and upgrades it as it reads it.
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

    /// Whether LLVM emits PTX that ptxas refuses, on some arch.
    pub fn is_disputed(&self) -> bool {
        self.gates().is_some_and(|gates| gates.selects != gates.works)
    }
}

impl Member {
    pub fn full_name(&self) -> String {
        format!("{PREFIX}{}", self.name)
    }

    /// The name that the suffix of the call follows.
    pub fn intrinsic(&self) -> &str {
        match (self.kind, self.name.rsplit_once('.')) {
            (NameKind::Overload, Some((intrinsic, _))) => intrinsic,
            _ => &self.name,
        }
    }
}

/// The first part of a name without `llvm.nvvm.`, such as `mma`.
pub fn family(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

impl Measurement {
    /// Adds members, which are sorted by name, each to the group of its answer.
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

    /// The answer of each name that LLVM lists.
    pub fn listed(&self) -> Vec<&Answer> {
        let listed = self.members().filter(|(member, _)| member.kind == NameKind::Listed);
        listed.map(|(_, answer)| answer).collect_vec()
    }

    /// Whether `other` was measured with the same tools, on the same archs and versions.
    pub fn has_tools_of(&self, other: &Measurement) -> bool {
        (self.llvm, self.ptxas, &self.tried) == (other.llvm, other.ptxas, &other.tried)
    }
}
