//! The generated pages.

use super::markdown::{names, table};
use super::{or_unknown, title};
use crate::diagnostic::list;
use crate::model::{Fact, Model};
use crate::runtime::{ArchInfo, Feature, Spelling, Suffix};

fn llvm(model: &Model, feature: Feature, majors: &[u16]) -> String {
    match majors {
        [] if model.in_llvm(feature) => "unknown".to_owned(),
        [] => "none".to_owned(),
        _ => list(majors),
    }
}

fn runs_on(model: &Model, info: &ArchInfo) -> String {
    let own = info.arch.plain();
    if info.arch.suffix == Suffix::Plain {
        return format!("{} and newer", own.spelled(Spelling::Capability));
    }
    let mut gpus: Vec<_> = model
        .cuda
        .family
        .keys()
        .copied()
        .chain([own])
        .chain(info.renamed_to.map(|new| new.plain()))
        .collect();
    gpus.retain(|gpu| model.table.runs_on(info.arch, *gpu));
    gpus.sort();
    gpus.dedup();
    let unknown = if info.arch.suffix == Suffix::F && info.family.is_none() {
        "; others unknown"
    } else {
        ""
    };
    list(gpus.iter().map(|gpu| gpu.spelled(Spelling::Capability))) + unknown
}

pub fn archs(model: &Model) -> String {
    let rows = model.table.archs.iter().map(|info| {
        let toolkits = match (info.min_cuda, info.max_cuda) {
            (Some(first), None) => format!("{first} and newer"),
            (first, Some(last)) => format!("{} to {last}", or_unknown(first)),
            (None, None) => "unknown".to_owned(),
        };
        let remarks = [
            info.tegra.then(|| "Tegra".to_owned()),
            info.renamed_to.map(|new| format!("later called `{new}`")),
            model
                .alias_of(info.arch)
                .map(|target| format!("an alias of `{target}` in the newest LLVM")),
        ];
        [
            format!("`{}`", info.arch),
            or_unknown(info.min_ptx),
            toolkits,
            or_unknown(info.min_driver),
            llvm(model, Feature::Arch(info.arch), info.llvm),
            runs_on(model, info),
            list(remarks.into_iter().flatten()),
        ]
    });
    format!(
        "\
# Architectures

![The compatibility order](order.svg)

Plain PTX runs on any GPU with that number or a higher one. `f` PTX runs within its family, and `a`
PTX on that GPU only. A toolkit that has dropped a GPU still accepts its arch as a `.target`.

The table covers {}, and the [toolkits](toolkits.md) from
{} on; the oldest of each stands for \"or earlier\". Drivers are published figures for Linux.

{}",
        list(model.releases.iter().map(title)),
        or_unknown(model.table.cuda.first().map(|info| info.version)),
        table(
            ["Arch", "Minimum PTX", "Toolkits", "Minimum driver", "LLVM", "Runs on", "Remarks"],
            rows
        )
    )
}

pub fn toolkits(model: &Model) -> String {
    let rows =
        model.table.cuda.iter().zip(model.cuda.toolkits.values()).map(|(info, (toolkit, _))| {
            let with = |end: fn(&ArchInfo) -> Option<_>| {
                list(
                    model
                        .table
                        .archs
                        .iter()
                        .filter(|arch| end(arch) == Some(info.version))
                        .map(|arch| format!("`{}`", arch.arch)),
                )
            };
            [
                info.version.to_string(),
                format!("{} ({})", info.max_ptx, toolkit.max_ptx.source()),
                or_unknown(
                    toolkit
                        .driver
                        .map(|driver| format!("{} ({})", driver.value(), driver.source())),
                ),
                or_unknown(info.clang_ptx),
                with(|arch| arch.min_cuda),
                with(|arch| arch.max_cuda),
            ]
        });
    let versions = model.table.ptx.iter().map(|info| {
        let majors = llvm(model, Feature::Ptx(info.version), info.llvm);
        [info.version.to_string(), or_unknown(info.min_cuda), or_unknown(info.min_driver), majors]
    });
    format!(
        "\
# Toolkits and drivers

![Which toolkit supports which arch](toolkits.svg)

A driver compiles PTX up to the version of the toolkit that it shipped with. CUDA's minor-version
compatibility covers cubins, not PTX. \"Measured\" is from that toolkit's ptxas, and \"published\" from
NVIDIA's release notes. clang's choices are those of {}.

{}
## PTX versions

{}",
        or_unknown(model.clang().map(title)),
        table(["CUDA", "Newest PTX", "Linux driver", "clang chooses", "First with", "Last with"], rows),
        table(["PTX", "Minimum CUDA", "Minimum driver", "LLVM"], versions),
    )
}

pub fn disagreements(model: &Model) -> String {
    let clang = model.table.cuda.iter().filter_map(|info| {
        let chosen = info.clang_ptx.filter(|chosen| *chosen != info.max_ptx)?;
        Some([info.version.to_string(), chosen.to_string(), info.max_ptx.to_string()])
    });
    let minimums = model.table.archs.iter().filter_map(|info| {
        let (stated, ptxas) = model
            .stated_minimum(info.arch)
            .zip(model.cuda.gpu(info.arch)?.min_ptx.map(Fact::value))?;
        (stated != ptxas)
            .then(|| [format!("`{}`", info.arch), stated.to_string(), ptxas.to_string()])
    });
    let newest = model.releases.last();
    let archs = || model.table.archs.iter();
    let dropped = archs().filter(|info| {
        info.max_cuda.is_some() && newest.is_some_and(|release| release.cpus.contains(&info.arch))
    });
    let all = archs()
        .map(|info| Feature::Arch(info.arch))
        .chain(model.table.ptx.iter().map(|info| Feature::Ptx(info.version)));
    format!(
        "\
# Where clang or LLVM disagree with ptxas

## clang's PTX version is not the toolkit's newest

These are the choices of clang in {}. It gives a toolkit newer than its last row the
version of that row. Pass `--cuda-feature=+ptxNN` for another.

{}
## LLVM's minimum PTX is not ptxas's

Our tables use LLVM's.

{}
## LLVM has archs that CUDA has dropped

{} emits PTX for these, but the newest toolkit does not assemble for their GPUs:
{}.

## CUDA has what no LLVM release here has

{}.
",
        or_unknown(model.clang().map(title)),
        table(["CUDA", "clang chooses", "ptxas accepts"], clang),
        table(["Arch", "LLVM", "ptxas"], minimums),
        or_unknown(newest.map(title)),
        names(dropped.map(|info| info.arch)),
        names(all.filter(|feature| !model.in_llvm(*feature))),
    )
}

pub fn rust(model: &Model) -> String {
    let baseline = match model.settings.baseline.0 {
        Some((arch, ptx)) => format!("starts at `{arch}` and PTX {ptx}"),
        None => "has every arch and PTX version of LLVM".to_owned(),
    };
    include_str!("rust.md.in").replace("@BASELINE@", &baseline)
}
