//! Reads the minimum PTX version of each architecture from `NVPTXSubtarget.cpp`. Since LLVM 22,
//! these versions are in a C++ `switch` statement in that file, and no longer in `NVPTX.td`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

use super::FeatureRow;
use super::cpp::{self, Arm, Token};
use super::validate::arch_named;
use crate::runtime::{Arch, PtxVersion};
use crate::support::diagnostic::{Diagnostic, Result, Text, list};

/// The names that LLVM releases have given to the C++ function that returns the minimum PTX version
/// of an architecture.
const FUNCTIONS: [&str; 2] = ["getMinPTXVersionForSM", "minPTXVersion"];

/// The macros with which `NVPTXSubtarget.cpp` writes an architecture in a `case` label. For
/// example, `SM(90)` is sm_90, `SMF(100)` is sm_100f and `SMA(90)` is sm_90a.
const LABEL_MAKERS: [&str; 3] = ["SM", "SMF", "SMA"];

/// The maximum length of a C++ function signature, in tokens. It bounds the search for the closing
/// parenthesis, which would otherwise take quadratic time on a file with many unclosed parentheses.
const MAX_SIGNATURE: usize = 64;

/// The maximum number of warnings about the `switch` of minimum PTX versions. With more than this,
/// the code is clearly not in a form that we understand, so reading stops with an error.
const MAX_WARNINGS: usize = 100;

/// Reads the minimum PTX version of each architecture from `text`, the contents of
/// `NVPTXSubtarget.cpp`. The result is empty if the file has no function for these minimums, as
/// before LLVM 22. An architecture whose code is not understood is left out, and a warning is added
/// to `notes`.
pub fn read(
    text: &Arc<Text>,
    features: &[FeatureRow],
    notes: &mut Vec<Diagnostic>,
) -> Result<BTreeMap<Arch, PtxVersion>> {
    let tokens = cpp::tokens(text)?;
    let archs = features.iter().filter(|feature| feature.name.starts_with("sm_"));
    let mut table = MinimumsSwitch {
        text,
        names_by_value: archs.map(|arch| (&*arch.value, &*arch.name)).into_group_map(),
        labelled: BTreeSet::new(),
        waiting: Vec::new(),
        minimums: BTreeMap::new(),
        warnings: Vec::new(),
    };
    if let Some(function) = table.find_function(&tokens)? {
        table.read_function(&tokens, &function)?;
    }
    notes.append(&mut table.warnings);
    Ok(table.minimums)
}

/// The location of a C++ function definition, given as indices into the file's list of tokens.
struct Function {
    name: usize,
    /// The index of the token that is the name of the function's last parameter.
    parameter: usize,
    brace: usize,
}

/// The state of the parser for the C++ `switch` that returns the minimum PTX version of each
/// architecture.
struct MinimumsSwitch<'r> {
    text: &'r Arc<Text>,
    /// Maps the `Value` field of an architecture's feature in `NVPTX.td` to the names of the
    /// features that have this value. It is needed because a `case` label may name an architecture
    /// by that value.
    names_by_value: HashMap<&'r str, Vec<&'r str>>,
    labelled: BTreeSet<Arch>,
    /// The architectures whose `case` labels have been read but have no minimum PTX version yet,
    /// because the labels fall through to a later statement.
    waiting: Vec<Arch>,
    minimums: BTreeMap<Arch, PtxVersion>,
    warnings: Vec<Diagnostic>,
}

