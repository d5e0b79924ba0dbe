//! Reads rustc's target specifications in their JSON form, and checks that LLVM has the CPU and the
//! features that each one names.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::lookup::Lookup;
use super::{Finding, Kind, Line};
use crate::rustc::mapping::{Mapping, Outcome};
use crate::rustc::targets::{LlvmTarget, arch_named};
use crate::support::diagnostic::{Diagnostic, Result, Text};
use crate::support::input::read_text;
use crate::support::program::Program;

/// The values of a target specification's `cpu` field that do not name a particular CPU, and so are
/// not looked up in LLVM.
const NO_CPU: [&str; 3] = ["", "generic", "native"];
/// The entries of a target specification's `features` field that rustc handles itself and never
/// passes to LLVM.
const NO_FEATURE: [&str; 2] = ["+crt-static", "-crt-static"];

/// The first rustc version (1.91) that applies the implications in its own feature table to a
/// target's default features. For a target with only `+relaxed-simd`, `--print cfg` shows the
/// implied `simd128` in 1.91 but not in 1.90.
const FOLLOWS_OWN_TABLE_FROM: [u32; 2] = [1, 91];
/// The first rustc version (1.93) for which `--print cfg` shows `exception-handling` on
/// wasm32-unknown-emscripten, the only built-in WebAssembly target that unwinds.
const WASM_EXCEPTIONS_FROM: [u32; 2] = [1, 93];

pub struct Spec {
    pub name: String,
    pub line: Line,
    /// The version of the rustc that printed this specification, such as `1.96.0`. `None` if it was
    /// read from a file.
    pub rustc_version: Option<String>,
    fields: Fields,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct Fields {
    arch: String,
    llvm_target: Option<String>,
    cpu: Option<String>,
    #[serde(default)]
    features: String,
    #[serde(default)]
    need_explicit_cpu: bool,
    data_layout: Option<String>,
    llvm_abiname: Option<String>,
    #[serde(default)]
    is_like_wasm: bool,
    panic_strategy: Option<String>,
}

/// Runs `rustc --version` and returns the version number, such as `1.96.0`. Returns `unknown` if
/// the output has none.
pub fn version(rustc: &Program) -> Result<String> {
    let banner = rustc.ask(&["--version"])?;
    let named = banner.lines().find_map(|line| line.strip_prefix("rustc "));
    Ok(named.and_then(|rest| rest.split([' ', '-']).next()).unwrap_or("unknown").to_owned())
}

/// Runs `rustc` to get the specifications of all its built-in targets. `built` is its version
/// number, such as `1.96.0`.
pub fn of_rustc(rustc: &Program, built: &str) -> Result<Vec<Spec>> {
    let json = rustc.ask(&["-Zunstable-options", "--print", "all-target-specs-json"])?;
    // rustup may print messages before the JSON.
    let start = json.find('{').unwrap_or(0);
    let mut specs = parse(&Text::new("all-target-specs-json", &json[start..]))?;
    specs.iter_mut().for_each(|spec| spec.rustc_version = Some(built.to_owned()));
    Ok(specs)
}

/// Returns a warning if `built`, the version of the program `rustc`, differs from the version of
/// the rust source tree at `checkout`. The target specifications that were read from that program
/// may then differ from those in the source tree.
pub fn warning_of_other_version(
    rustc: &Program,
    built: &str,
    checkout: &Path,
) -> Result<Option<Diagnostic>> {
    let Some(stated) = read_text(&checkout.join("src/version"))? else {
        let message = "the checkout has no src/version, so the specs may be of another rustc";
        return Ok(Some(Diagnostic::note(message)));
    };
    let stated = stated.content.trim();
    if built == stated {
        return Ok(None);
    }
    let message = format!(
        "the specs are those of {}, which is rustc {built}, but the checkout is {stated}",
        rustc.path.display()
    );
    let help = "for the checkout's own specs, name a rustc that was built from it";
    Ok(Some(Diagnostic::warning(message).help(help)))
}

/// Parses a JSON file that holds either one target specification, or a map from target names to
/// specifications. A single specification takes its name from the file.
pub fn parse(text: &Arc<Text>) -> Result<Vec<Spec>> {
    let refusal = |what: String| {
        Diagnostic::error(format!("{} {what}", text.name))
            .help("give a target's JSON, or what `--print all-target-specs-json` prints")
    };
    // A `RawValue` is a slice of the file, so its address gives its position without a search.
    let by_name: BTreeMap<String, &RawValue> = serde_json::from_str(&text.content)
        .map_err(|error| refusal(format!("is no JSON object: {error}")))?;
    if by_name.is_empty() {
        return Err(refusal("holds no target".to_owned()));
    }
    let path = Path::new(&text.name);
    let spec = |name: String, json: &str| {
        let fields =
            serde_json::from_str(json).and_then(serde_json::from_value).map_err(|error| {
                refusal(format!("has no spec that we can read for {name}: {error}"))
            })?;
        // The last quote before the specification closes the target's name.
        let start = json.as_ptr().addr() - text.content.as_ptr().addr();
        let place = text.place(text.content[..start].rfind('"').unwrap_or(0));
        let line = Line::of(&place, path.parent().unwrap_or(path));
        Ok(Spec { name, line, rustc_version: None, fields })
    };
    if by_name.values().all(|json| json.get().starts_with('{')) {
        return by_name.into_iter().map(|(name, json)| spec(name, json.get())).collect();
    }
    let name = path.file_stem().unwrap_or_default().display().to_string();
    Ok(vec![spec(name, &text.content)?])
}

impl Spec {
    /// Returns the target's architecture as a variant of rustc's enum `Arch`, such as `X86_64`,
    /// with the LLVM back end for it. Returns `None` for an architecture that this program does not
    /// know.
    pub fn arch(&self) -> Option<(&'static str, &'static LlvmTarget)> {
        arch_named(&self.fields.arch)
    }

