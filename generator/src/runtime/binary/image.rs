//! Models how the NVIDIA driver loads a fat binary: which of its cubins and PTX modules the driver
//! selects for a GPU, and whether the driver is new enough to load that selection.

use crate::runtime::*;

/// The CUDA version of the oldest driver that can load GPU code compressed with zstd, according to
/// nvcc's manual.
const ZSTD_FROM: CudaVersion = CudaVersion::new(12, 4);

/// One cubin or PTX module in a fat binary, together with the details that determine which drivers
/// can load it: the CUDA toolkit that built it, its PTX version and its compression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Image {
    pub(crate) code: Code,
    /// The version of the CUDA toolkit that built this cubin or PTX module, if it is known.
    pub(crate) toolkit: Option<CudaVersion>,
    /// The `.version` of a PTX module. If it is `None`, the module is assumed to have the newest
    /// PTX version of `toolkit`, because that is what nvcc emits.
    pub(crate) ptx: Option<PtxVersion>,
    pub(crate) is_zstd: bool,
}

impl Image {
    pub(crate) const fn new(code: Code, toolkit: Option<CudaVersion>) -> Image {
        Image { code, toolkit, ptx: None, is_zstd: false }
    }
}

impl Table {
    /// Returns the cubin or PTX module among `images` that the driver selects for `gpu`. Of those
    /// that are compatible with the GPU, it prefers a cubin to PTX, and then the newest
    /// architecture. If the selected image fails to load, the driver does not try another.
    pub(crate) fn chosen_image(
        &self,
        images: impl Iterator<Item = Image>,
        gpu: Arch,
        driver: Option<Driver>,
    ) -> Option<Image> {
        let fits = |image: &Image| {
            let query = Query::default().cuda(image.toolkit).installed_driver(driver);
            self.code_runs_on(image.code, gpu, &query)
        };
        images.filter(fits).max_by_key(|image| preference(&image.code))
    }

    /// Returns the reason why `driver` cannot load the cubin or PTX module `image`, regardless of
    /// the GPU, or `None` if it can. If `driver` is `None`, only defects that make every driver
    /// reject the image are reported.
    pub(crate) fn image_refusal(&self, image: Image, driver: Option<Driver>) -> Option<Why> {
        if let Some(why) = self.version_lacks_target(image) {
            return Some(why);
        }
        let have = driver?;
        let for_version = match (image.ptx, image.toolkit) {
            (Some(ptx), _) => {
                let first = self.ptx.iter().find(|info| info.version >= ptx);
                let first = first.and_then(|info| self.first_to_compile(info));
                self.driver_lacks(have, Subject::Ptx(ptx), first)
            }
            (None, Some(cuda)) => self.driver_refuses(image.code.kind, cuda, have),
            (None, None) => Some(Why::Unknown(Limit::Driver(have), Subject::Arch(image.code.arch))),
        };
        for_version.or_else(|| {
            let cannot_unpack = image.is_zstd && self.branch(have)?.cuda < ZSTD_FROM;
            let needs = self.driver_of(ZSTD_FROM);
            cannot_unpack.then_some(Why::PackedWithZstd { have, needs })
        })
    }

    /// Returns an error if the `.version` of a PTX module does not support its `.target`, because
    /// the version is too old or the architecture was renamed. Returns `None` for a PTX version
    /// that is not in the table.
    fn version_lacks_target(&self, image: Image) -> Option<Why> {
        let arch = image.code.arch;
        let have = self.ptx(image.ptx?)?.version;
        let info = self.arch(arch)?;
        if let Some(needs) = info.min_ptx.filter(|needs| have < *needs) {
            return Some(Why::PtxTooOld { arch, have, needs });
        }
        self.renamed_in(arch, have)
    }
}
