//! A toolkit's newest PTX, GPUs, minimums and `runs_on` against its ptxas.

use std::collections::BTreeSet;

use super::Findings;
use crate::diagnostic::{Context, Result};
use crate::model::Model;
use crate::runtime::{Arch, ArchInfo, CudaVersion, PtxVersion, Suffix, Table};
use crate::source::Program;
use crate::threads::in_parallel;

/// The oldest version with `.address_size`, which the test kernel needs.
const OLDEST_PTX: u16 = 23;

struct Ptxas<'p>(&'p Program);

impl Ptxas<'_> {
    /// Whether it assembles an empty kernel.
    fn accepts(&self, version: PtxVersion, target: Arch, gpu: Arch) -> Result<bool> {
        let kernel = format!(
            ".version {version}\n.target {target}\n.address_size 64\n.visible .entry k() {{ ret; }}\n"
        );
        let folder = tempfile::tempdir().context("cannot make a temporary folder")?;
        let (source, cubin) = (folder.path().join("k.ptx"), folder.path().join("k.cubin"));
        std::fs::write(&source, kernel).context("cannot write a temporary file")?;
        let answer = self.0.run(
            &[
                "--gpu-name",
                &gpu.to_string(),
                &source.to_string_lossy(),
                "-o",
                &cubin.to_string_lossy(),
            ],
            "",
        )?;
        // Some releases crash after their diagnostic, which is still a refusal. Silence is not.
        match (
            answer.success && cubin.exists(),
            answer.text.contains("error") || answer.text.contains("fatal"),
        ) {
            (false, false) => Err(self.0.error(format_args!(
                "neither assembled nor refused {target} for {gpu}: {}",
                answer.complaint()
            ))),
            (assembled, _) => Ok(assembled),
        }
    }

    /// The first of `numbers` at which it assembles `arch` for its own GPU.
    fn first_version(
        &self,
        arch: Arch,
        numbers: impl Iterator<Item = u16>,
    ) -> Result<Option<PtxVersion>> {
        for version in numbers.map(PtxVersion::new) {
            if self.accepts(version, arch, arch)? {
                return Ok(Some(version));
            }
        }
        Ok(None)
    }

    /// Its newest PTX and its GPUs. It knows names that `--help` does not list, so ours are tried too.
    fn measure(&self, table: &Table) -> Result<(PtxVersion, BTreeSet<Arch>)> {
        let help = self.0.ask(&["--help"])?;
        let listed = help
            .split('\'')
            .filter(|word| word.starts_with("sm_"))
            .filter_map(|word| word.parse().ok());
        let mut names: BTreeSet<Arch> = listed.collect();
        let ceiling =
            table.ptx.last().map_or(100, |newest| newest.version.number()).saturating_add(30);
        let newest = names
            .first()
            .map(|gpu| self.first_version(*gpu, (OLDEST_PTX..=ceiling).rev()))
            .transpose()?
            .flatten();
        let newest = newest
            .ok_or_else(|| self.0.error("lists no GPU for which it assembles an empty kernel"))?;
        names.extend(table.archs.iter().map(|info| info.arch));
        let gpus = in_parallel(&Vec::from_iter(names), |&gpu| {
            Ok(self.accepts(newest, gpu, gpu)?.then_some(gpu))
        })?;
        Ok((newest, gpus.into_iter().flatten().collect()))
    }
}

