//! Reads and writes values of rustc's `enum Stability`, the second column of a feature table.
//!
//! The enum differs between releases of rustc, so a value is written with the variants and fields
//! that the checkout declares.

use syn::{Expr, ExprLit, Item, Lit, Member};

use super::declarations::Declaration;
use super::layout::{constant, struct_literal};
use super::source::{RustSource, spelt};
use crate::model::settings::Stability;
use crate::runtime::Feature;
use crate::support::diagnostic::{Diagnostic, Place, Result, list};

/// Whether Rust programs may use a target feature, according to the stability in its row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Stable,
    Unstable,
    /// The stability is `Forbidden` or `InternalOnly`. rustc never sets `cfg(target_feature)` for
    /// the feature, and warns if `-Ctarget-feature` names it.
    Closed,
    /// The feature is closed to users, and its stability has `hard_error: true`, so naming it in
    /// `-Ctarget-feature` is an error and not a warning.
    HardError,
    /// The stability is an expression that we cannot evaluate, such as a const from another file.
    Unknown,
}

impl Access {
    /// Classifies `value`, the stability expression of a table row. If `value` is the name of a
    /// const, the const is looked up in `consts`, the declarations of the same file.
    pub fn of(value: &Expr, consts: &[Declaration<'_>]) -> Access {
        match value {
            Expr::Call(call) if spelt(&call.func).ends_with("Unstable") => Access::Unstable,
            Expr::Struct(closed) => {
                let is_hard = closed.fields.iter().any(|field| {
                    let is_key =
                        matches!(&field.member, Member::Named(name) if name == "hard_error");
                    is_key && is_true(&field.expr)
                });
                if is_hard { Access::HardError } else { Access::Closed }
            }
            Expr::Path(path) => {
                let Some(last) = path.path.segments.last() else { return Access::Unknown };
                match consts.iter().find(|declared| *declared.name == last.ident) {
                    Some(declared) => Access::of(declared.value, &[]),
                    None if last.ident == "Stable" => Access::Stable,
                    None => Access::Unknown,
                }
            }
            _ => Access::Unknown,
        }
    }

    /// Whether a nightly rustc sets `cfg(target_feature = "...")` when the feature is enabled.
    pub fn is_in_cfg(self) -> bool {
        matches!(self, Access::Stable | Access::Unstable)
    }
}

fn is_true(expr: &Expr) -> bool {
    matches!(expr, Expr::Lit(ExprLit { lit: Lit::Bool(flag), .. }) if flag.value)
}

/// A `const NAME: Stability` that is declared above `NVPTX_FEATURES`, so that many rows can name it
/// instead of repeating a struct literal.
#[derive(Clone, Copy)]
pub struct SharedConst {
    pub name: &'static str,
    /// The text that rustc shows to a user who tries to enable the feature.
    reason: &'static str,
    /// The value of `--stability` that this const stands for. It is `None` for the two consts of
    /// the guard rows, which make the use of an unsupported feature an error.
    pub setting: Option<Stability>,
}

impl SharedConst {
    const ARCH_GUARD: SharedConst = SharedConst {
        name: "NVPTX_UNSUPPORTED_COMPUTE_CAPABILITY",
        reason: "unsupported compute capability",
        setting: None,
    };
    const PTX_GUARD: SharedConst = SharedConst {
        name: "NVPTX_UNSUPPORTED_PTX_VERSION",
        reason: "unsupported PTX version",
        setting: None,
    };
    pub const ALL: [SharedConst; 5] = [
        SharedConst::ARCH_GUARD,
        SharedConst::PTX_GUARD,
        SharedConst::closed("NVPTX_FORBIDDEN", Stability::Forbidden),
        SharedConst::closed("NVPTX_INTERNAL_ONLY", Stability::InternalOnly),
        SharedConst::closed("NVPTX_TARGET_MODIFIER", Stability::TargetModifier),
    ];

    const fn closed(name: &'static str, setting: Stability) -> SharedConst {
        let reason = "a PTX module has one `-Ctarget-cpu` and one PTX version";
        SharedConst { name, reason, setting: Some(setting) }
    }

    /// The const that marks `feature` as unsupported. rustc has one for archs and one for PTX
    /// versions.
    pub fn guard_for(feature: Feature) -> SharedConst {
        match feature {
            Feature::Arch(_) => SharedConst::ARCH_GUARD,
            Feature::Ptx(_) => SharedConst::PTX_GUARD,
        }
    }
}

struct Variant {
    name: String,
    /// The names of the variant's fields. The list is empty for a unit or tuple variant.
    fields: Vec<String>,
}

impl Variant {
    fn has_field(&self, name: &str) -> bool {
        self.fields.iter().any(|field| field == name)
    }
}

/// The declaration of `enum Stability` in a checkout of rustc, which determines the values that we
/// can write into its feature table.
pub struct StabilityEnum {
    variants: Vec<Variant>,
    /// Where the enum is declared, for error messages.
    place: Option<Place>,
}

/// The enum that is assumed when there is no checkout to read, as in `regen`. It has every variant
/// that we can write, with the fields of the newest rustc that had the variant.
impl Default for StabilityEnum {
    fn default() -> StabilityEnum {
        let variant = |name: &str, fields: &[&str]| Variant {
            name: name.to_owned(),
            fields: fields.iter().map(ToString::to_string).collect(),
        };
        let variants = vec![
            variant("Unstable", &[]),
            variant("Forbidden", &["reason"]),
            variant("InternalOnly", &["reason", "target_modifier", "hard_error"]),
        ];
        StabilityEnum { variants, place: None }
    }
}

impl StabilityEnum {
    /// Reads the declaration of `enum Stability`. Returns `None` if the file has none.
    pub fn read(source: &RustSource) -> Option<StabilityEnum> {
        let declared = source.syntax.items.iter().find_map(|item| match item {
            Item::Enum(declared) if declared.ident == "Stability" => Some(declared),
            _ => None,
        })?;
        let variants = declared.variants.iter().map(|variant| {
            let names = variant.fields.iter().filter_map(|field| field.ident.as_ref());
            let fields = names.map(ToString::to_string).collect();
            Variant { name: variant.ident.to_string(), fields }
        });
        let place = Some(source.place(&declared.ident));
        Some(StabilityEnum { variants: variants.collect(), place })
    }

