//! The lookup functions that `emit` offers: their names, their comments and the source of their rows.

use std::collections::BTreeSet;

use clap::ValueEnum;

use super::scope::Scope;
use super::search::{Lookups, NEVER_FOUND, Search};
use super::{instruction_rows, rows};
use crate::runtime::{Instruction, Table};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Function {
    /// (cuda): a toolkit's newest PTX
    MaxPtx,
    /// (cuda): a driver's newest PTX
    DriverMaxPtx,
    /// (arch): an arch's oldest PTX
    MinPtx,
    /// (cuda, arch): whether that nvcc builds the arch
    ToolkitHas,
    /// (gpu, cuda): the newest plain arch that the toolkit builds for the GPU
    BestArch,
    /// (gpu, cuda): the GPU's `f` arch where the toolkit has it, else best_arch
    FamilyArch,
    /// (gpu, cuda): the GPU's `a` arch where the toolkit has it, else best_arch
    SpecificArch,
    /// (arch, other): whether code for `other` is valid for `arch`
    Includes,
    /// (arch, gpu): whether the arch's PTX loads
    PtxRunsOn,
    /// (arch, gpu): whether the arch's cubin loads
    CubinRunsOn,
    /// (arch, ptx, instruction): whether the arch has an instruction of --needs
    Has,
    /// (arch, instruction): the oldest PTX at which the arch has an instruction of --needs
    MinPtxFor,
    /// The list of all archs
    Archs,
}

/// Builds the search for each of `functions`, and the private searches that those call. `needs` are
/// the instructions that `has` and `min_ptx_for` get rows for.
pub fn lookups(
    scope: &Scope<'_>,
    functions: &BTreeSet<Function>,
    needs: &[Instruction],
) -> Lookups {
    let mut searches: Vec<Search> = Vec::new();
    let has = |function: Function| functions.contains(&function);
    let best = has(Function::BestArch).then(|| Function::BestArch.name());
    let table = scope.table;
    for &function in functions {
        let search = match function {
            Function::MaxPtx => rows::newest_ptx(scope, |cuda| Some(table.cuda(cuda)?.max_ptx)),
            Function::DriverMaxPtx => {
                rows::newest_ptx(scope, |cuda| Some(table.branch(cuda.into())?.max_ptx))
            }
            Function::MinPtx => rows::min_ptx(scope),
            Function::ToolkitHas => rows::toolkit_has(scope),
            Function::BestArch => rows::arch_for_gpu(scope, Table::best_arch, None),
            Function::FamilyArch => rows::arch_for_gpu(scope, Table::family_arch, best.clone()),
            Function::SpecificArch => rows::arch_for_gpu(scope, Table::specific_arch, best.clone()),
            Function::Includes => rows::includes(scope),
            Function::PtxRunsOn => rows::runs_on(scope, Table::runs_on),
            Function::CubinRunsOn => rows::runs_on(scope, Table::cubin_runs_on),
            Function::Has => add_versions_for_has(&mut searches, function, scope, needs),
            Function::MinPtxFor => {
                if !has(Function::Has) {
                    let private = add_versions_for_has(&mut searches, function, scope, needs);
                    searches.push(function.private(private, "has", Function::Has.doc()));
                }
                // `Has` sorts directly before `MinPtxFor`, so the last search is always `has`.
                instruction_rows::min_ptx_for(scope, needs, searches[searches.len() - 1].callee())
            }
            Function::Archs => continue,
        };
        searches.push(Search { name: function.name(), doc: function.doc_in(scope), ..search });
    }
    let archs = scope.archs().filter(|info| scope.llvm_has(info.llvm));
    Lookups {
        searches,
        archs: has(Function::Archs).then(|| archs.map(|info| info.arch.to_string()).collect()),
        ptx_limit: scope.ptx_limit(),
        instructions: needs.iter().map(|instruction| instruction.name()).collect(),
    }
}

/// Returns the search of the function `has`, after adding to `searches` the private search that it
/// calls. That private search is named after the public function `owner`.
fn add_versions_for_has(
    searches: &mut Vec<Search>,
    owner: Function,
    scope: &Scope<'_>,
    needs: &[Instruction],
) -> Search {
    let doc = ["Whether an arch exists at a PTX version."];
    let versions = owner.private(instruction_rows::versions(scope, needs), "version", &doc);
    let has = instruction_rows::has(scope, needs, versions.callee());
    searches.push(versions);
    has
}

impl Function {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    pub fn takes_instructions(self) -> bool {
        matches!(self, Function::Has | Function::MinPtxFor)
    }

    /// Makes `search` a private helper of this function, with a name such as `has_version`. The name
    /// starts with this function's, because C and CMake have one namespace for all included files.
    fn private(self, search: Search, part: &str, doc: &[&str]) -> Search {
        let doc = doc.iter().map(ToString::to_string).collect();
        Search { name: format!("{}_{part}", self.name()), is_private: true, doc, ..search }
    }

    fn doc_in(self, scope: &Scope<'_>) -> Vec<String> {
        use Function::{BestArch, DriverMaxPtx, FamilyArch, MaxPtx, SpecificArch};

        let llvm = scope.llvm.filter(|_| {
            matches!(self, MaxPtx | DriverMaxPtx | BestArch | FamilyArch | SpecificArch)
        });
        let limit = llvm.map(|major| format!("It gives only what LLVM {major} can emit."));
        self.doc().iter().map(ToString::to_string).chain(limit).collect()
    }

    fn doc(self) -> &'static [&'static str] {
        const ELSE_PLAIN: &str =
            "Else it is the newest plain arch whose PTX runs on the GPU, or NONE.";

        match self {
            Function::MaxPtx => &[
                "The newest PTX that a CUDA toolkit takes.",
                "A newer toolkit counts as the last one here, and an older one gives NONE.",
            ],
            Function::DriverMaxPtx => &[
                "The newest PTX that a driver loads, by `cuDriverGetVersion`.",
                "A newer driver counts as the last one here, and an older one gives NONE.",
            ],
            Function::MinPtx => &["The oldest PTX that has an arch. An unknown arch gives NONE."],
            Function::ToolkitHas => &[
                "Whether the nvcc of a CUDA toolkit is known to build an arch.",
                "A newer toolkit counts as the last one here.",
            ],
            Function::BestArch => &[
                "The newest plain arch that a toolkit builds and whose PTX runs on a GPU.",
                "Load the result as PTX unless it is the GPU's own.",
                "A GPU that the toolkit has dropped gives NONE.",
            ],
            Function::FamilyArch => {
                &["A GPU's own `f` arch, such as `sm_120f`, where the toolkit has it.", ELSE_PLAIN]
            }
            Function::SpecificArch => {
                &["A GPU's own `a` arch, such as `sm_90a`, where the toolkit has it.", ELSE_PLAIN]
            }
            Function::Includes => &["Whether code for the arch `other` is valid for `arch` too."],
            Function::PtxRunsOn => &[
                "Whether the PTX of an arch loads on a GPU.",
                "A GPU that is newer than these rows runs plain PTX only.",
            ],
            Function::CubinRunsOn => {
                &["Whether the cubin of an arch loads on a GPU, from any toolkit."]
            }
            Function::Has => &[
                "Whether an arch has an instruction at a PTX version.",
                "A newer plain arch has what the newest one here has.",
                NEVER_FOUND,
            ],
            Function::MinPtxFor => &[
                "The oldest PTX at which an arch has an instruction.",
                "An arch that lacks the instruction gives NONE.",
            ],
            Function::Archs => &[],
        }
    }
}