    /// The CPU that rustc passes to LLVM for this target by default. `None` if the target requires
    /// `-Ctarget-cpu`.
    pub fn cpu(&self) -> Option<&str> {
        let cpu = self.fields.cpu.as_deref().unwrap_or("generic");
        Some(cpu).filter(|_| !self.fields.need_explicit_cpu)
    }

    pub fn triple(&self) -> Option<&str> {
        self.fields.llvm_target.as_deref()
    }

    pub fn data_layout(&self) -> Option<&str> {
        self.fields.data_layout.as_deref()
    }

    /// The ABI that rustc passes to LLVM for this target, such as `elfv2`, if it passes one.
    pub fn abi(&self) -> Option<&str> {
        self.fields.llvm_abiname.as_deref().filter(|abi| !abi.is_empty())
    }

    /// Whether the rustc that this specification comes from also enables the features that the
    /// target's default features imply in rustc's feature table.
    pub fn follows_own_table(&self) -> bool {
        self.is_of_rustc_from(FOLLOWS_OWN_TABLE_FROM)
    }

    /// Whether rustc's `llvm_features_by_flags` adds `+exception-handling` for this target. It does
    /// so on WebAssembly if panics unwind, which is the default.
    pub fn uses_wasm_exceptions(&self) -> bool {
        let unwinds = self.fields.panic_strategy.as_deref().is_none_or(|how| how == "unwind");
        self.fields.is_like_wasm && unwinds && self.is_of_rustc_from(WASM_EXCEPTIONS_FROM)
    }

    /// Whether this specification comes from the rustc version `first` or a newer one. If its version
    /// is unknown, it is taken to be new.
    fn is_of_rustc_from(&self, first: [u32; 2]) -> bool {
        let parts = self.rustc_version.iter().flat_map(|version| version.split('.'));
        let numbers: Vec<u32> = parts.map_while(|number| number.parse().ok()).collect();
        numbers.is_empty() || numbers[..] >= first[..]
    }

    /// The feature flags of the specification that are meant for LLVM, such as `+sse2`, in their
    /// original order.
    pub fn flags(&self) -> impl Iterator<Item = &str> {
        let flags = self.fields.features.split(',');
        flags.filter(|flag| !flag.is_empty() && !NO_FEATURE.contains(flag))
    }

    pub fn finding(&self, kind: Kind, message: String) -> Finding {
        Finding::new(kind, message, self.line.clone()).in_spec(&self.name)
    }

    pub fn unknown_arch(&self) -> Finding {
        let message = format!("the LLVM target of the arch `{}` is unknown", self.fields.arch);
        self.finding(Kind::NotUnderstood, message)
    }

    pub fn findings(&self, mapping: &Mapping, lookup: &Lookup<'_>) -> Vec<Finding> {
        let mut findings = Vec::new();
        let cpu = self.fields.cpu.as_deref().unwrap_or_default();
        if !NO_CPU.contains(&cpu) && !lookup.has_cpu(cpu) {
            let finding = self.finding(Kind::Missing, format!("LLVM has no CPU `{cpu}`"));
            findings.push(finding.passing(cpu));
        }
        findings.extend(self.flags().flat_map(|flag| self.feature_findings(flag, mapping, lookup)));
        findings.into_iter().map(|finding| finding.against(lookup.llvm.tag)).collect()
    }

    /// Checks that LLVM has the feature in one `flag` of the specification, such as `+sse2`. The
    /// name is first translated by `mapping`, because rustc sends every such flag through
    /// `to_llvm_features`, even one that already has LLVM's name.
    fn feature_findings(&self, flag: &str, mapping: &Mapping, lookup: &Lookup<'_>) -> Vec<Finding> {
        let unchecked = |why: &str| {
            vec![self.finding(Kind::NotUnderstood, format!("`{flag}` {why}")).about(flag)]
        };
        let Some(feature) = flag.strip_prefix(['+', '-']) else {
            return unchecked("starts with neither `+` nor `-`");
        };
        match mapping.outcome(feature, lookup.llvm.tag.major) {
            Outcome::Passed(passed) => {
                let about = self.finding(Kind::Missing, String::new()).about(feature);
                lookup.missing(&about, &passed, &Default::default())
            }
            Outcome::Hidden { .. } => Vec::new(),
            Outcome::Unknown => unchecked("takes an arm of `to_llvm_features` that we cannot read"),
        }
    }
}