pub fn ptxas(program: &Program, model: &Model) -> Result<Findings> {
    let (ptxas, table) = (Ptxas(program), &model.table);
    let banner = program.ask(&["--version"])?;
    let cuda = banner
        .split_once("release ")
        .and_then(|(_, rest)| rest.split([',', '\n']).next()?.parse().ok());
    let cuda: CudaVersion = cuda.ok_or_else(|| {
        program.error("is of an unknown version: `--version` names no CUDA release")
    })?;
    let mut findings = Findings::new(format!("ptxas of CUDA {cuda}"));
    let (newest, gpus) = ptxas.measure(table)?;
    let Some(toolkit) = table.cuda(cuda).filter(|toolkit| toolkit.version == cuda) else {
        findings.compare(
            "toolkit",
            [(
                format!("CUDA {cuda}"),
                "it is unknown".to_owned(),
                format!("its newest PTX is {newest}"),
            )],
        );
        findings.remarks.push(entry_to_add(&ptxas, table, cuda, newest, &gpus)?);
        return Ok(findings);
    };
    findings.compare(
        "newest PTX",
        [(format!("CUDA {cuda}"), toolkit.max_ptx.to_string(), newest.to_string())],
    );
    findings.compare_sets(
        "GPUs",
        &table.archs.iter().filter(|info| info.is_in(cuda)).map(|info| info.arch).collect(),
        &gpus,
    );

    // ptxas ignores a suffix that it does not know, so a `.target` that it predates tells nothing.
    let targets: Vec<&ArchInfo> = table
        .archs
        .iter()
        .filter(|info| info.min_cuda.is_some_and(|first| first <= cuda))
        .collect();
    let plain: Vec<Arch> = gpus.iter().copied().filter(|gpu| gpu.suffix == Suffix::Plain).collect();
    // An `a` target also needs the `a` in the GPU's name.
    let name_for = |target: Arch, gpu: Arch| {
        Some(Arch::new(gpu.number, target.suffix))
            .filter(|named| gpus.contains(named))
            .unwrap_or(gpu)
    };
    let words = |accepted: bool| if accepted { "accepted" } else { "refused" }.to_owned();

    let minimums = targets.iter().filter_map(|info| {
        let gpu = plain.iter().find(|gpu| table.runs_on(info.arch, **gpu))?;
        Some((info.arch, info.min_ptx?, name_for(info.arch, *gpu)))
    });
    let rows = in_parallel(&minimums.collect::<Vec<_>>(), |&(arch, ptx, gpu)| {
        Ok((format!("{arch} at PTX {ptx}"), words(true), words(ptxas.accepts(ptx, arch, gpu)?)))
    })?;
    findings.compare("archs at our minimum PTX", rows);

    let pairs: Vec<(Arch, Arch)> =
        targets.iter().flat_map(|info| plain.iter().map(|gpu| (info.arch, *gpu))).collect();
    let rows = in_parallel(&pairs, |&(arch, gpu)| {
        Ok((
            format!("{arch} for GPU {gpu}"),
            words(table.runs_on(arch, gpu)),
            words(ptxas.accepts(newest, arch, name_for(arch, gpu))?),
        ))
    })?;
    findings.compare("runs_on", rows);
    Ok(findings)
}

fn entry_to_add(
    ptxas: &Ptxas<'_>,
    table: &Table,
    cuda: CudaVersion,
    newest: PtxVersion,
    gpus: &BTreeSet<Arch>,
) -> Result<String> {
    let mut entry = format!(
        "Add to vendor-td/cuda.toml, with `driver.published` if you know it:\n\n[toolkits]\n\"{cuda}\" = {{ max_ptx.measured = \"{newest}\" }}\n\n[archs]\n"
    );
    for &arch in
        gpus.iter().filter(|gpu| table.arch(**gpu).is_none_or(|info| info.min_cuda.is_none()))
    {
        let minimum = ptxas.first_version(arch, OLDEST_PTX..=newest.number())?.unwrap_or(newest);
        entry += &format!(
            "{arch} = {{ min_ptx.measured = \"{minimum}\", first.measured = \"{cuda}\" }}\n"
        );
        if arch.suffix == Suffix::F {
            let mut earlier =
                gpus.iter().filter(|other| other.suffix == Suffix::F && other.number < arch.number);
            let kin = earlier.find_map(|other| {
                ptxas
                    .accepts(newest, *other, arch)
                    .map(|runs| runs.then_some(other.plain()))
                    .transpose()
            });
            let family = kin
                .transpose()?
                .map_or("a family of its own".to_owned(), |kin| format!("the family of {kin}"));
            entry += &format!("# In `families`, put {} in {family}.\n", arch.plain());
        }
    }
    if let Some(previous) = table.cuda(cuda).map(|toolkit| toolkit.version) {
        for info in table.archs.iter().filter(|info| info.is_in(cuda) && !gpus.contains(&info.arch))
        {
            entry += &format!(
                "# {} is dropped: add `last.measured = \"{previous}\"` to its entry.\n",
                info.arch
            );
        }
    }
    Ok(entry)
}