    /// Returns the Rust expression that gives a table row this stability: either `Unstable(...)` or
    /// the name of a [`SharedConst`]. Fails if the checkout's enum cannot express the stability.
    pub fn write(&self, stability: Stability) -> Result<String> {
        let mut consts = SharedConst::ALL.into_iter();
        let Some(shared) = consts.find(|shared| shared.setting == Some(stability)) else {
            self.variant_named("Unstable")?;
            return Ok("Unstable(sym::nvptx_target_feature)".to_owned());
        };
        self.declare(shared)?;
        Ok(shared.name.to_owned())
    }

    /// Returns the Rust item `const NAME: Stability = ...;` for `shared`, with a final newline.
    pub fn declare(&self, shared: SharedConst) -> Result<String> {
        let variant = self.variant_for(shared)?;
        let fields = self.fields(variant, shared)?;
        let path = format!("Stability::{}", variant.name);
        let start = format!("const {}: Stability =", shared.name);
        Ok(constant(&start, |indent| struct_literal(&path, &fields, indent)))
    }

    /// Whether `value`, the initializer that the checkout has for the const `shared`, has the same
    /// variant and flags that we would write. The `reason` text is allowed to differ.
    pub fn agrees(&self, shared: SharedConst, value: &Expr) -> Result<bool> {
        let Expr::Struct(literal) = value else { return Ok(false) };
        let variant = self.variant_for(shared)?;
        let written: Vec<String> = literal.fields.iter().map(spelt).collect();
        let mut flags = self.fields(variant, shared)?;
        flags.retain(|field| !field.starts_with("reason"));
        let has_flags = flags.iter().all(|flag| written.contains(&flag.replace(' ', "")));
        Ok(has_flags && spelt(&literal.path).ends_with(&variant.name))
    }

    fn variant_for(&self, shared: SharedConst) -> Result<&Variant> {
        match shared.setting {
            None => self.variant_for_guards(),
            Some(Stability::Unstable) => self.variant_named("Unstable"),
            Some(Stability::Forbidden) => self.variant_named("Forbidden"),
            Some(Stability::InternalOnly) => self.variant_named("InternalOnly"),
            Some(Stability::TargetModifier) => self.variant_for_target_modifiers(),
        }
    }

    fn variant_named(&self, name: &str) -> Result<&Variant> {
        self.variants.iter().find(|variant| variant.name == name).ok_or_else(|| {
            let known = list(self.variants.iter().map(|variant| &variant.name));
            let error = self.error(format!("this rustc has no `Stability::{name}`"));
            error.help(format!("it has {known}; choose another `--stability`"))
        })
    }

    fn variant_for_guards(&self) -> Result<&Variant> {
        self.variants.iter().rfind(|variant| variant.has_field("hard_error")).ok_or_else(|| {
            let message = "this rustc has no `Stability` with `hard_error`, as guard rows need";
            self.error(message).help("use `--below-baseline omit`")
        })
    }

    fn variant_for_target_modifiers(&self) -> Result<&Variant> {
        let variant = self.variant_named("InternalOnly").ok();
        variant.filter(|variant| variant.has_field("target_modifier")).ok_or_else(|| {
            let message = "this rustc has no `Stability::InternalOnly` with a field \
                           `target_modifier`, so a feature cannot be a target modifier";
            self.error(message).help("use a newer checkout, or choose another `--stability`")
        })
    }

    /// Returns the code of each field in the struct literal for `shared`, such as
    /// `hard_error: true`. Fails if the variant has a field whose meaning we do not know.
    fn fields(&self, variant: &Variant, shared: SharedConst) -> Result<Vec<String>> {
        let unknown = |what: &str| {
            self.error(format!("`Stability::{}` {what}, so we cannot write it", variant.name))
        };
        if variant.fields.is_empty() {
            return Err(unknown("has no named fields"));
        }
        let is_guard = shared.setting.is_none();
        let is_modifier = shared.setting == Some(Stability::TargetModifier);
        let mut fields: Vec<String> = Vec::new();
        for field in &variant.fields {
            fields.push(match field.as_str() {
                "reason" => format!("reason: {:?}", shared.reason),
                "target_modifier" => format!("target_modifier: {is_modifier}"),
                "hard_error" => format!("hard_error: {is_guard}"),
                _ => return Err(unknown(&format!("has a field `{field}` that we do not know"))),
            });
        }
        // rustc writes `target_modifier` last in its NVPTX consts, whatever the order in the enum.
        fields.sort_by_key(|field| field.starts_with("target_modifier"));
        Ok(fields)
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(&self.place)
    }
}
