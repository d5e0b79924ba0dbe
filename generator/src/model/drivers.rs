//! Builds the list of NVIDIA driver branches (release series such as 550) from `cuda.toml`. Most
//! branches come from the driver that shipped with each CUDA toolkit. The `[drivers]` table adds
//! the other branches and further facts, such as the last branch for each GPU.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;
use toml::Spanned;

use super::{Cuda, Fact};
use crate::runtime::{Arch, CudaVersion, DriverInfo, DriverVersion, PtxVersion};
use crate::support::diagnostic::{Place, Result, Text, list};
use crate::support::toml_file::{Keyed, from_toml, parse_at, parse_keys};

/// The text of the `cuda.toml` that ships with this program. Its `[drivers]` table supplies
/// defaults when the user's `cuda.toml` has no such table, or was written before one of its keys
/// existed.
const BUILT_IN: &str = include_str!("../../../vendor-td/cuda.toml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DriversTable {
    jetson: Option<Spanned<Fact<Vec<u16>>>>,
    tegra_shares_from: Option<Fact<CudaVersion>>,
    windows_cubins: Option<Keyed<Fact<DriverVersion>>>,
    #[serde(default)]
    without_toolkit: Keyed<Fact<LoneBranch>>,
    #[serde(default)]
    cubins: Keyed<Fact<DriverVersion>>,
    #[serde(default)]
    last: Keyed<Fact<Vec<Spanned<String>>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct LoneBranch {
    branch: u16,
    max_ptx: PtxVersion,
}

#[derive(Clone, Default)]
pub struct Drivers {
    /// The driver branches, oldest first.
    pub branches: Vec<DriverInfo>,
    /// The first numbers of Jetson driver versions that are not part of any regular driver branch,
    /// sorted. Jetson boards have drivers that are numbered separately.
    pub jetson: Vec<u16>,
    /// Maps each CUDA major version, such as 12, to the oldest driver that can load cubins built by
    /// any toolkit of that major version.
    pub for_cubins: BTreeMap<u8, DriverVersion>,
    /// Pairs of a CUDA major version and the oldest Windows driver that can load cubins built by
    /// its toolkits. A major version is listed only if that driver differs from the one for Linux.
    pub for_windows_cubins: Vec<(u16, DriverVersion)>,
    pub tegra_shares_from: Option<CudaVersion>,
    /// Maps each GPU that current drivers no longer support to the last driver branch that supports
    /// it.
    pub last: BTreeMap<Arch, u16>,
}

/// How to handle an entry of the `[drivers]` table in `cuda.toml` that is inconsistent with the
/// toolkits and architectures that were loaded.
#[derive(Clone, Copy)]
enum Misfit {
    Refuse,
    /// Ignore the entry. This is used for the built-in defaults, which must not cause an error when
    /// they conflict with the user's `cuda.toml`.
    Skip,
}

impl Misfit {
    fn handle(self, added: Result<()>) -> Result<()> {
        match self {
            Misfit::Refuse => added,
            Misfit::Skip => Ok(()),
        }
    }
}

impl Drivers {
    /// Builds the driver facts from `table`, the `[drivers]` table of the `cuda.toml` whose source
    /// is `text`. `cuda` holds the toolkits and architectures already parsed from that file.
    ///
    /// If there is no such table, the built-in `cuda.toml` supplies it. The built-in file also
    /// supplies missing values of `tegra_shares_from` and `windows_cubins`.
    pub(super) fn new(
        table: Option<DriversTable>,
        text: &Arc<Text>,
        cuda: &Cuda,
    ) -> Result<Drivers> {
        #[derive(Deserialize)]
        struct File {
            drivers: DriversTable,
        }

        let our_text = Text::new("the built-in cuda.toml", BUILT_IN);
        let file: File = from_toml(&our_text)?;
        let ours = Drivers::read(file.drivers, &our_text, cuda, Misfit::Skip)?;
        let Some(table) = table else { return Ok(ours) };
        let mut drivers = Drivers::read(table, text, cuda, Misfit::Refuse)?;
        drivers.tegra_shares_from = drivers.tegra_shares_from.or(ours.tegra_shares_from);
        let for_windows = ours.for_windows_cubins.into_iter().chain(drivers.for_windows_cubins);
        drivers.for_windows_cubins = BTreeMap::from_iter(for_windows).into_iter().collect();
        Ok(drivers)
    }

    fn read(table: DriversTable, text: &Arc<Text>, cuda: &Cuda, misfit: Misfit) -> Result<Drivers> {
        let mut drivers = Drivers { branches: shipped_branches(cuda)?, ..Drivers::default() };
        for (version, (lone, place)) in parse_keys(table.without_toolkit, text)? {
            let LoneBranch { branch, max_ptx } = lone.value();
            let row = DriverInfo { branch, cuda: version, max_ptx, linux: None, windows: None };
            misfit.handle(drivers.add_branch(row, &place))?;
        }
        for (major, (driver, place)) in parse_keys(table.cubins, text)? {
            misfit.handle(drivers.add_for_cubins(major, driver.value(), &place))?;
        }
        for (major, (driver, place)) in parse_keys(table.windows_cubins.unwrap_or_default(), text)?
        {
            misfit.handle(drivers.add_for_windows_cubins(major, driver.value(), &place))?;
        }
        drivers.tegra_shares_from = table.tegra_shares_from.map(Fact::value);
        for (branch, (gpus, _)) in parse_keys(table.last, text)? {
            for gpu in gpus.value() {
                let (gpu, place) = parse_at(&gpu, text)?;
                misfit.handle(drivers.add_last(gpu, branch, &place, cuda))?;
            }
        }
        if let Some(numbers) = table.jetson {
            let place = text.place(numbers.span().start);
            for number in numbers.into_inner().value() {
                misfit.handle(drivers.add_jetson(number, &place))?;
            }
        }
        drivers.jetson.sort();
        Ok(drivers)
    }

    fn add_branch(&mut self, row: DriverInfo, place: &Place) -> Result<()> {
        let misplaced =
            |other: &&DriverInfo| !comes_before(other, &row) && !comes_before(&row, other);
        if let Some(other) = self.branches.iter().find(misplaced) {
            return Err(place.error(format!(
                "{} is out of order with {}",
                describe(&row),
                describe(other)
            )));
        }
        self.branches.push(row);
        self.branches.sort_by_key(|row| row.cuda);
        Ok(())
    }

    fn add_for_cubins(&mut self, major: u8, driver: DriverVersion, place: &Place) -> Result<()> {
        self.check_starts_major(major, driver, place)?;
        self.for_cubins.insert(major, driver);
        Ok(())
    }

    fn add_for_windows_cubins(
        &mut self,
        major: u8,
        driver: DriverVersion,
        place: &Place,
    ) -> Result<()> {
        self.check_starts_major(major, driver, place)?;
        self.for_windows_cubins.push((major.into(), driver));
        Ok(())
    }

    /// Checks that `driver`, given as the oldest driver for the cubins of CUDA `major`, belongs to
    /// the driver branch that shipped with CUDA `major`.0. NVIDIA's minor version compatibility
    /// starts at that branch: for example, at 525 for CUDA 12.x.
    fn check_starts_major(&self, major: u8, driver: DriverVersion, place: &Place) -> Result<()> {
        match self.branches.iter().find(|row| row.cuda == CudaVersion::new(major, 0)) {
            Some(first) if !first.has_number(driver.branch) => {
                let branch = describe(first);
                Err(place.error(format!("the cubins of {major}.x need {branch}, not {driver}")))
            }
            _ => Ok(()),
        }
    }

    fn add_jetson(&mut self, number: u16, place: &Place) -> Result<()> {
        if let Some(row) = self.branches.iter().find(|row| row.has_number(number)) {
            let branch = describe(row);
            return Err(place.error(format!("the Jetson number {number} is also of {branch}")));
        }
        self.jetson.push(number);
        Ok(())
    }

    fn add_last(&mut self, gpu: Arch, branch: u16, place: &Place, cuda: &Cuda) -> Result<()> {
        let first_toolkit = cuda.plain_gpu(gpu, place)?.first();
        let Some(row) = self.branches.iter().find(|row| row.branch == branch) else {
            let known = list(self.branches.iter().map(|row| row.branch));
            let error = place.error(format!("{gpu} ends with {branch}, which is no known branch"));
            return Err(error.help(format!("the branches are {known}")));
        };
        if first_toolkit > Some(row.cuda) {
            return Err(place.error(format!("{gpu} came after its last branch, {branch}")));
        }
        if self.last.insert(gpu, branch).is_some() {
            return Err(place.error(format!("{gpu} is listed in `[drivers.last]` twice")));
        }
        Ok(())
    }
}

fn shipped_branches(cuda: &Cuda) -> Result<Vec<DriverInfo>> {
    let mut rows = Vec::new();
    for (version, (toolkit, place)) in &cuda.toolkits {
        let windows = toolkit.windows.map(Fact::value);
        let Some(driver) = toolkit.driver.map(Fact::value) else {
            if windows.is_some() {
                return Err(place.error(format!("CUDA {version} has `windows`, but no `driver`")));
            }
            continue;
        };
        let row = DriverInfo {
            branch: driver.branch,
            cuda: *version,
            max_ptx: toolkit.max_ptx.value(),
            linux: if driver.minor.is_some() { Some(driver) } else { None },
            windows,
        };
        if let Some(windows) = windows
            && !row.has_number(windows.branch)
        {
            let message =
                format!("the Windows driver {windows} is not of the branch {}", row.branch);
            return Err(place.error(message));
        }
        rows.push(row);
    }
    Ok(rows)
}

fn comes_before(older: &DriverInfo, newer: &DriverInfo) -> bool {
    older.branch < newer.branch && older.cuda < newer.cuda && older.max_ptx <= newer.max_ptx
}

fn describe(row: &DriverInfo) -> String {
    format!("the branch {} (CUDA {}, PTX {})", row.branch, row.cuda, row.max_ptx)
}
