//! rustc's `enum Stability`, whose shape differs between releases: reading a value, and writing one.

use syn::{Expr, ExprLit, Item, Lit, Member};

use super::declarations::Declaration;
use super::layout::{ROW_PARTS, constant, struct_literal};
use super::source::RustSource;
use crate::model::settings::Stability;
use crate::runtime::Feature;
use crate::support::diagnostic::{Diagnostic, Place, Result, list};

/// How far users can use a feature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Stable,
    Unstable,
    /// `Forbidden` or `InternalOnly`.
    Closed,
    /// Closed, with `hard_error: true`.
    HardError,
    /// A value that we cannot read, such as a const from another file.
    Unknown,
}

impl Access {
    /// Reads a row's stability, `value`. It may name one of `consts`, the file's declarations.
    pub fn of(value: &Expr, consts: &[Declaration<'_>]) -> Access {
        match value {
            Expr::Call(_) => Access::Unstable,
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
}

fn is_true(expr: &Expr) -> bool {
    matches!(expr, Expr::Lit(ExprLit { lit: Lit::Bool(flag), .. }) if flag.value)
}

/// The stability of the guard rows for one kind of feature, which rustc keeps in a const.
#[derive(Clone, Copy)]
pub struct GuardConst {
    pub name: &'static str,
    reason: &'static str,
}

impl GuardConst {
    const ARCH: GuardConst = GuardConst {
        name: "NVPTX_UNSUPPORTED_COMPUTE_CAPABILITY",
        reason: "unsupported compute capability",
    };
    const PTX: GuardConst =
        GuardConst { name: "NVPTX_UNSUPPORTED_PTX_VERSION", reason: "unsupported PTX version" };
    pub const ALL: [GuardConst; 2] = [GuardConst::ARCH, GuardConst::PTX];

    pub fn of(feature: Feature) -> GuardConst {
        match feature {
            Feature::Arch(_) => GuardConst::ARCH,
            Feature::Ptx(_) => GuardConst::PTX,
        }
    }
}

struct Variant {
    name: String,
    /// The names of the variant's fields.
    fields: Vec<String>,
}

/// The variants that rows may use.
pub struct StabilityEnum {
    variants: Vec<Variant>,
    place: Option<Place>,
}

/// The default enum has each variant in the newest shape that rustc has had for it.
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
    /// Reads `enum Stability`. `None` if the file does not declare it.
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

    /// The code for a row that is no guard.
    pub fn write(&self, stability: Stability, feature: Feature) -> Result<String> {
        let name = match stability {
            Stability::Unstable => "Unstable",
            Stability::Forbidden => "Forbidden",
            Stability::InternalOnly => "InternalOnly",
        };
        let Some(variant) = self.variants.iter().find(|variant| variant.name == name) else {
            let known = list(self.variants.iter().map(|variant| &variant.name));
            let error = self.error(format!("this rustc has no `Stability::{name}`"));
            return Err(error.help(format!("it has {known}; choose another `--stability`")));
        };
        if stability == Stability::Unstable {
            return Ok("Unstable(sym::nvptx_target_feature)".to_owned());
        }
        let reason = match feature {
            Feature::Arch(_) => "use `-Ctarget-cpu` instead",
            Feature::Ptx(_) => "a module has one PTX version",
        };
        let fields = self.fields(variant, reason, Access::Closed)?;
        Ok(struct_literal(&format!("Stability::{name}"), &fields, ROW_PARTS))
    }

    /// The item that declares `guard`.
    pub fn declare(&self, guard: GuardConst) -> Result<String> {
        let can_refuse =
            |variant: &&Variant| variant.fields.iter().any(|field| field == "hard_error");
        let Some(variant) = self.variants.iter().rfind(can_refuse) else {
            let error =
                self.error("this rustc has no `Stability` with `hard_error`, as guard rows need");
            return Err(error.help("use `--below-baseline omit`"));
        };
        let mut fields = self.fields(variant, guard.reason, Access::HardError)?;
        // rustc's own two consts have this field last.
        fields.sort_by_key(|field| field.starts_with("target_modifier"));
        let path = format!("Stability::{}", variant.name);
        let start = format!("const {}: Stability =", guard.name);
        Ok(constant(&start, |indent| struct_literal(&path, &fields, indent)))
    }

    /// `name: value` for each field of a closed variant.
    fn fields(&self, variant: &Variant, reason: &str, access: Access) -> Result<Vec<String>> {
        let unknown = |what: &str| {
            self.error(format!("`Stability::{}` {what}, so we cannot write it", variant.name))
        };
        if variant.fields.is_empty() {
            return Err(unknown("has no named fields"));
        }
        let fields = variant.fields.iter().map(|field| match field.as_str() {
            "reason" => Ok(format!("reason: {reason:?}")),
            "target_modifier" => Ok("target_modifier: false".to_owned()),
            "hard_error" => Ok(format!("hard_error: {}", access == Access::HardError)),
            _ => Err(unknown(&format!("has a field `{field}` that we do not know"))),
        });
        fields.collect()
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(&self.place)
    }
}
