//! Explains the errors of CUDA C++ for a device function that the headers declare only from some
//! arch on, such as `__hfma2`, or `atomicAdd` for `double`.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::headers::{Overload, overloads};
use super::{Explainer, Explanation, about_arch};
use crate::advice::answer::Request;
use crate::runtime::{Arch, Spelling, Suffix};

/// The oldest arch of CUDA 12. A toolkit that declares a function for all of its archs is only
/// advised if it still has this one, since CUDA 13 gets there merely by dropping the old archs.
const OLDEST_OF_CUDA_12: Arch = Arch::new(50, Suffix::Plain);

impl Explainer<'_> {
    /// Explains that the compiler knows no function or namespace `name`. Returns `None` if the arch
    /// cannot be the reason.
    pub(super) fn name_is_undeclared(&self, name: &str) -> Option<Explanation> {
        let name = name.replace("::__v1", "");
        let all = overloads(&name);
        if all.is_empty() || all.iter().any(Overload::is_on_every_arch) {
            // The headers that were read start at sm_50. Older floors come from the instructions.
            return self.function_is_undefined(name.strip_prefix("__")?);
        }
        let explanation = self.function_needs_arch(&name, &all.iter().collect_vec());
        let headers = all.iter().filter_map(Overload::header).unique().join(" or ");
        if headers.is_empty() {
            return explanation;
        }
        let include = format!("include {headers}, if the file does not");
        Some(match explanation {
            Some(explanation) => explanation.fix(include),
            None => {
                let cause = format!("this toolkit declares `{name}` for every arch, in {headers}");
                Explanation::new(cause, &self.about_machine()).fix(include)
            }
        })
    }

    /// Explains that no overload of the function `name` takes arguments of the types `arguments`,
    /// such as `double *, double`. That list is empty if the message does not show it. Returns
    /// `None` if no arch has such an overload.
    pub(super) fn overload_is_missing(&self, name: &str, arguments: &str) -> Option<Explanation> {
        let gated = overloads(name).iter().filter(|overload| !overload.is_on_every_arch());
        let types = arguments.split(',').map(canonical_type).collect_vec();
        let is_meant = |overload: &&Overload| match overload.telling_type() {
            Some("a 128-bit type") => types[0].contains("128"),
            Some(telling) => types.iter().any(|name| name == telling),
            None => false,
        };
        let mut meant = gated.clone().filter(is_meant).collect_vec();
        let is_unsure = meant.is_empty() && may_be_alias(&types[0]);
        if is_unsure {
            meant = gated.collect();
        }
        let mut explanation = self.function_needs_arch(name, &meant)?;
        if is_unsure {
            explanation.cause += "; or the call has types that no overload takes";
        }
        if name.starts_with("operator") {
            explanation.cause += "; or the build turns these operators off, as PyTorch's does";
            let fix = "remove the build's `-D__CUDA_NO_..._OPERATORS__` flags, if it has any, or \
                       call functions such as `__hadd`";
            return Some(explanation.fix(fix));
        }
        Some(explanation)
    }

    /// Explains that an argument of the type `from` could not be converted to `__half` or `__half2`.
    /// That is how a call fails if the function has its bfloat16 overload only on newer archs.
    pub(super) fn only_half_overload(&self, from: &str) -> Option<Explanation> {
        let from = canonical_type(from);
        let example = if from.ends_with("162") { "__hfma2" } else { "__hfma" };
        let is_meant = |overload: &&Overload| overload.telling_type() == Some(&from);
        let meant = overloads(example).iter().filter(is_meant).collect_vec();
        let mut explanation = self.function_needs_arch(example, &meant)?;
        explanation.cause = format!(
            "if this is a call of one of CUDA's functions, the arch has it only for half: for example, {}",
            explanation.cause
        );
        Some(explanation).filter(|_| from.contains("bfloat"))
    }

    /// Explains that the compiler found several ways to convert a value of the type `from`, such as
    /// `half`, to a built-in type. It looks for one if `from` lacks the operator that was applied.
    pub(super) fn conversion_is_ambiguous(&self, from: &str) -> Option<Explanation> {
        let mut explanation = self.overload_is_missing("operator+", from)?;
        explanation.cause =
            format!("an operator is missing for `{from}`: for example, {}", explanation.cause);
        Some(explanation)
    }

    /// Explains which arch each of the overloads `meant` of the function `name` needs. Returns `None`
    /// if the user's toolkit declares them all for every arch.
    fn function_needs_arch(&self, name: &str, meant: &[&Overload]) -> Option<Explanation> {
        let cuda = self.machine.cuda;
        let mut types_by_floor: BTreeMap<Arch, Vec<&str>> = BTreeMap::new();
        for overload in meant {
            let added = overload.added_in(cuda).map(|(_, arch)| arch);
            if let Some(floor) = overload.floor(cuda).or(added) {
                types_by_floor.entry(floor).or_default().extend(overload.telling_type());
            }
        }
        let lowest = *types_by_floor.keys().next()?;
        let highest = *types_by_floor.keys().next_back()?;
        let shows_types = lowest != highest || meant.len() < overloads(name).len();
        let in_words = |(floor, types): (&Arch, &Vec<&str>)| {
            if shows_types && !types.is_empty() {
                format!("from {floor} on for {}", types.iter().unique().join(" and "))
            } else {
                format!("from {floor} on")
            }
        };
        let floors = types_by_floor.iter().map(in_words).join(", and ");
        let mut cause = format!("CUDA's headers declare `{name}` only {floors}");

        let gpus = &self.machine.gpus;
        let runs = |floor: &Arch| gpus.iter().all(|gpu| self.table.runs_on(*floor, *gpu));
        if let Some(gpu) = gpus.first().filter(|_| !runs(&lowest)) {
            cause += &format!(", and the GPU is {}", gpu.spelled(Spelling::Capability));
        }
        // One arch for a whole log must have every overload that may well be meant. Those that only
        // recent toolkits have, such as the atomics for `float4`, are too rare to raise it.
        let usual = meant.iter().filter(|overload| overload.added_in(None).is_none());
        let safe = usual.filter_map(|overload| overload.floor(cuda)).filter(runs).max();
        let request = Request { machine: self.machine.clone(), ..about_arch(lowest) };
        let mut all =
            Explanation::new(cause, &request).mended_by(self.archs_from(safe.unwrap_or(lowest)));
        for (floor, types) in types_by_floor.iter().filter(|(floor, _)| runs(floor)) {
            let mut fix = format!("compile for {floor} and newer only");
            if *floor != lowest {
                fix += &format!(", if the call is for {}", types.iter().unique().join(" or "));
            }
            all = all.fix(fix);
        }
        let guard = format!("`#if __CUDA_ARCH__ >= {}0`", lowest.number);
        Some(
            self.add_other_toolkits(all, meant)
                .fix(format!("keep this code from older archs: {guard}")),
        )
    }

    /// Adds the fix of using a newer toolkit, if the user's may lack all the overloads `meant`, or if
    /// a newer one declares them all for every arch.
    fn add_other_toolkits(&self, mut all: Explanation, meant: &[&Overload]) -> Explanation {
        let cuda = self.machine.cuda;
        let added: Option<Vec<_>> = meant.iter().map(|overload| overload.added_in(cuda)).collect();
        if let Some((toolkit, _)) = added.and_then(|added| added.into_iter().max()) {
            all.cause += &format!("; CUDA {toolkit} has it, and an older toolkit may not");
            return all
                .fix(format!("if the build is already for such an arch, use CUDA {toolkit}"));
        }
        let has_old_archs = |toolkit| self.table.toolkit_has(toolkit, OLDEST_OF_CUDA_12);
        let everywhere: Option<Vec<_>> =
            meant.iter().map(|overload| overload.everywhere_in(has_old_archs)).collect();
        match everywhere.and_then(|toolkits| toolkits.into_iter().max()) {
            Some(toolkit) => {
                all.fix(format!("use CUDA {toolkit}, which declares it for every arch"))
            }
            None => all,
        }
    }
}

/// Spells a C++ type as the table of the headers does: `const half2*` becomes `__half2 *`.
fn canonical_type(name: &str) -> String {
    let spaced = name.replace('*', " * ").replace('&', " ");
    let words = spaced.split_whitespace().filter(|word| !["const", "volatile"].contains(word));
    let mut words = words.map(|word| match word {
        "half" | "half2" | "nv_bfloat16" | "nv_bfloat162" => format!("__{word}"),
        "uint16_t" => "unsigned short".to_owned(),
        _ => word.to_owned(),
    });
    words.join(" ")
}

/// Whether the type `name` may be the user's own name for another type, as `real *` may be for
/// `double *`. An empty name, for a type that the message does not show, may be any type.
fn may_be_alias(name: &str) -> bool {
    const BUILT_IN: [&str; 11] = [
        "int", "uint", "long", "short", "char", "signed", "unsigned", "float", "double", "bool",
        "size_t",
    ];
    !name.contains("::")
        && !name.starts_with("__")
        && !BUILT_IN.iter().any(|word| name.starts_with(word))
}
