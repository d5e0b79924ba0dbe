//! Reads the PTX version that clang selects for each CUDA toolkit version from the `switch`
//! statement in clang's source file `Cuda.cpp`.
//!
//! If any part of the `switch` is not understood, none of it is used. A toolkit that has no case
//! gets its PTX version from the other cases, so a single overlooked case could give wrong answers.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::cpp::{self, Arm, Token};
use crate::runtime::{CudaVersion, PtxVersion};
use crate::support::diagnostic::{Diagnostic, Result, Text};

/// The name of the macro with which clang's `Cuda.cpp` maps a CUDA version to a PTX version. For
/// example, `CASE_CUDA_VERSION(128, 87)` selects PTX 8.7 for CUDA 12.8.
const ROW: &str = "CASE_CUDA_VERSION";

/// The table from which one clang release selects the PTX version for the installed CUDA toolkit.
#[derive(Clone, Debug, Default)]
pub struct ClangRows {
    pub rows: BTreeMap<CudaVersion, PtxVersion>,
    /// The PTX version that clang selects for a CUDA toolkit that is older than every toolkit in
    /// `rows`. It comes from the `default` case of clang's `switch`.
    pub older: Option<PtxVersion>,
}

impl ClangRows {
    /// Returns the PTX version that clang selects for the CUDA toolkit `cuda`, or `None` if that is
    /// unknown. A toolkit that is newer than all those that clang knows gets the PTX version of the
    /// newest known toolkit. Clang's source has a `case NEW` for such toolkits, but that case is
    /// never reached.
    pub fn choice(&self, cuda: CudaVersion) -> Option<PtxVersion> {
        let (first, _) = self.rows.first_key_value()?;
        let (last, newest) = self.rows.last_key_value()?;
        match cuda {
            _ if cuda < *first => self.older,
            _ if cuda > *last => Some(*newest),
            _ => self.rows.get(&cuda).copied(),
        }
    }
}

/// Reads clang's table from CUDA versions to PTX versions out of `text`, the contents of
/// `Cuda.cpp`. If any part of the table is not understood, this adds a warning to `notes` and
/// returns an empty table.
pub fn read(text: &Arc<Text>, notes: &mut Vec<Diagnostic>) -> Result<ClangRows> {
    let tokens = cpp::tokens(text)?;
    let Some(first_row) = tokens.iter().position(|token| token.text == ROW) else {
        let message = format!("Cuda.cpp has no `{ROW}` rows, so this clang's choices are unknown");
        notes.push(Diagnostic::warning(message).at(&text.place(0)));
        return Ok(ClangRows::default());
    };
    match ToolkitSwitch::read(&tokens, first_row) {
        Ok(clang) => Ok(clang),
        Err(Fault::Invalid(offset, what)) => Err(text.place(offset).error(what)),
        Err(Fault::NotUnderstood(offset, what)) => {
            let message = format!("{what}, so this clang's choices are unknown");
            notes.push(Diagnostic::warning(message).at(&text.place(offset)));
            Ok(ClangRows::default())
        }
    }
}

/// The reason why clang's table from CUDA versions to PTX versions cannot be read. Each variant
/// holds the byte offset of the offending code in `Cuda.cpp`, and a message.
enum Fault {
    /// The C++ code is malformed, for example because it has two cases for one CUDA version. This
    /// is reported as an error.
    Invalid(usize, String),
    /// The C++ code may be valid, but our parser cannot tell what it does. This is reported as a
    /// warning.
    NotUnderstood(usize, &'static str),
}

type Reading<T> = std::result::Result<T, Fault>;

enum Label {
    Toolkit(CudaVersion),
    Default,
    /// The label `case CudaVersion::NEW` or `case CudaVersion::UNKNOWN`, neither of which stands
    /// for a specific CUDA version.
    NoToolkit,
}

/// The state of the parser for the `switch` in clang's `Cuda.cpp` that maps CUDA versions to PTX
/// versions.
#[derive(Default)]
struct ToolkitSwitch<'t> {
    clang: ClangRows,
    /// The name of the C++ variable, such as `PtxFeature`, to which the cases of the `switch`
    /// assign the selected PTX version. All cases must assign to the same variable.
    variable: Option<&'t str>,
    /// The `case` labels that have been read but have no PTX version yet, because they fall through
    /// to a later statement. Each is paired with its byte offset in the file.
    waiting: Vec<(Label, usize)>,
}

