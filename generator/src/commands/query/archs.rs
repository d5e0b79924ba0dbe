//! What to compile for: the archs of `--arch`, or a search among all.

use super::values::ArchList;
use crate::emit::answer::{Answer, Remark};
use crate::runtime::{Arch, CodeKind, Query, Table, Target};

pub fn check_each(table: &Table, list: &ArchList, query: &Query<'_>) -> Answer {
    let mut answer = Answer::default();
    for code in &list.codes {
        let target = table.resolve_code(*code, query);
        answer.add_problems(target.problems());
        answer.add_warnings(target.warnings());
        answer.targets.push(target);
    }
    if query.gpu.is_some() {
        answer.add_warnings(pointer_to_code(list, &answer));
    }
    answer
}

/// A list of what a binary holds needs only one entry to load, and `--arch` asks that of each.
fn pointer_to_code(list: &ArchList, answer: &Answer) -> Option<Remark> {
    let reading = if list.is_like_pytorch {
        "--arch reads 8.0 as PTX, but to PyTorch it is a cubin"
    } else if list.codes.len() > 1
        && answer.targets.iter().any(|target| target.problems.gpu.is_some())
    {
        "under --arch, every arch of the list must run on the GPU"
    } else {
        return None;
    };
    let message = format!("{reading}; to ask whether a binary loads, give its list to --code");
    Some(Remark { kind: "use-code", message })
}

pub fn check_mix(table: &Table, list: &ArchList, query: &Query<'_>) -> Answer {
    let archs: Vec<Arch> = list.codes.iter().map(|code| code.arch).collect();
    let targets = archs.iter().map(|arch| table.resolve(*arch, query)).collect();
    let mut answer = Answer { targets, ..Answer::default() };
    match table.resolve_mix(&archs, query) {
        Ok(combined) => {
            answer.combined = Some(Some(combined.arch));
            answer.add_problems(combined.problems());
            answer.add_warnings(combined.warnings());
            if !archs.contains(&combined.arch) {
                answer.targets.push(combined);
            }
        }
        Err(conflict) => {
            answer.combined = Some(None);
            answer.problems.push(Remark { kind: "no-common-arch", message: conflict.to_string() });
        }
    }
    answer
}

/// The best arch for the GPU or, without one, every arch that meets the limits.
pub fn search(table: &Table, query: &Query<'_>) -> Answer {
    let nearest = table.pick(query);
    let mut answer = Answer::default();
    if query.gpu.is_some() {
        answer.targets.extend(nearest);
        answer.add_warnings(nearest.iter().flat_map(Target::warnings));
    } else {
        answer.targets.extend(table.archs.iter().map(|info| table.resolve(info.arch, query)));
        answer.is_menu = true;
    }
    answer.targets.retain(Target::is_ok);
    if answer.targets.is_empty() {
        answer.add_problems(nearest.iter().flat_map(Target::problems));
    }
    answer
}

/// What is said whichever way the archs were chosen.
pub fn add_remarks(answer: &mut Answer, table: &Table, query: &Query<'_>) {
    let is_cubin = |target: &Target| target.kind == CodeKind::Cubin;
    if !answer.targets.is_empty() && answer.targets.iter().all(is_cubin) {
        answer.add_warnings(table.assumptions(query));
    } else {
        answer.add_warnings(table.warnings(query));
    }
    if let Some(gpu) = query.gpu {
        let specific = table.specific_archs(gpu).map(|arch| table.resolve(arch, query));
        answer.gpu_archs = Some(specific.collect());
    }
}
