//! The values of `query`'s flags, where a runtime type alone would lose something.

use std::cmp::Reverse;
use std::str::FromStr;

use itertools::Itertools;

use crate::diagnostic::{Diagnostic, Result, list};
use crate::runtime::{Arch, Code, FeatureFlag, Instruction, ParseError, Spelling, Table, before};

/// `--arch`: PTX for each arch, or a cubin where it ends in `-real`.
#[derive(Clone, Default)]
pub struct ArchList {
    pub codes: Vec<Code>,
    /// Whether an item is written as in `TORCH_CUDA_ARCH_LIST`, where `8.0` means a cubin.
    pub is_like_pytorch: bool,
}

impl ArchList {
    pub fn joined(lists: &[ArchList]) -> ArchList {
        ArchList {
            codes: lists.iter().flat_map(|list| list.codes.clone()).collect(),
            is_like_pytorch: lists.iter().any(|list| list.is_like_pytorch),
        }
    }
}

impl FromStr for ArchList {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<ArchList, String> {
        let explain = |error: ParseError| format!("{error}; for what a binary holds, use --code");
        let mut list = ArchList::default();
        for item in Arch::list_items(text) {
            let arch: Arch = item.parse().map_err(explain)?;
            let is_real = before(item, &["-real"]).is_some();
            list.codes.push(if is_real { Code::cubin(arch) } else { Code::ptx(arch) });
            list.is_like_pytorch |= item.contains('.');
        }
        if list.codes.is_empty() {
            // This fails, with the spellings that would do.
            text.parse::<Arch>().map_err(explain)?;
        }
        Ok(list)
    }
}

#[derive(Clone)]
pub struct FeatureList(pub Vec<FeatureFlag>);

impl FromStr for FeatureList {
    type Err = ParseError;

    fn from_str(text: &str) -> std::result::Result<FeatureList, ParseError> {
        let items = text.split([',', ';']).flat_map(str::split_whitespace);
        items.map(FeatureFlag::from_str).try_collect().map(FeatureList)
    }
}

/// `--gpu`. It may be newer than the tables, so a slip must be told from a future GPU.
#[derive(Clone)]
pub struct GpuName {
    arch: Arch,
    has_dot: bool,
}

/// With no dot, a number from here on is a value of `__CUDA_ARCH__` or a product's name.
const FIRST_UNLIKELY_GPU: u16 = 200;

const FINDING_THE_GPU: &str =
    "`nvidia-smi --query-gpu=compute_cap --format=csv` prints it, and --native reads it";

impl GpuName {
    pub fn checked(&self, table: &Table) -> Result<Arch> {
        let gpu = self.arch.plain();
        if gpu != self.arch {
            must_exist(table, self.arch)?;
        }
        if self.has_dot || gpu.number < FIRST_UNLIKELY_GPU || table.arch(gpu).is_some() {
            return Ok(gpu);
        }
        let mut message = format!("{} is no compute capability", gpu.number);
        if let Some(meant) = of_cuda_arch_macro(table, gpu) {
            message += &format!(": did you mean {}?", meant.spelled(Spelling::Capability));
        }
        Err(Diagnostic::error(message).help(FINDING_THE_GPU))
    }
}

impl FromStr for GpuName {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<GpuName, String> {
        let Ok(arch) = text.parse() else {
            return Err(format!("expected a compute capability such as 8.6; {FINDING_THE_GPU}"));
        };
        Ok(GpuName { arch, has_dot: text.contains('.') })
    }
}

/// sm_86 for 860.
fn of_cuda_arch_macro(table: &Table, typed: Arch) -> Option<Arch> {
    let meant = Arch::new(typed.number / 10, typed.suffix);
    let is_known = typed.number.is_multiple_of(10) && table.arch(meant).is_some();
    is_known.then_some(meant)
}

pub fn must_exist(table: &Table, arch: Arch) -> Result<()> {
    if table.arch(arch).is_some() {
        return Ok(());
    }
    let error = Diagnostic::error(format!("no such arch: no known LLVM or toolkit has {arch}"));
    if let Some(meant) = of_cuda_arch_macro(table, arch) {
        return Err(error.help(format!("did you mean {meant}?")));
    }
    let known = table.archs.iter().map(|info| info.arch);
    let nearest = known.min_set_by_key(|other| other.number.abs_diff(arch.number));
    Err(error.help(format!("the nearest: {}", list(nearest))))
}

/// `--needs`, each of whose values is a list.
pub fn instructions(table: &Table, values: &[String]) -> Result<Vec<Instruction>> {
    let mut needs = Vec::new();
    for value in values {
        let names: Vec<&str> = value.split([',', ';']).flat_map(str::split_whitespace).collect();
        if names.is_empty() {
            return Err(Diagnostic::error("--needs expects names such as wgmma or cp.async"));
        }
        for name in names {
            needs.push(table.instruction(name).ok_or_else(|| unknown_instruction(table, name))?);
        }
    }
    Ok(needs)
}

fn unknown_instruction(table: &Table, typed: &str) -> Diagnostic {
    let names = table.instructions.iter().map(|instruction| instruction.name());
    let nearest = list(nearest_names(&typed.to_lowercase(), names));
    let others = "`needs FILE.ptx --ptxas PATH` measures any code";
    let help = if nearest.is_empty() {
        format!("generated/docs/instructions.md lists the names; {others}")
    } else {
        format!("the nearest: {nearest}; {others}")
    };
    Diagnostic::error(format!("the tables have no instruction {typed:?}")).help(help)
}

/// The names that are spelled out in `typed`, the most specific first, and those that it is the
/// start of; or else those that it may be a slip for.
fn nearest_names<'n>(typed: &str, names: impl Iterator<Item = &'n str>) -> Vec<&'n str> {
    const MOST: usize = 5;
    const LEAST_SIMILARITY: f32 = 0.5;

    let names: Vec<&str> = names.collect();
    let spelled_out = names.iter().filter(|name| is_spelled_out_in(name, typed));
    let spelled_out = spelled_out.sorted_by_key(|name| Reverse(name.split('.').count()));
    let longer = names.iter().filter(|name| name.starts_with(&format!("{typed}.")));
    let forms: Vec<&str> = spelled_out.chain(longer).copied().collect();
    if !forms.is_empty() {
        return forms;
    }
    similar::get_close_matches(typed, &names, MOST, LEAST_SIMILARITY)
}

/// As `cvt.e4m3x2` is in `cvt.rn.satfinite.e4m3x2.f32`: the same operation, with more qualifiers.
fn is_spelled_out_in(name: &str, opcode: &str) -> bool {
    let written: Vec<&str> = opcode.split(['.', ':']).collect();
    let wanted: Vec<&str> = name.split('.').collect();
    wanted.first() == written.first() && wanted.iter().all(|part| written.contains(part))
}