impl<'t> ToolkitSwitch<'t> {
    fn read(tokens: &[Token<'t>], first_row: usize) -> Reading<ClangRows> {
        let Some(inside) = switch_around(tokens, first_row) else {
            let what = "this row is not in a plain `switch`";
            return Err(Fault::NotUnderstood(tokens[first_row].offset, what));
        };
        if let Some(line) = cpp::interference(tokens, inside.clone(), &[ROW]) {
            let what = "this preprocessor line may change the table";
            return Err(Fault::NotUnderstood(line.offset, what));
        }
        let mut table = ToolkitSwitch::default();
        for token in tokens {
            table.check_definition(token)?;
        }
        let mut code = tokens[inside.clone()].to_vec();
        code.retain(|token| token.directive().is_none());
        let arms = cpp::arms(&code, &["case", "default", ROW]);
        for (index, arm) in arms.iter().enumerate() {
            table.add(arm, &arms[index + 1..])?;
        }
        table.choose(None)?;
        table.check_what_follows(&tokens[inside.end..])?;
        Ok(table.clang)
    }

    /// If `token` is the `#define` of `CASE_CUDA_VERSION`, checks that the macro does nothing but
    /// select a PTX version, as in `case CUDA_128: PtxFeature = "+ptx87"; break;`. Any other token
    /// is ignored.
    fn check_definition(&mut self, token: &Token<'t>) -> Reading<()> {
        let words = token.directive().unwrap_or_default();
        let ["define", ROW, definition @ ..] = &words[..] else { return Ok(()) };
        let Some(variable) = assigned_by_row(definition) else {
            let what = "this macro does more or less than choose one PTX version";
            return Err(Fault::NotUnderstood(token.offset, what));
        };
        self.assign(variable, token.offset)
    }

    fn add(&mut self, arm: &Arm<'t>, later: &[Arm<'t>]) -> Reading<()> {
        if arm.label.first() == Some(&ROW) {
            return self.add_row(arm);
        }
        let Some(label) = label(&arm.label) else {
            let what = "this is neither a row nor the label of a toolkit";
            return Err(Fault::NotUnderstood(arm.label_offset, what));
        };
        self.waiting.push((label, arm.label_offset));

        let unclear = Fault::NotUnderstood(
            arm.body_offset,
            "this is no plain `PtxFeature = \"+ptx87\"; break;`",
        );
        let statements = match arm.body.split_last() {
            None => return Ok(()),
            Some((&"break", before)) => before,
            Some(_) if later.is_empty() => &arm.body,
            Some(_) => return Err(unclear),
        };
        match *statements {
            // This case assigns no PTX version, so clang passes none and LLVM uses its default.
            [] => self.choose(None),
            [variable, "=", feature] => {
                let ptx = ptx_feature(feature).ok_or(unclear)?;
                self.assign(variable, arm.body_offset)?;
                self.choose(Some(ptx))
            }
            _ => Err(unclear),
        }
    }

    fn add_row(&mut self, arm: &Arm<'t>) -> Reading<()> {
        let row = match arm.label[..] {
            [ROW, "(", cuda, ",", ptx, ")", ..] => toolkit(cuda).zip(cpp::ptx_number(ptx)),
            _ => None,
        };
        let Some((cuda, ptx)) = row else {
            let what = format!("expected a row such as `{ROW}(128, 87)`");
            return Err(Fault::Invalid(arm.label_offset, what));
        };
        if let Some(offset) = arm.offset_after(6) {
            return Err(Fault::NotUnderstood(offset, "this is neither a row nor a label"));
        }
        self.waiting.push((Label::Toolkit(cuda), arm.label_offset));
        self.choose(Some(ptx))
    }

    fn assign(&mut self, variable: &'t str, offset: usize) -> Reading<()> {
        if *self.variable.get_or_insert(variable) != variable {
            return Err(Fault::NotUnderstood(
                offset,
                "this sets another variable than the rows do",
            ));
        }
        Ok(())
    }

