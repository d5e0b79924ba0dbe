//! Edits rustc's `match` from CPUs to minimum PTX versions until each CPU gets the right version.
//!
//! Wrong values are corrected first, and arms are then added for the CPUs that are missing. The
//! result is checked again, and whatever is still wrong becomes a task for a person.

use std::rc::Rc;

use itertools::Itertools;

use super::syntax::{Case, MapArm, PtxMap};
use super::{PtxChoice, Search, accepts};
use crate::model::Model;
use crate::runtime::{Arch, Feature, PtxVersion};
use crate::rustc::edits::Edits;
use crate::rustc::patch::{Draft, Task};
use crate::rustc::rows::{default_ptx, supported_cpus};
use crate::rustc::snippets::min_ptx_arm;
use crate::rustc::source::RustSource;
use crate::support::diagnostic::Result;

/// The facts from which the right PTX version for each CPU is worked out.
pub struct Minimums<'m> {
    pub model: &'m Model,
    /// The CPU that rustc compiles for when `-Ctarget-cpu` is not given, if that is known.
    pub default_cpu: Option<Arch>,
}

impl Minimums<'_> {
    /// Returns the version that the map should give for `case`, where it now gives `current`.
    /// `current` itself is returned if we have no reason to change it.
    fn wanted(&self, case: &Case, current: Option<PtxVersion>) -> Option<PtxVersion> {
        // If the arm for `None` gives no version, other code may deal with the default CPU.
        let default_cpu = current.and(self.default_cpu);
        let Some(cpu) = case.cpu.or(default_cpu) else { return current };
        let Some(info) = self.model.table.arch(cpu) else { return current };
        let is_supported = supported_cpus(self.model).any(|supported| supported.arch == cpu);
        let is_fatal = current.is_some_and(|current| !accepts(self.model, cpu, current));
        if is_supported || is_fatal { default_ptx(self.model, info).or(current) } else { current }
    }
}

/// Corrects and completes the map from CPUs to PTX versions in `draft`, if the file has one. Each
/// problem that remains, including a map that we cannot parse, is added to `tasks`.
pub fn patch(
    draft: &mut Draft,
    search: Search,
    minimums: &Minimums<'_>,
    tasks: &mut Vec<Task>,
) -> Result<()> {
    let model = minimums.model;
    let source = &draft.source;
    let choice = PtxChoice::read(source, search, model);
    if let Some(place) = choice.unreadable {
        let what = "we cannot read this map from CPUs to their minimum PTX; write it as one \
                    `match` with these arms";
        let arms = supported_cpus(model).map(|cpu| min_ptx_arm(model, cpu)).join("\n");
        tasks.push(Task::fault(place, what).with_snippet(arms));
        return Ok(());
    }
    let Some(map) = choice.map else { return Ok(()) };
    let reread = |edited: &RustSource| {
        let message = "this map of minimum PTX versions would be unreadable after our edits";
        PtxChoice::read(edited, search, model).map.ok_or_else(|| map.fallback.place.error(message))
    };

    let mut edits = Edits::new(source);
    for arm in &map.arms {
        correct_arm(arm, &map, source, minimums, &mut edits);
    }
    let corrected = edits.apply()?;
    let completed = add_arms(&reread(&corrected)?, &corrected, model)?;
    let new_map = reread(&completed)?;
    draft.summary.extend(describe(&map, &new_map, model));
    tasks.extend(remaining_problems(&new_map, minimums));
    draft.source = Rc::new(completed);
    Ok(())
}

/// Makes `arm` right for every CPU that it lists. If its CPUs need different versions, the arm
/// keeps those that need one of the versions, and the others are taken out of its pattern.
fn correct_arm(
    arm: &MapArm,
    map: &PtxMap,
    source: &RustSource,
    minimums: &Minimums<'_>,
    edits: &mut Edits<'_>,
) {
    let wanted = |case: &Case| minimums.wanted(case, arm.value);
    // The pattern `None` has to stay in this arm, because only named CPUs get a new arm later.
    let for_default_cpu = arm.cases.iter().find(|case| case.cpu.is_none());
    let already_right = arm.cases.iter().find(|case| wanted(case) == arm.value);
    let value = wanted(for_default_cpu.or(already_right).unwrap_or(&arm.cases[0]));

    let has_comments = !source.comments_in(arm.pattern_range.clone()).is_empty();
    if has_comments && arm.cases.iter().any(|case| wanted(case) != value) {
        // Taking a CPU out of the pattern could delete a comment, so a person has to do it.
        return;
    }
    if let Some(version) = value
        && value != arm.value
    {
        edits.replace(arm.value_range.clone(), &value_code(version, map));
    }
    let mut follows_a_kept_case = false;
    for (index, case) in arm.cases.iter().enumerate() {
        if wanted(case) == value {
            follows_a_kept_case = true;
        } else if follows_a_kept_case {
            edits.replace(arm.cases[index - 1].range.end..case.range.end, "");
        } else {
            edits.replace(case.range.start..arm.cases[index + 1].range.start, "");
        }
    }
}

