//! The table of the device functions that CUDA's headers declare only from some arch on.
//!
//! The rows are in `device_functions.tsv`, which `tests/fixtures/explain/device_functions.py` writes
//! from the real headers. There is one column for each toolkit that was read, because the floors
//! change: CUDA 12.0 declares `__hadd2` from sm_53 on, and CUDA 12.9 declares it for every arch.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::runtime::{Arch, CudaVersion};

/// The header that nvcc includes without being asked.
const ALWAYS_INCLUDED: &str = "cuda_runtime.h";

/// The archs for which one toolkit declares an overload.
#[derive(Clone, Copy, PartialEq)]
pub enum Declared {
    Nowhere,
    From(Arch),
    Everywhere,
}

/// One overload of a device function, or a namespace.
pub struct Overload {
    /// The types of the parameters, such as `double *, double`. In their place may stand
    /// `namespace`, `template`, `any` for all the overloads of a name, or `other` for those
    /// overloads that every arch has.
    parameters: &'static str,
    header: &'static str,
    /// Where each toolkit that was read declares the overload, oldest toolkit first.
    by_toolkit: Vec<(CudaVersion, Declared)>,
}

static BY_NAME: LazyLock<HashMap<&str, Vec<Overload>>> = LazyLock::new(|| {
    let mut rows = include_str!("device_functions.tsv").lines().map(|line| line.split('\t'));
    let toolkits = rows.next().expect("the table has a heading").skip(3);
    let toolkits: Vec<CudaVersion> =
        toolkits.map(|cell| cell.parse().expect("the heading names toolkits")).collect();
    let declared = |cell: &str| match cell {
        "none" => Declared::Nowhere,
        "all" => Declared::Everywhere,
        arch => Declared::From(arch.parse().expect("the table names archs")),
    };
    let mut by_name: HashMap<&str, Vec<Overload>> = HashMap::new();
    for mut cells in rows {
        let [name, parameters, header] =
            std::array::from_fn(|_| cells.next().expect("each row is complete"));
        let by_toolkit = toolkits.iter().copied().zip(cells.map(declared)).collect();
        by_name.entry(name).or_default().push(Overload { parameters, header, by_toolkit });
    }
    by_name
});

/// The overloads of the function or namespace `name`. The list is empty unless at least one of them
/// depends on the arch.
pub fn overloads(name: &str) -> &'static [Overload] {
    BY_NAME.get(name).map_or(&[], Vec::as_slice)
}

impl Overload {
    /// Whether this row stands for the overloads that every arch has.
    pub fn is_on_every_arch(&self) -> bool {
        self.parameters == "other"
    }

    /// The header that the user must include for this overload, unless nvcc includes it by itself.
    pub fn header(&self) -> Option<&'static str> {
        Some(self.header).filter(|header| *header != ALWAYS_INCLUDED)
    }

    /// The type that tells this overload from the others, such as `double *` or `__half2`. It is the
    /// first pointer or 16-bit floating-point type among the parameters, without `const` and `&`.
    pub fn telling_type(&self) -> Option<&'static str> {
        if self.parameters == "template" {
            return Some("a 128-bit type");
        }
        let mut types = self.parameters.split(", ");
        let telling = types.find(|name| name.ends_with('*') || name.contains("__"))?;
        Some(telling.trim_start_matches("const ").trim_end_matches(" &"))
    }

    /// What the toolkits that were read say about the toolkit `cuda`: its own column, or else the
    /// columns just before and after it. All columns count if `cuda` is unknown.
    fn near(&self, cuda: Option<CudaVersion>) -> &[(CudaVersion, Declared)] {
        let all = &self.by_toolkit[..];
        let Some(cuda) = cuda else { return all };
        let before = all.iter().rposition(|(toolkit, _)| *toolkit <= cuda).unwrap_or(0);
        let after = all.iter().position(|(toolkit, _)| *toolkit >= cuda).unwrap_or(before);
        &all[before..=after]
    }

    /// The oldest arch for which the toolkit `cuda` surely declares this overload, if it declares it
    /// at all. Returns `None` if the arch makes no difference.
    pub fn floor(&self, cuda: Option<CudaVersion>) -> Option<Arch> {
        let floors = self.near(cuda).iter().filter_map(|(_, declared)| match declared {
            Declared::From(arch) => Some(*arch),
            Declared::Nowhere | Declared::Everywhere => None,
        });
        floors.max()
    }

    /// If the toolkit `cuda` may be too old to have this overload on any arch, returns the first
    /// toolkit that is known to have it, and the arch from which it does.
    pub fn added_in(&self, cuda: Option<CudaVersion>) -> Option<(CudaVersion, Arch)> {
        let (oldest, Declared::Nowhere) = *self.near(cuda).first()? else { return None };
        self.by_toolkit.iter().find_map(|(toolkit, declared)| match declared {
            Declared::From(arch) if *toolkit > oldest => Some((*toolkit, *arch)),
            _ => None,
        })
    }

    /// The oldest toolkit that is known to declare this overload for all of its archs, among the
    /// toolkits that `supports` accepts.
    pub fn everywhere_in(&self, supports: impl Fn(CudaVersion) -> bool) -> Option<CudaVersion> {
        let mut toolkits = self.by_toolkit.iter();
        let found =
            toolkits.find(|(cuda, declared)| *declared == Declared::Everywhere && supports(*cuda));
        found.map(|(cuda, _)| *cuda)
    }
}
