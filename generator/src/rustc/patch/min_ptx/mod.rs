//! Finds the code with which rustc picks a PTX version for each `-Ctarget-cpu`, and keeps it right.
//!
//! From LLVM 22 on, a CPU no longer enables the feature of its minimum PTX version, so rustc has to
//! enable one itself. A version below the CPU's minimum is a fatal error in LLVM.

mod fix;
mod names;
mod syntax;

use std::collections::BTreeSet;

use syn::visit::{self, Visit};
use syn::{ExprMatch, Item};

pub use self::fix::{Minimums, patch};
use self::names::Names;
use self::syntax::PtxMap;
use crate::model::Model;
use crate::runtime::{Arch, PtxVersion};
use crate::rustc::source::RustSource;
use crate::support::diagnostic::Place;

/// The file in which rustc adds features of its own choice to those that it passes to LLVM.
pub const MIN_PTX_FILE: &str = "compiler/rustc_codegen_ssa/src/target_features.rs";

/// Which top-level items of a Rust file may hold the map from CPUs to minimum PTX versions.
#[derive(Clone, Copy, PartialEq)]
pub enum Search {
    AllItems,
    /// Look for the map from CPUs to minimum PTX versions only in items whose name contains `min`
    /// and `ptx`, such as `fn nvptx_min_ptx`. This is for files such as the one with rustc's feature
    /// tables, which name CPUs and PTX versions for other purposes too.
    ByName,
}

/// How one file of rustc chooses a PTX version for a CPU.
#[derive(Default)]
pub struct PtxChoice {
    /// The `match` from CPUs to PTX features, if the file has one.
    map: Option<PtxMap>,
    /// Each item that enables one fixed PTX version for a few CPUs. rustc 1.99 has one, which
    /// enables `ptx70` for sm_70, sm_72 and sm_75.
    special_cases: Vec<(BTreeSet<Arch>, PtxVersion)>,
    /// The location of code that relates CPUs to PTX versions in a way that we cannot parse.
    pub unreadable: Option<Place>,
}

impl PtxChoice {
    pub fn read(source: &RustSource, search: Search, model: &Model) -> PtxChoice {
        let mut choice = PtxChoice::default();
        for item in &source.syntax.items {
            if (search == Search::AllItems || is_named_like_a_map(item))
                && let Err(place) = choice.add_item(item, source, model)
            {
                return PtxChoice { unreadable: Some(place), ..PtxChoice::default() };
            }
        }
        choice
    }

    /// Whether the file maps CPUs to PTX versions, in a form that we can parse or in any other.
    pub fn has_map(&self) -> bool {
        self.map.is_some() || self.unreadable.is_some()
    }

    /// Returns the PTX features that this code enables for `-Ctarget-cpu=<cpu>`.
    pub fn versions_for(&self, cpu: Arch) -> Vec<PtxVersion> {
        let special = self.special_cases.iter().filter(|(cpus, _)| cpus.contains(&cpu));
        let mapped = self.map.as_ref().and_then(|map| map.arm_for(cpu).value);
        special.map(|(_, version)| *version).chain(mapped).collect()
    }

    /// Records the map or the special case in `item`, if it has one. The error is the location of
    /// code that is neither and still relates CPUs to PTX versions.
    fn add_item(&mut self, item: &Item, source: &RustSource, model: &Model) -> Result<(), Place> {
        let mut maps = MapFinder(Vec::new());
        maps.visit_item(item);
        let mut map_range = 0..0;
        for expr in maps.0 {
            if self.map.is_some() {
                // With two maps, one may be for something else, such as the newest PTX version.
                return Err(source.place(expr));
            }
            self.map = Some(PtxMap::read(expr, source)?);
            map_range = source.range(expr);
        }

        let rest = Names::of_tokens(item, |span| !map_range.contains(&source.range(&span).start));
        let relates_cpus_to_ptx = !rest.cpus.is_empty() && rest.mentions_ptx;
        if !relates_cpus_to_ptx && rest.versions.len() < 2 {
            return Ok(());
        }
        match Vec::from_iter(rest.versions)[..] {
            [version] if rest.cpus.iter().all(|cpu| accepts(model, *cpu, version)) => {
                self.special_cases.push((rest.cpus, version));
                Ok(())
            }
            _ => Err(item_name(item).map_or_else(|| source.place(item), |name| source.place(name))),
        }
    }
}

/// Whether `version` is not known to be below the minimum PTX version of `cpu`.
fn accepts(model: &Model, cpu: Arch, version: PtxVersion) -> bool {
    let minimum = model.table.arch(cpu).and_then(|info| info.min_ptx);
    minimum.is_none_or(|minimum| minimum <= version)
}

fn item_name(item: &Item) -> Option<&syn::Ident> {
    match item {
        Item::Fn(function) => Some(&function.sig.ident),
        Item::Const(constant) => Some(&constant.ident),
        Item::Static(constant) => Some(&constant.ident),
        _ => None,
    }
}

fn is_named_like_a_map(item: &Item) -> bool {
    let name = item_name(item).map(|name| name.to_string().to_lowercase());
    name.is_some_and(|name| name.contains("min") && name.contains("ptx"))
}

/// A syntax visitor that collects each `match` from CPUs to PTX features.
struct MapFinder<'s>(Vec<&'s ExprMatch>);

impl<'s> Visit<'s> for MapFinder<'s> {
    fn visit_expr_match(&mut self, expr: &'s ExprMatch) {
        if PtxMap::resembles(expr) {
            self.0.push(expr);
        } else {
            visit::visit_expr_match(self, expr);
        }
    }
}