/// Returns `source` with a new arm for each supported CPU that `map` does not list and for which
/// the fallback arm gives the wrong version.
fn add_arms(map: &PtxMap, source: &RustSource, model: &Model) -> Result<RustSource> {
    let mut edits = Edits::new(source);
    for info in supported_cpus(model) {
        let cpu = info.arch;
        let Some(version) = default_ptx(model, info) else { continue };
        let taken = map.arm_for(cpu);
        if !taken.cases.is_empty() || taken.value == Some(version) {
            continue;
        }
        let sorts_later = |arm: &&MapArm| arm.cases.iter().all(|case| case.cpu > Some(cpu));
        let next = map.arms.iter().find(sorts_later).unwrap_or(&map.fallback);
        let pattern = string_code(Feature::Arch(cpu), map.patterns_are_options);
        let value = value_code(version, map);
        edits.insert_above(next.pattern_range.start, &format!("{pattern} => {value},\n"));
    }
    edits.apply()
}

fn value_code(version: PtxVersion, map: &PtxMap) -> String {
    string_code(Feature::Ptx(version), map.values_are_options)
}

fn string_code(feature: Feature, is_option: bool) -> String {
    if is_option { format!("Some(\"{feature}\")") } else { format!("\"{feature}\"") }
}

/// Returns a line of the summary for each CPU to which `new` gives another version than `old`.
fn describe(old: &PtxMap, new: &PtxMap, model: &Model) -> Vec<String> {
    let without_cpu = |map: &PtxMap| {
        let arm = map.arms.iter().find(|arm| arm.cases.iter().any(|case| case.cpu.is_none()));
        arm.and_then(|arm| arm.value)
    };
    let mut lines = Vec::from_iter(change("the default CPU", without_cpu(old), without_cpu(new)));
    for info in model.table.archs {
        let cpu = info.arch;
        lines.extend(change(&cpu.to_string(), old.arm_for(cpu).value, new.arm_for(cpu).value));
    }
    lines
}

fn change(cpu: &str, old: Option<PtxVersion>, new: Option<PtxVersion>) -> Option<String> {
    if old == new {
        return None;
    }
    Some(format!("minimum PTX of {cpu}: {}, was {}", value_name(new), value_name(old)))
}

fn value_name(value: Option<PtxVersion>) -> String {
    value.map_or_else(|| "missing".to_owned(), |version| Feature::Ptx(version).to_string())
}

/// Returns a task for each value in `map` that is wrong, and for each supported CPU whose minimum
/// no LLVM release states.
fn remaining_problems(map: &PtxMap, minimums: &Minimums<'_>) -> Vec<Task> {
    let mut tasks: Vec<Task> = Vec::new();
    for arm in &map.arms {
        for case in &arm.cases {
            let wanted = minimums.wanted(case, arm.value);
            if let Some(cpu) = case.cpu.or(minimums.default_cpu)
                && wanted != arm.value
            {
                let current = value_name(arm.value);
                let what = format!("{cpu} needs {}, and here it is {current}", value_name(wanted));
                tasks.push(Task::fault(&arm.place, what));
            }
        }
    }
    for info in supported_cpus(minimums.model).filter(|info| info.min_ptx.is_none()) {
        let arm = map.arm_for(info.arch);
        let unknown = format!("the minimum PTX of {} is unknown", info.arch);
        tasks.push(if arm.cases.is_empty() || arm.value.is_none() {
            Task::fault(&arm.place, format!("{unknown}; give it an arm by hand"))
        } else {
            Task::reminder(&arm.place, format!("{unknown}, so this value was not checked"))
        });
    }
    tasks
}