impl MinimumsSwitch<'_> {
    fn warn(&mut self, offset: usize, message: impl Into<String>) {
        self.warnings.push(Diagnostic::warning(message).at(&self.text.place(offset)));
    }

    fn find_function(&mut self, tokens: &[Token<'_>]) -> Result<Option<Function>> {
        let mut mentions = tokens.iter().positions(|token| FUNCTIONS.contains(&token.text));
        let mut definitions = mentions.clone().filter_map(|name| definition(tokens, name));
        let first = definitions.next();
        if let Some(second) = definitions.next() {
            let message = "a second table of minimum PTX versions; which one counts is unknown";
            return Err(self.text.place(tokens[second.name].offset).error(message));
        }
        if first.is_none()
            && let Some(mention) = mentions.next()
        {
            let message = "no plain definition of this function is in this file, \
                           so its minimum PTX versions are unknown";
            self.warn(tokens[mention].offset, message);
        }
        Ok(first)
    }

    fn read_function(&mut self, tokens: &[Token<'_>], function: &Function) -> Result<()> {
        let not_plain =
            "this function is not one plain `switch`, so its minimum PTX versions are unknown";
        let end = cpp::closing(tokens, function.brace).unwrap_or(tokens.len());
        if let Some(line) = cpp::interference(tokens, function.name..end, &LABEL_MAKERS) {
            self.warn(line.offset, format!("with this preprocessor line, {not_plain}"));
            return Ok(());
        }
        let Some(inside) = switch_at_start(&tokens[..end], function) else {
            self.warn(tokens[function.name].offset, not_plain);
            return Ok(());
        };

        let mut code = tokens[inside.clone()].to_vec();
        code.retain(|token| token.directive().is_none());
        for arm in cpp::arms(&code, &["case", "default"]) {
            self.read_label(&arm)?;
            self.read_body(&arm);
            if self.warnings.len() > MAX_WARNINGS {
                let message = format!("over the limit of {MAX_WARNINGS} warnings for one table");
                return Err(self.text.place(arm.label_offset).error(message));
            }
        }
        if !self.waiting.is_empty() {
            self.give_up_on_waiting(tokens[inside.end].offset);
        }

        let mut after = tokens[inside.end + 1..end].to_vec();
        after.retain(|token| token.text != ";" && token.directive().is_none());
        if !after.is_empty() && !is_call(&cpp::texts(&after)) {
            self.warn(after[0].offset, "what follows the `switch` is not read");
        }
        Ok(())
    }

    fn read_label(&mut self, arm: &Arm<'_>) -> Result<()> {
        match &arm.label[..] {
            ["default"] | ["case", .., "GK_NONE"] => {}
            ["case", label @ ..] => match self.arch_of(label) {
                Some(arch) if self.labelled.insert(arch) => self.waiting.push(arch),
                Some(arch) => {
                    let place = self.text.place(arm.label_offset);
                    return Err(place.error(format!("{arch} has two labels")));
                }
                None => self.warn(
                    arm.label_offset,
                    "this label names no one arch of NVPTX.td; its minimum PTX is not used",
                ),
            },
            _ => self.warn(arm.label_offset, "this statement is under no label, and is not read"),
        }
        if arm.label == ["default"] && !is_call(&arm.body) {
            let message = "`default` is not read: an arch needs a label to have a minimum PTX";
            self.warn(arm.label_offset, message);
        }
        Ok(())
    }

    fn read_body(&mut self, arm: &Arm<'_>) {
        let returned = match arm.body[..] {
            [] => return,
            ["return", number] | ["return", number, "break"] => cpp::ptx_number(number),
            _ => None,
        };
        if let Some(ptx) = returned {
            self.minimums.extend(self.waiting.drain(..).map(|arch| (arch, ptx)));
        } else if !self.waiting.is_empty() {
            // If extra tokens follow `return N`, point the warning at the first extra token and not
            // at the `return`.
            let after_return = match arm.body[..] {
                ["return", _, _, ..] => arm.offset_after(arm.label.len() + 3),
                _ => None,
            };
            self.give_up_on_waiting(after_return.unwrap_or(arm.body_offset));
        } else if !is_call(&arm.body) && arm.label != ["default"] {
            self.warn(arm.body_offset, "this is no plain `return 78;`, and is not read");
        }
    }

    fn give_up_on_waiting(&mut self, offset: usize) {
        let archs = list(self.waiting.drain(..));
        let message =
            format!("this is no plain `return 78;`, so the minimum PTX of {archs} is unknown");
        self.warn(offset, message);
    }

    fn arch_of(&self, label: &[&str]) -> Option<Arch> {
        let name = match *label {
            ["SM", "(", number, ")"] => format!("sm_{number}"),
            ["SMF", "(", number, ")"] => format!("sm_{number}f"),
            ["SMA", "(", number, ")"] => format!("sm_{number}a"),
            [value] if !value.starts_with("GK_") => {
                self.names_by_value.get(value)?.iter().exactly_one().ok()?.to_string()
            }
            _ => {
                let kind = cpp::unqualified(label)?.strip_prefix("GK_SM_")?;
                // Remove a trailing `_`. LLVM spells sm_32 as `GK_SM_32_`, because a system header
                // defines the macro `SM_32`.
                format!("sm_{}", kind.trim_end_matches('_'))
            }
        };
        arch_named(&name)
    }
}

/// Returns the location of the function definition whose name is the token at index `name`. Returns
/// `None` if no body follows the parameter list, which means that the name occurs in a call or a
/// declaration.
fn definition(tokens: &[Token<'_>], name: usize) -> Option<Function> {
    let nearby = &tokens[..tokens.len().min(name + MAX_SIGNATURE)];
    let parenthesis = cpp::closing(nearby, name + 1)?;
    let is_qualifier = |index: &usize| matches!(nearby[*index].text, "const" | "noexcept");
    let brace = (parenthesis + 1..nearby.len()).find(|index| !is_qualifier(index))?;
    if nearby[name + 1].text != "(" || nearby[brace].text != "{" {
        return None;
    }
    Some(Function { name, parameter: parenthesis - 1, brace })
}

/// If the body of `function` starts with a `switch` on the function's last parameter, returns the
/// range of the tokens between the braces of that `switch`. Otherwise returns `None`.
fn switch_at_start(tokens: &[Token<'_>], function: &Function) -> Option<Range<usize>> {
    let parameter = tokens[function.parameter].text;
    let start = function.brace + 1;
    let head = ["switch", "(", parameter, ")", "{"];
    let inside = start + head.len();
    if cpp::texts(tokens.get(start..inside)?) != head {
        return None;
    }
    Some(inside..cpp::closing(tokens, inside - 1)?)
}

/// Returns whether `words` are a single function call with no argument or a one-token argument,
/// such as `llvm_unreachable("...")`. LLVM puts such calls in code that no valid architecture
/// reaches, so they need no warning.
fn is_call(words: &[&str]) -> bool {
    let Some(parenthesis) = words.iter().position(|word| *word == "(") else { return false };
    let is_named = cpp::unqualified(&words[..parenthesis]).is_some_and(|name| name != "return");
    is_named && matches!(words[parenthesis..], ["(", ")"] | ["(", _, ")"])
}
