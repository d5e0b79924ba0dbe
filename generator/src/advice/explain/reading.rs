//! What the general rule has read in one error, and the questions that it asks about that.

use itertools::Itertools;

use super::mentions::{Mention, Role, Thing};
use super::wording::Wording;
use crate::runtime::{Arch, CudaVersion, DriverVersion};

/// The archs and versions that an error names, and what it says about them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Reading {
    pub mentions: Vec<Mention>,
    pub wording: Wording,
}

impl Reading {
    /// The things that the error names in one of the roles `roles`.
    pub fn things(&self, roles: &[Role]) -> impl Iterator<Item = Thing> {
        let mentions = self.mentions.iter().filter(|mention| roles.contains(&mention.role));
        mentions.map(|mention| mention.thing)
    }

    /// The archs that the error names by number in one of the roles `roles`.
    pub fn archs(&self, roles: &[Role]) -> Vec<Arch> {
        let archs = self.things(roles).filter_map(|thing| match thing {
            Thing::Arch(arch) => Some(arch),
            _ => None,
        });
        archs.unique().collect()
    }

    /// The toolkits that the error names in one of the roles `roles`, oldest first. A floor of "CUDA
    /// 12" means 12.0. In another role, a bare major version could be any release, and is left out.
    pub fn toolkits(&self, roles: &[Role]) -> Vec<CudaVersion> {
        let toolkits = self.things(roles).filter_map(|thing| match thing {
            Thing::Toolkit(cuda) => Some(cuda),
            Thing::MajorToolkit(major) if roles == [Role::Floor] => {
                Some(CudaVersion::new(major, 0))
            }
            _ => None,
        });
        toolkits.sorted().dedup().collect()
    }

    /// The oldest driver that the error names in one of the roles `roles`.
    pub fn driver(&self, roles: &[Role]) -> Option<DriverVersion> {
        let drivers = self.things(roles).filter_map(|thing| match thing {
            Thing::Driver(driver) => Some(driver),
            _ => None,
        });
        drivers.min()
    }

    /// Whether the error reports a failure and names a single minimum. That minimum is then what was
    /// not met, even if the error does not say what it found.
    pub fn is_only_demand(&self) -> bool {
        self.wording.is_failure && matches!(self.mentions[..], [Mention { role: Role::Floor, .. }])
    }

    /// The archs that the code is for. If the error also names one of them as the failing one, as in
    /// "no code for arch 600, compiled for 500, 600, 700", it is that one alone, since the driver
    /// chose it.
    pub fn archs_of_code(&self) -> Vec<Arch> {
        let built = self.archs(&[Role::Built, Role::Supported]);
        let mut failing = self.archs(&[Role::Named]);
        failing.retain(|arch| built.contains(arch));
        if failing.len() == 1 { failing } else { built }
    }

    /// The GPU or arch that the error complains about, if it names exactly one. An arch that the code
    /// was built for is not it: in "no code for arch 520, compiled for 520", the GPU is newer.
    pub fn subject(&self) -> Option<Arch> {
        let built = self.archs(&[Role::Built, Role::Supported]);
        let mut named = self.archs(&[Role::Named]);
        named.retain(|arch| !built.contains(arch));
        let products = self.things(&[Role::Named, Role::Present, Role::Missing]).filter_map(
            |thing| match thing {
                Thing::Product(gpu) => Some(gpu),
                _ => None,
            },
        );
        let candidates =
            [self.archs(&[Role::Present]), self.archs(&[Role::Missing]), named, products.collect()];
        let likeliest = candidates.into_iter().find(|archs| !archs.is_empty())?;
        likeliest.iter().map(|arch| arch.plain()).all_equal().then_some(likeliest[0])
    }

    /// Whether the error names no other GPU's arch than that of `arch`.
    pub fn names_only(&self, arch: Arch) -> bool {
        self.mentions.iter().all(|mention| match mention.thing {
            Thing::Arch(other) => other.plain() == arch.plain(),
            _ => true,
        })
    }
}
