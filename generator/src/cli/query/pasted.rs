//! Extracts the list of archs from the text that a user pastes as the value of `--code`. That may
//! be a plain list, an nvcc command, the assignment of a build variable, or the output of
//! cuobjdump.

use itertools::Itertools;
use regex_lite::Regex;

use crate::advice::answer::{Binary, Kind, Remark};
use crate::runtime::{Arch, Code, CodeList, CudaVersion, Spelling, Suffix, Table};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::input::with_plain_spaces;

pub const ABOUT_NATIVE: &str = "`native` is whatever GPU the building machine has: name that GPU's \
    arch, or use --native to ask about this machine";

/// Parses the pasted `text` as a list of cubins and PTX. `cuda` is the toolkit that gives a meaning
/// to keywords such as `all-major`. Anything doubtful in the text is added to `warnings`.
pub fn code_list(
    table: &Table,
    text: &str,
    cuda: Option<CudaVersion>,
    warnings: &mut Vec<Remark>,
) -> Result<CodeList> {
    let text = &with_plain_spaces(text);
    let list = if table.parse_code(text, cuda).is_ok() {
        text.to_owned()
    } else if let Some(list) = of_cuobjdump(text) {
        let message = "cuobjdump's list drops the `f` of an arch, and joins fat binaries that may \
                       differ; `inspect FILE` reads the file itself";
        warnings.push(Remark::new(Kind::Listing, message));
        list
    } else {
        let found = of_bazel(text).or_else(|| of_nvcc(text)).or_else(|| of_variable(text));
        found.unwrap_or_else(|| text.to_owned())
    };
    if pattern(r"(?i)\bnative\b").is_match(&list) {
        return Err(Diagnostic::error("cannot read --code").help(ABOUT_NATIVE));
    }
    if list.is_empty() && !text.trim().is_empty() {
        let help = "nvcc then builds for its default, which `nvcc --help` names under -arch";
        return Err(Diagnostic::error("the command in --code names no arch").help(help));
    }
    if list.contains("lto_") {
        warnings.push(Remark::new(Kind::Lto, "LTO code is left out, as no driver loads it"));
    }
    warnings.extend(meanings_of_blackwell(&list));
    table.parse_code(&list, cuda).context("cannot read --code")
}

