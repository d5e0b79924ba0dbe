//! Separates the `.version` and `.target` directives from the rest of a PTX module, so that the
//! module can be assembled for another arch or PTX version.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::runtime::{Arch, PtxVersion};

/// Matches a `.version` or `.target` directive, or the declaration of an external function. It also
/// matches comments and strings, so that a directive inside one of those is skipped.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let skipped = r#"//[^\n]*|(?s:/\*.*?\*/)|"[^"\n]*""#;
    let version = r"\.version\b(?:\s*(?<version>\w[\w.]*))?";
    let target = r"\.target\b(?:\s*(?<target>\w[\w.]*(?:\s*,\s*\w+)*))?";
    let attribute_and_result = r"(?:\.attribute\s*\([^)]*\)\)?\s*)?(?:\([^)]*\)\s*)?";
    let function = r"(?<function>[\w$%][\w$.]*)";
    let external =
        format!(r"\.extern\b(?<prototype>\s*\.func\s*{attribute_and_result}{function}[^;{{]*);");
    let pattern = format!("(?<skipped>{skipped})|{version}|{target}|{external}");
    Regex::new(&pattern).expect("a valid pattern")
});

/// The external functions that the CUDA driver supplies, and that ptxas therefore knows.
const SYSTEM_CALLS: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

/// The options that a `.target` directive may list besides the arch, as in `.target sm_80, debug`.
const TARGET_OPTIONS: [&str; 4] =
    ["texmode_unified", "texmode_independent", "debug", "map_f64_to_f32"];

/// A PTX module whose `.version` and `.target` directives have been taken out.
///
/// Each external function is given an empty body. Otherwise ptxas could only make relocatable code,
/// for which it does not check limits such as the size of shared memory.
#[derive(Default)]
pub struct PtxText {
    /// The module's text without those two directives. Their line breaks are kept, so line numbers
    /// do not change.
    body: String,
    /// The options of the file's `.target`, each after a comma, as in `, debug`.
    options: String,
    /// The operand of the module's `.version` as written, such as `7.0`, if it has one.
    pub version: Option<String>,
    /// The arch in the module's `.target` as written, such as `sm_80`, if it has one.
    pub target: Option<String>,
    /// The names of the external functions that were given an empty body.
    pub undefined: BTreeSet<String>,
}

impl PtxText {
    pub fn new(text: &str) -> PtxText {
        let mut module = PtxText::default();
        let body = TOKEN.replace_all(text, |token: &Captures<'_>| {
            if let Some(skipped) = token.name("skipped") {
                return skipped.as_str().to_owned();
            }
            if let Some(function) = token.name("function") {
                if SYSTEM_CALLS.contains(&function.as_str()) {
                    return token[0].to_owned();
                }
                // A function may be declared twice, but can have only one body.
                if module.undefined.insert(function.as_str().to_owned()) {
                    return format!("{} {{ }}", &token["prototype"]);
                }
            }
            module.keep_directive(token);
            token[0].matches('\n').collect()
        });
        module.body = body.into_owned();
        module
    }

    /// Stores the operands of the `.version` or `.target` directive that `token` matched.
    fn keep_directive(&mut self, token: &Captures<'_>) {
        if let Some(version) = token.name("version") {
            self.version = Some(version.as_str().to_owned());
        }
        let Some(words) = token.name("target") else { return };
        for word in words.as_str().split(',').map(str::trim) {
            if TARGET_OPTIONS.contains(&word) {
                self.options += &format!(", {word}");
            } else {
                self.target = Some(word.to_owned());
            }
        }
    }

    /// Whether the module holds nothing but comments and its `.version` and `.target` directives.
    pub fn is_blank(&self) -> bool {
        TOKEN.replace_all(&self.body, "").trim().is_empty()
    }

    /// The module's text with a new `.target` and `.version`. They are put at the start of the
    /// first line, so that the line numbers in ptxas's errors match the original file.
    pub fn source(&self, arch: Arch, version: PtxVersion) -> String {
        format!(".version {version} .target {arch}{} {}", self.options, self.body)
    }
}

/// Edits the PTX module `text` as its author would in order to build it for `arch` and `version`.
/// The operands of its directives are replaced where they stand, and a missing directive is added.
pub fn with_directives(text: &str, arch: Arch, version: PtxVersion) -> String {
    let module = PtxText::new(text);
    let target = format!(".target {arch}{}", module.options);
    let version = match module.target {
        Some(_) => format!(".version {version}"),
        None => format!(".version {version} {target}"),
    };
    let edited = TOKEN.replace_all(text, |token: &Captures<'_>| {
        if token[0].starts_with(".version") {
            version.clone()
        } else if token[0].starts_with(".target") {
            target.clone()
        } else {
            token[0].to_owned()
        }
    });
    match module.version {
        Some(_) => edited.into_owned(),
        None => format!("{version} {edited}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn retargeted(text: &str) -> String {
        PtxText::new(text).source("sm_90a".parse().unwrap(), PtxVersion::new(80))
    }

    #[test]
    fn the_directives_are_replaced_and_every_line_keeps_its_number() {
        let text = "// .target sm_10\r\n.version\t7.0\r\n.target sm_80,\n debug // why\nbody\n";
        let expected =
            ".version 8.0 .target sm_90a, debug // .target sm_10\r\n\r\n\n // why\nbody\n";
        assert_eq!(retargeted(text), expected);
        assert_eq!(PtxText::new(text).target.as_deref(), Some("sm_80"));
        assert_eq!(PtxText::new(text).version.as_deref(), Some("7.0"));
    }

    #[test]
    fn comments_strings_and_longer_names_are_left_alone() {
        let text = "/* a\n.version 1.0 */ .file 1 \"/* .target x\" .calltargets f; .targets";
        assert_eq!(retargeted(text), format!(".version 8.0 .target sm_90a {text}"));
    }

    #[test]
    fn an_external_function_gets_one_empty_body_unless_the_driver_supplies_it() {
        let text = ".extern .func (.param .b32 r) f\n(.param .b32 a)\n; .extern .func g(); \
                    .extern .func g(); .extern .func free(); // .extern .func h();";
        let expected = " .func (.param .b32 r) f\n(.param .b32 a)\n { }  .func g() { }  \
                        .extern .func free(); // .extern .func h();";
        assert_eq!(retargeted(text), format!(".version 8.0 .target sm_90a {expected}"));
        assert_eq!(Vec::from_iter(PtxText::new(text).undefined), ["f", "g"]);
    }

    #[test]
    fn a_directive_without_its_value_does_not_take_the_next_one() {
        let text = ".version\n.target\n.address_size 64";
        assert_eq!(retargeted(text), ".version 8.0 .target sm_90a \n\n.address_size 64");
    }
}
