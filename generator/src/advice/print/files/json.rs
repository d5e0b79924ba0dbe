//! Formats the report of the `inspect` command as JSON, for `inspect --json`.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::advice::answer::{
    FatBinaryEntry, FilesReport, Group, JudgedFile, Loading, Loads, Remark,
};
use crate::runtime::{Arch, CodeKind};

/// A serializable view of the `inspect` report. The JSON for each inspected file is built only when
/// that file is written, to save memory when there are many files.
#[derive(Serialize)]
pub struct FilesJson<'r> {
    #[serde(serialize_with = "files")]
    files: &'r FilesReport,
    ok: bool,
    problems: Vec<Remark>,
    warnings: &'r [Remark],
}

pub fn json(report: &FilesReport) -> FilesJson<'_> {
    let problems = [&report.errors[..], &report.problems].concat();
    FilesJson { files: report, ok: report.is_ok(), problems, warnings: &report.warnings }
}

fn files<S: Serializer>(report: &&FilesReport, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(report.files.iter().map(|judged| file(judged, &report.gpus)))
}

fn file(judged: &JudgedFile, gpus: &[Arch]) -> Value {
    let groups: Vec<Value> = judged.file.groups.iter().map(group).collect();
    let gpus: Vec<Value> = gpus.iter().zip(&judged.on_gpus).map(on_gpu).collect();
    json!({ "path": judged.file.path, "groups": groups, "gpus": gpus })
}

fn group(group: &Group) -> Value {
    let code: Vec<Value> = group.entries.iter().map(entry).collect();
    json!({
        "count": group.count,
        "empty": group.empty,
        "relocatable": group.is_relocatable,
        "zstd": group.images().any(|image| image.is_zstd),
        "cuda": group.toolkit(),
        "code": code,
    })
}

fn entry(entry: &FatBinaryEntry) -> Value {
    match entry {
        FatBinaryEntry::Image(image) if image.code.kind == CodeKind::Ptx => {
            json!({ "arch": image.code.arch, "kind": "ptx", "version": image.ptx })
        }
        FatBinaryEntry::Image(image) => json!({ "arch": image.code.arch, "kind": "cubin" }),
        FatBinaryEntry::Lto(arch) => json!({ "arch": arch, "kind": "lto" }),
        FatBinaryEntry::Unknown { kind, arch } => {
            json!({ "arch": format!("sm_{arch}"), "kind": "unknown", "number": kind })
        }
    }
}

fn on_gpu((gpu, loading): (&Arch, &Loading)) -> Value {
    let (loads, by) = match loading.loads {
        Loads::All(kind) => ("all", Some(kind.to_string())),
        Loads::Some => ("some", None),
        Loads::None => ("none", None),
        Loads::Unknown => ("unknown", None),
    };
    json!({ "gpu": gpu, "loads": loads, "by": by, "min_driver": loading.min_driver })
}