/// Whether `text` has a `--compress-mode` flag that makes nvcc or fatbinary compress with zstd. If
/// the flag is repeated, the last one wins.
pub fn asks_for_zstd(text: &str) -> bool {
    let modes = pattern(r#"-compress-mode[=\s,"']+(\w+)"#);
    modes.captures_iter(text).last().is_some_and(|mode| ["size", "balance"].contains(&&mode[1]))
}

/// The problems that come from how the pasted `text` is written, rather than from the archs in it.
/// `binary` is the answer for those archs.
pub fn problems(table: &Table, text: &str, binary: &Binary) -> Vec<Remark> {
    let text = &with_plain_spaces(text);
    let mut problems = misspelt(text);
    for &(gpu, code) in &binary.gpus {
        problems.extend(code.and_then(|code| doubt_of_listing(table, text, code, gpu)));
    }
    problems
}

/// Returns a problem for each spelling that is refused by the tool whose variable `text` assigns,
/// such as `8.6` in `CMAKE_CUDA_ARCHITECTURES`, or `86` in `TORCH_CUDA_ARCH_LIST`.
fn misspelt(text: &str) -> Vec<Remark> {
    let tools = [
        (
            "CMake",
            "CMAKE_CUDA_ARCHITECTURES|CUDAARCHS",
            r"^\d+[af]?(-real|-virtual)?$",
            Spelling::Cmake,
        ),
        ("PyTorch", "TORCH_CUDA_ARCH_LIST", r"^\d+\.\d[af]?(\+PTX)?$", Spelling::Capability),
    ];
    let mut messages = Vec::new();
    for (tool, variable, valid_form, spelling) in tools {
        let Some(value) = value_of(variable, text) else { continue };
        if value.trim_end_matches(',').contains(',') {
            messages.push(format!("{tool} refuses a comma in its list; it separates with `;`"));
        }
        let valid_form = pattern(valid_form);
        for item in value.split([';', ',', ' ']).filter(|item| !valid_form.is_match(item)) {
            let (name, plus) = item.split_once('+').unwrap_or((item, ""));
            if let Ok(arch) = name.parse::<Arch>() {
                let has_ptx = spelling == Spelling::Capability && !plus.is_empty();
                let ptx = if has_ptx { "+PTX" } else { "" };
                let right = arch.spelled(spelling);
                messages.push(format!("{tool} refuses {item:?}; it spells that `{right}{ptx}`"));
            } else if spelling == Spelling::Cmake && !["", "all", "all-major"].contains(&item) {
                messages.push(format!("{tool} refuses {item:?}; it takes numbers such as `86`"));
            }
        }
    }
    messages.into_iter().map(|message| Remark::new(Kind::Spelling, message)).collect()
}

/// Returns a problem if `text` is cuobjdump's listing, and the listing does not settle that every
/// kernel can use `code`, which is the entry that would load on `gpu`.
fn doubt_of_listing(table: &Table, text: &str, code: Code, gpu: Arch) -> Option<Remark> {
    let counts = cuobjdump_items(text).into_iter().counts();
    let most = counts.values().max()?;
    let family = Arch::new(code.arch.number, Suffix::F);
    let may_be_of_family = code == Code::ptx(code.arch.plain()) && table.arch(family).is_some();
    let doubt = if counts.get(&code.to_string())? < most {
        format!("only some of the file's fat binaries hold the {}", code.in_words())
    } else if may_be_of_family && !table.runs_on(family, gpu) {
        format!("cuobjdump's list does not tell {} PTX from {family} PTX", code.arch)
    } else {
        return None;
    };
    Some(Remark::new(Kind::Listing, format!("{doubt}; `inspect FILE` reads the file itself")))
}

/// Returns a warning if `list` uses PyTorch's name `Blackwell`, which stands for different archs in
/// different releases.
fn meanings_of_blackwell(list: &str) -> Option<Remark> {
    let meanings = match pattern(r"(?i)\bblackwell(\s*\+tegra)?").captures(list)?.get(1) {
        Some(_) => "Blackwell+Tegra is 11.0 in PyTorch's newer releases, and 10.1 in its CMake",
        None => {
            "Blackwell is 10.0;10.3;12.0;12.1+PTX in PyTorch's newer releases, \
             and 10.0;12.0+PTX in older ones and in its CMake"
        }
    };
    let message = format!("{meanings}; it is taken for the first that the toolkit builds");
    Some(Remark::new(Kind::Spelling, message))
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// Converts the output of cuobjdump's `--list-elf` and `--list-ptx` into a list such as `sm_80
/// compute_90`. Returns `None` if `text` is no such output.
fn of_cuobjdump(text: &str) -> Option<String> {
    Some(cuobjdump_items(text).iter().unique().join(" ")).filter(|list| !list.is_empty())
}

/// One item for each line of cuobjdump's listing in `text`. The line `ELF file 1: x.1.sm_80.cubin`
/// gives `sm_80`, and `PTX file 1: x.1.sm_90.ptx` gives `compute_90`.
fn cuobjdump_items(text: &str) -> Vec<String> {
    let line = pattern(r"(?:ELF|PTX) file\s+\d+: .*?\.sm_(\w+)\.(cubin|ptx)\b");
    let items = line.captures_iter(text).map(|parts| match &parts[2] {
        "cubin" => format!("sm_{}", &parts[1]),
        _ => format!("compute_{}", &parts[1]),
    });
    items.collect()
}

/// The value of the last assignment in `text` to a variable whose name matches the regular
/// expression `name`.
fn value_of<'t>(name: &str, text: &'t str) -> Option<&'t str> {
    // An unquoted value continues over spaces for as long as the next word looks like an arch.
    let bare = r#"[^\s"')]+(?:[ \t]+(?:\d|sm_|compute_)[^\s"')]*)*"#;
    let assignment =
        format!(r#"(?:{name})(?::\w+)?["'\]]*(?:\s*[=:]\s*|\s+)(?:"([^"]*)"|'([^']*)'|({bare}))"#);
    let parts = pattern(&assignment).captures_iter(text).last()?;
    Some(parts.iter().skip(1).flatten().next()?.as_str())
}

/// Converts the value of Bazel's `HERMETIC_CUDA_COMPUTE_CAPABILITIES`, or of its older `TF_` name,
/// into spellings that `parse_code` reads.
///
/// In Bazel, `compute_90` and `9.0` both mean a cubin plus PTX. But if every item has a dot, only
/// the item that sorts last as a string gets PTX.
fn of_bazel(text: &str) -> Option<String> {
    let value = value_of("(?:HERMETIC|TF)_CUDA_COMPUTE_CAPABILITIES", text)?;
    let items: Vec<&str> = value.split([',', ' ']).filter(|item| !item.is_empty()).collect();
    let is_all_dotted = items.iter().all(|item| item.contains('.'));
    let last = items.iter().max_by_key(|item| item.replace('.', ""))?;
    let in_our_words = |item: &&str| match item.strip_prefix("compute_") {
        Some(number) => format!("sm_{number} compute_{number}"),
        None if item.contains('.') && (item == last || !is_all_dotted) => format!("{item}+PTX"),
        None => item.to_string(),
    };
    Some(items.iter().map(in_our_words).join(" "))
}

/// If `text` is an nvcc command or an assignment of its flags, returns the flags that name archs. A
/// flag directly after `-Xptxas` or another `-X` option is skipped, because nvcc passes it on to
/// another program.
fn of_nvcc(text: &str) -> Option<String> {
    let flag = pattern(
        r#"(?:^|[\s"'])(-X\w+\s+)?(--?(?:gencode|generate-code|arch|gpu-architecture|code|gpu-code)[=\s]\s*\S+)"#,
    );
    let for_nvcc = flag.captures_iter(text).filter(|parts| parts.get(1).is_none());
    let flags = for_nvcc.map(|parts| parts[2].to_owned()).join(" ");
    let is_command =
        pattern(r#"(?i)(?:^|[\s/\\"'])nvcc(?:\.exe)?["']?\s|FLAGS\s*\+?="#).is_match(text);
    let has_variable = flags.is_empty() && of_variable(text).is_some();
    (is_command && !has_variable).then_some(flags)
}

fn of_variable(text: &str) -> Option<String> {
    let names = "TORCH_CUDA_ARCH_LIST|CMAKE_CUDA_ARCHITECTURES|CUDAARCHS";
    value_of(names, text).map(str::to_owned)
}
