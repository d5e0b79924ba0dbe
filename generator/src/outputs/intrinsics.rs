//! Generates `nvptx-intrinsics.json`, which says on which architectures and PTX versions each NVVM
//! intrinsic works in each LLVM release. Many intrinsics have the same requirements, so each
//! distinct set is listed once under `answers`, and the intrinsics refer to it by ID.

use std::collections::BTreeMap;

use serde::Serialize;

use super::bounds::Bounds;
use super::json::{array, line, object};
use crate::llvm::source::Tag;
use crate::measure::intrinsics::{Answer, Measurement, NameKind};
use crate::runtime::CudaVersion;

#[derive(Serialize)]
struct ReleaseRow {
    major: u16,
    llvm: Tag,
    ptxas: CudaVersion,
    tried: Bounds,
}

#[derive(Serialize)]
struct AnswerRow<'a> {
    id: String,
    selects: Option<Bounds>,
    works: Option<Bounds>,
    not_measured: Option<&'a str>,
}

#[derive(Default, Serialize)]
struct NameRow {
    name: String,
    /// Maps the major version of each LLVM that has this intrinsic to the `id` of the [`AnswerRow`]
    /// that says where it works.
    answers: BTreeMap<u16, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    upgraded_in: Vec<u16>,
}

pub fn json(measurements: &BTreeMap<u16, Measurement>, comment: &str) -> String {
    let mut releases: Vec<ReleaseRow> = Vec::new();
    let mut answers: Vec<AnswerRow<'_>> = Vec::new();
    let mut names: BTreeMap<&str, NameRow> = BTreeMap::new();
    for (&major, Measurement { llvm, ptxas, tried, groups }) in measurements {
        releases.push(ReleaseRow { major, llvm: *llvm, ptxas: *ptxas, tried: tried.into() });
        for (index, group) in groups.iter().enumerate() {
            let id = format!("{major}/{index}");
            for member in &group.members {
                let blank = || NameRow { name: member.full_name(), ..NameRow::default() };
                let row = names.entry(&member.name).or_insert_with(blank);
                row.answers.insert(major, id.clone());
                if member.kind == NameKind::Upgraded {
                    row.upgraded_in.push(major);
                }
            }
            answers.push(answer_row(id, &group.answer));
        }
    }
    object(&[
        ("comment", line(&comment)),
        ("schema", line(&1)),
        ("releases", array(releases)),
        ("answers", array(answers)),
        ("intrinsics", array(names.values())),
    ])
}

fn answer_row(id: String, answer: &Answer) -> AnswerRow<'_> {
    let gates = answer.gates();
    AnswerRow {
        id,
        selects: gates.map(|gates| Bounds::from(&gates.selects)),
        works: gates.map(|gates| Bounds::from(&gates.works)),
        not_measured: match answer {
            Answer::NotProbed(why) => Some(why),
            Answer::Gated(_) => None,
        },
    }
}
