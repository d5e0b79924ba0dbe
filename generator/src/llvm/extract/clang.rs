//! The PTX version that clang chooses for each toolkit, from the `switch` in its Cuda.cpp.
//!
//! The table is read whole or not at all: a toolkit without a row takes its answer from the other
//! rows, so one that was missed would make those answers wrong.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::cpp::{self, Arm, Token};
use crate::runtime::{CudaVersion, PtxVersion};
use crate::support::diagnostic::{Diagnostic, Result, Text};

/// The macro of Cuda.cpp that makes a row of the table.
const ROW: &str = "CASE_CUDA_VERSION";

#[derive(Clone, Debug, Default)]
pub struct ClangRows {
    pub rows: BTreeMap<CudaVersion, PtxVersion>,
    /// The PTX version that clang chooses for a toolkit older than every row.
    pub older: Option<PtxVersion>,
}

impl ClangRows {
    /// The PTX version that clang chooses for `cuda`. A toolkit newer than every row gets the last
    /// row's version: clang's own `case NEW` is never reached.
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

/// Reads the table from the text of Cuda.cpp. The rows are empty, with a warning, unless all of the
/// table is understood.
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

/// Why the table cannot be read. Each variant has the offset to blame.
enum Fault {
    /// No compiler would take the code.
    Invalid(usize, String),
    NotUnderstood(usize, &'static str),
}

type Reading<T> = std::result::Result<T, Fault>;

enum Label {
    Toolkit(CudaVersion),
    Default,
    /// `NEW` or `UNKNOWN`, which names no toolkit.
    NoToolkit,
}

#[derive(Default)]
struct ToolkitSwitch<'t> {
    clang: ClangRows,
    /// The variable that every arm assigns its choice to.
    variable: Option<&'t str>,
    /// The labels that fall through to the next choice, with their offsets.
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

    /// If `token` defines the row macro, checks that the macro expands to
    /// `case CUDA_128: Variable = "+ptx87"; break;`.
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
            // With an arm that assigns nothing, clang leaves the choice to LLVM.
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

    /// Gives this choice to the labels that wait for one.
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

    /// Checks that the rest of the file does not overrule the table.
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

/// The range of the tokens between the braces of the `switch` that `row` is in, if that `switch` is
/// a statement of its own.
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

/// The variable that the row macro assigns, if its definition is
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

/// Parses clang's digits for a toolkit: `128` is CUDA 12.8.
fn toolkit(digits: &str) -> Option<CudaVersion> {
    format!("cu{digits}").parse().ok()
}

/// Parses a string literal such as `"+ptx87"`, with its quotes.
fn ptx_feature(literal: &str) -> Option<PtxVersion> {
    cpp::ptx_number(literal.strip_prefix("\"+ptx")?.strip_suffix('"')?)
}
