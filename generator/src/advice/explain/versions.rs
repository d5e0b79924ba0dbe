//! The part of the general rule for errors that complain of a toolkit or a driver, and not of an
//! arch, such as "requires CUDA 12.3 or newer, found 11.8".

use itertools::Itertools;

use super::mentions::{Role, Thing};
use super::passages::Reading;
use super::{Explainer, Explanation};
use crate::advice::answer::CUDA_COMPAT;
use crate::runtime::{CudaVersion, Driver, DriverVersion};

impl Reading {
    /// The things that the passage demands as a minimum, or else those that it names otherwise.
    fn things(&self, are_floors: bool) -> impl Iterator<Item = Thing> {
        let mentions = self.mentions.iter();
        let chosen = mentions.filter(move |mention| (mention.role == Role::Floor) == are_floors);
        chosen.map(|mention| mention.thing)
    }

    /// The toolkits among `things(are_floors)`. A floor of "CUDA 12" means 12.0. In another role, a
    /// bare major version could be any release, so it is left out.
    fn toolkits(&self, are_floors: bool) -> Vec<CudaVersion> {
        let toolkits = self.things(are_floors).filter_map(|thing| match thing {
            Thing::Toolkit(cuda) => Some(cuda),
            Thing::MajorToolkit(major) if are_floors => Some(CudaVersion::new(major, 0)),
            _ => None,
        });
        toolkits.sorted().dedup().collect()
    }

    fn drivers(&self, are_floors: bool) -> Vec<DriverVersion> {
        let drivers = self.things(are_floors).filter_map(|thing| match thing {
            Thing::Driver(driver) => Some(driver),
            _ => None,
        });
        drivers.sorted().dedup().collect()
    }
}

impl Explainer<'_> {
    /// Explains a passage by its drivers and toolkits, if they conflict.
    pub(super) fn version_conflict(&self, reading: &Reading) -> Option<Explanation> {
        self.driver_below_floor(reading)
            .or_else(|| self.toolkit_below_floor(reading))
            .or_else(|| self.toolkits_differ(reading))
    }

    fn driver_below_floor(&self, reading: &Reading) -> Option<Explanation> {
        let floor = *reading.drivers(true).first()?;
        let in_passage = reading.drivers(false).first().copied();
        let present = in_passage.or(self.machine.driver.and_then(Driver::number));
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
        let floor = *reading.toolkits(true).first()?;
        let in_passage = reading.toolkits(false).into_iter().at_most_one().ok()?;
        if reading.wording.is_about_the_driver {
            let branch = self.machine.driver.and_then(|driver| self.table.branch(driver));
            let of_driver = in_passage.or(branch.map(|branch| branch.cuda))?;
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

    fn toolkits_differ(&self, reading: &Reading) -> Option<Explanation> {
        let [older, newer] = reading.toolkits(false)[..] else { return None };
        if !reading.wording.says_mismatch || reading.wording.is_about_the_driver {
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
