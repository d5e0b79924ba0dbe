//! The part of the general rule for errors that complain of a toolkit or a driver, and not of an
//! arch, such as "requires CUDA 12.3 or newer, found 11.8".

use itertools::Itertools;

use super::mentions::{Role, Thing};
use super::reading::Reading;
use super::{Explainer, Explanation};
use crate::advice::answer::CUDA_COMPAT;
use crate::runtime::Driver;

/// The roles in which an error names a toolkit or a driver that is in use.
const IN_USE: &[Role] = &[Role::Named, Role::Present];

impl Explainer<'_> {
    /// Explains a passage by its drivers and toolkits, if they conflict.
    pub(super) fn version_conflict(&self, reading: &Reading) -> Option<Explanation> {
        self.driver_below_floor(reading)
            .or_else(|| self.toolkit_below_floor(reading))
            .or_else(|| self.toolkit_not_listed(reading))
            .or_else(|| self.toolkits_differ(reading))
    }

    fn driver_below_floor(&self, reading: &Reading) -> Option<Explanation> {
        let floor = reading.driver(&[Role::Floor])?;
        let present = reading.driver(IN_USE).or(self.machine.driver.and_then(Driver::number));
        let mut cause = format!("the program needs the driver {floor} or newer");
        match present {
            Some(driver) if driver.is_at_least(floor) => return None,
            Some(driver) => cause += &format!(", and the driver is {driver}"),
            None if reading.is_only_demand() => {}
            None => return None,
        }
        let mut request = self.about_machine();
        request.machine.driver = Some(present.unwrap_or(floor).into());
        let older = match present.and_then(|driver| self.table.branch(driver.into())) {
            Some(branch) => format!("install a release for CUDA {} or older", branch.cuda),
            None => "install an older release of the program".to_owned(),
        };
        let update = format!("update the driver to {floor} or newer; {CUDA_COMPAT}");
        Some(Explanation::new(cause, &request).fix(update).fix(older))
    }

    fn toolkit_below_floor(&self, reading: &Reading) -> Option<Explanation> {
        let floor = *reading.toolkits(&[Role::Floor]).first()?;
        let others = reading.toolkits(&[Role::Named, Role::Present, Role::Built, Role::Supported]);
        let in_passage = others.into_iter().at_most_one().ok()?;
        if reading.wording.is_about_the_driver {
            let of_driver = in_passage.or(self.users_branch().map(|branch| branch.cuda))?;
            return (of_driver < floor)
                .then(|| self.runtime_newer_than_driver(Some(floor), Some(of_driver)));
        }
        let present = in_passage.or(self.machine.cuda);
        let mut cause = format!("this part of the program needs CUDA {floor} or newer");
        match present {
            Some(cuda) if cuda >= floor => return None,
            Some(cuda) => cause += &format!(", and the toolkit is CUDA {cuda}"),
            None if reading.is_only_demand() => {}
            None => return None,
        }
        let mut request = self.about_machine();
        request.machine.cuda = Some(floor);
        let newer = format!(
            "use CUDA {floor} or newer{}; an older toolkit may come first in PATH or CUDA_HOME",
            self.driver_for(floor)
        );
        let older = "turn that part off, or use an older release of the program";
        Some(Explanation::new(cause, &request).fix(newer).fix(older))
    }

    /// Explains that a program refuses the toolkit, or the driver's CUDA version, because it is not
    /// among those that the program knows.
    fn toolkit_not_listed(&self, reading: &Reading) -> Option<Explanation> {
        let cuda = reading.toolkits(IN_USE).into_iter().exactly_one().ok()?;
        let supported = reading.things(&[Role::Supported]).collect_vec();
        let is_older = |thing: &Thing| match *thing {
            Thing::Toolkit(other) => other < cuda,
            Thing::MajorToolkit(major) => major < cuda.major,
            _ => false,
        };
        let is_too_new = !supported.is_empty() && supported.iter().all(is_older);
        if !reading.wording.is_failure || !(is_too_new || reading.wording.refuses_toolkit) {
            return None;
        }
        let mut request = self.about_machine();
        let (what, name) = if reading.wording.is_about_the_driver {
            request.machine.driver = Some(cuda.into());
            ("driver", format!("a driver for CUDA {cuda}"))
        } else {
            request.machine.cuda = Some(cuda);
            ("toolkit", format!("CUDA {cuda}"))
        };
        let release = if is_too_new { "a newer release" } else { "a release" };
        let cause = format!("this release of the program does not support {name}");
        Some(
            Explanation::new(cause, &request)
                .fix(format!("use {release} of the program that lists CUDA {cuda}"))
                .fix(format!("use a {what} that this release lists")),
        )
    }

    /// Explains that a program was built with one toolkit and finds another, or that two of its parts
    /// are of different toolkits.
    fn toolkits_differ(&self, reading: &Reading) -> Option<Explanation> {
        let wording = &reading.wording;
        let of_machine = self.machine.cuda.filter(|_| wording.says_mismatch);
        let found = reading.toolkits(&[Role::Present]).into_iter().at_most_one().ok()?;
        if let [built] = reading.toolkits(&[Role::Built])[..]
            && let Some(found) = found.or(of_machine).filter(|found| *found != built)
            && wording.is_failure
        {
            if !wording.is_about_the_driver {
                // A later release of the same major version runs the program, unless that objects.
                let is_compatible = found.major == built.major && found > built;
                return (wording.says_mismatch || !is_compatible)
                    .then(|| self.other_toolkit_than_library(found, built));
            }
            return (found < built)
                .then(|| self.runtime_newer_than_driver(Some(built), Some(found)));
        }
        let [older, newer] = reading.toolkits(&[Role::Named, Role::Present, Role::Built])[..]
        else {
            return None;
        };
        if !wording.says_mismatch || wording.is_about_the_driver {
            return None;
        }
        let cause = format!(
            "two parts that must be of one toolkit are of CUDA {older} and of CUDA {newer}"
        );
        let mut all = Explanation::new(cause, &self.about_machine());
        for (kept, replaced) in [(newer, older), (older, newer)] {
            let fix = format!(
                "replace the part that is of CUDA {replaced} with one of CUDA {kept}{}",
                self.driver_for(kept)
            );
            all = all.fix_that(self.has_users_gpus(kept), fix);
        }
        Some(all)
    }
}