    /// Records `choice` as the PTX version of every pending `case` label, that is, every label that
    /// leads to the statement just read. `choice` is `None` if that statement selects no PTX
    /// version.
    fn choose(&mut self, choice: Option<PtxVersion>) -> Reading<()> {
        for (label, offset) in self.waiting.drain(..) {
            match (label, choice) {
                (Label::NoToolkit, _) => {}
                (Label::Default, _) => self.clang.older = choice,
                (Label::Toolkit(_), None) => {
                    return Err(Fault::NotUnderstood(offset, "this toolkit gets no PTX version"));
                }
                (Label::Toolkit(cuda), Some(ptx)) => {
                    if self.clang.rows.insert(cuda, ptx).is_some() {
                        return Err(Fault::Invalid(offset, format!("CUDA {cuda} has two rows")));
                    }
                }
            }
        }
        Ok(())
    }

    /// Checks that `tokens`, the code after clang's `switch` on the CUDA version, cannot override
    /// the PTX version that the `switch` selected. A second `CASE_CUDA_VERSION` table, or another
    /// assignment to the same variable, fails the check.
    fn check_what_follows(&self, tokens: &[Token<'t>]) -> Reading<()> {
        for (index, token) in tokens.iter().enumerate() {
            if token.text == ROW {
                return Err(Fault::NotUnderstood(token.offset, "this row is in a second table"));
            }
            let next = |distance: usize| tokens.get(index + distance).map(|token| token.text);
            let is_assigned = next(1) == Some("=") && next(2) != Some("=");
            if Some(token.text) == self.variable && is_assigned {
                return Err(Fault::NotUnderstood(token.offset, "this may overrule the table"));
            }
        }
        Ok(())
    }
}

/// Finds the `switch` statement that directly contains the token at index `row`, and returns the
/// range of the tokens between its braces. Returns `None` if the token is not directly in a
/// `switch`, or if the `switch` is not a standalone statement, as in `if (x) switch ...`.
fn switch_around(tokens: &[Token<'_>], row: usize) -> Option<Range<usize>> {
    let brace = cpp::opening(tokens, row)?;
    let parenthesis = cpp::opening(tokens, brace.checked_sub(1)?)?;
    let mut before = tokens[..parenthesis].iter().rev().filter(|token| token.directive().is_none());
    let is_switch = before.next()?.text == "switch";
    let stands_alone = before.next().is_none_or(|token| matches!(token.text, ";" | "{" | "}"));
    if !is_switch || !stands_alone {
        return None;
    }
    Some(brace + 1..cpp::closing(tokens, brace)?)
}

/// Returns the name of the variable that clang's `CASE_CUDA_VERSION` macro assigns to. `definition`
/// is the tokens after the macro's name in its `#define`. Returns `None` unless they have the form
/// `(C, P) case CudaVersion::CUDA_##C: variable = "+ptx" #P; break;`.
fn assigned_by_row<'t>(definition: &[&'t str]) -> Option<&'t str> {
    let ["(", cuda, ",", ptx, ")", "case", arm @ ..] = definition else { return None };
    let (label, body) = arm.split_at(arm.iter().position(|word| *word == ":")?);
    let prefix = cpp::unqualified(label.strip_suffix(&["#", "#", cuda])?)?;
    let body = body.strip_suffix(&[";"]).unwrap_or(body);
    let [":", variable] = body.strip_suffix(&["=", "\"+ptx\"", "#", ptx, ";", "break"])? else {
        return None;
    };
    (prefix == "CUDA_").then_some(variable)
}

fn label(words: &[&str]) -> Option<Label> {
    let name = match words {
        ["default"] => return Some(Label::Default),
        ["case", name @ ..] => cpp::unqualified(name)?,
        _ => return None,
    };
    match name {
        "NEW" | "UNKNOWN" => Some(Label::NoToolkit),
        _ => toolkit(name.strip_prefix("CUDA_")?).map(Label::Toolkit),
    }
}

/// Parses a CUDA version as clang's source spells it, without the dot: `128` is CUDA 12.8.
fn toolkit(digits: &str) -> Option<CudaVersion> {
    format!("cu{digits}").parse().ok()
}

/// Parses a C++ string literal that names a PTX feature, including its quotes: `"+ptx87"` gives PTX
/// 8.7.
fn ptx_feature(literal: &str) -> Option<PtxVersion> {
    cpp::ptx_number(literal.strip_prefix("\"+ptx")?.strip_suffix('"')?)
}
