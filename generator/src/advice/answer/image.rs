//! Finds the oldest driver that can load a given cubin or PTX module.

use crate::runtime::{Arch, CodeKind, Driver, DriverVersion, Image, Query, Table};

/// The oldest Linux driver that supports `gpu` and can load the cubin or PTX module `image` on it.
/// Returns `None` if no known driver can.
pub(super) fn min_driver(table: &Table, image: Image, gpu: Arch) -> Option<DriverVersion> {
    let for_cubins = table.cuda.iter().filter_map(|toolkit| toolkit.cubin_driver);
    let for_cubins = for_cubins.filter(|_| image.code.kind == CodeKind::Cubin);
    let mut drivers: Vec<DriverVersion> =
        for_cubins.chain(table.drivers.iter().map(|branch| branch.version())).collect();
    drivers.sort_by_key(|driver| (driver.branch, driver.minor, driver.patch));
    table.arch(gpu)?;
    drivers.into_iter().find(|driver| {
        let have = Some(Driver::from(*driver));
        table.driver_lacks_gpu(gpu, &Query::default().installed_driver(have)).is_none()
            && table.chosen_image([image].into_iter(), gpu, have).is_some()
            && table.image_refusal(image, have).is_none()
    })
}
