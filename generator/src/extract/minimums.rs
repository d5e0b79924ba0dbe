//! Each arch's minimum PTX, from the `switch` in NVPTXSubtarget.cpp of LLVM 22 and later.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::FeatureRow;
use super::cpp::{Token, bracketed, texts, tokens};
use crate::diagnostic::{Diagnostic, Result, Text};
use crate::runtime::{Arch, PtxVersion};

const FUNCTIONS: [&str; 2] = ["getMinPTXVersionForSM", "minPTXVersion"];

/// In tokens. It keeps a file of brackets that never close from taking quadratic time.
const MAX_SIGNATURE: usize = 64;

/// Empty if there is no such function. What is not understood stays unknown, with a warning.
pub fn read(
    text: &Arc<Text>,
    features: &[FeatureRow],
    notes: &mut Vec<Diagnostic>,
) -> Result<BTreeMap<Arch, PtxVersion>> {
    let tokens = tokens(text)?;
    let mut warn = |token: &Token<'_>, message: &str| {
        notes.push(Diagnostic::warning(message).at(&text.place(token.offset)))
    };
    let mut minimums = BTreeMap::new();
    let names = (0..tokens.len()).filter(|index| FUNCTIONS.contains(&tokens[*index].text));
    let mut bodies = names.filter_map(|index| {
        // The name also occurs at calls; a definition has a body after its parameters.
        let after = &tokens[index + 1..];
        let (parameters, _) = bracketed(&after[..after.len().min(MAX_SIGNATURE)], "(", ")")?;
        let body = &after[parameters.len() + 2..];
        (body.first()?.text == "{").then_some((&tokens[index], body))
    });
    let Some((name, body)) = bodies.next() else { return Ok(minimums) };
    if let Some((again, _)) = bodies.next() {
        return Err(text
            .place(again.offset)
            .error("a second table of minimum PTX versions; which one counts is unknown"));
    }
    let Some(mut rest) = switch_body(body) else {
        warn(
            name,
            "this function is not one plain `switch`, so its minimum PTX versions are unknown",
        );
        return Ok(minimums);
    };

    let mut by_value: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for feature in features.iter().filter(|feature| feature.name.starts_with("sm_")) {
        by_value.entry(&feature.value).or_default().push(&feature.name);
    }
    let mut pending: Vec<(Arch, &Token<'_>)> = Vec::new();
    while let [first, ..] = rest {
        let (statement, after) = rest.split_at(statement_length(rest));
        match &texts(statement)[..] {
            ["case", .., "GK_NONE", ":"]
            | ["default", ":"]
            | ["[", "[", "fallthrough", "]", "]", ";"] => {}
            ["case", label @ .., ":"] => match arch_of(label, &by_value) {
                Some(arch) => pending.push((arch, first)),
                None => warn(
                    first,
                    "this label names no one arch of NVPTX.td; its minimum PTX is not used",
                ),
            },
            ["return", number, ";"] | ["{", "return", number, ";", "}"]
                if literal_ptx(number).is_some() =>
            {
                for (arch, label) in pending.drain(..) {
                    if literal_ptx(number).and_then(|ptx| minimums.insert(arch, ptx)).is_some() {
                        return Err(text
                            .place(label.offset)
                            .error(format!("{arch} has two labels")));
                    }
                }
            }
            _ => {
                for (arch, _) in pending.drain(..) {
                    warn(
                        first,
                        &format!(
                            "this is no plain `return 78;`, so the minimum PTX of {arch} is unknown"
                        ),
                    );
                }
            }
        }
        rest = after;
    }
    Ok(minimums)
}

fn literal_ptx(number: &str) -> Option<PtxVersion> {
    number.starts_with(|c: char| c.is_ascii_digit()).then(|| number.parse().ok())?
}

/// The inside of `{ switch (argument) { ... } ... }`, unless the preprocessor may cut it.
fn switch_body<'s, 't>(function: &'s [Token<'t>]) -> Option<&'s [Token<'t>]> {
    let (body, _) = bracketed(function, "{", "}")?;
    let ["switch", "(", _, ")"] = texts(body.get(..4)?)[..] else { return None };
    let (cases, _) = bracketed(&body[4..], "{", "}")?;
    cases.iter().all(|token| !token.text.starts_with('#')).then_some(cases)
}

/// The length of the label, block or statement at the start.
fn statement_length(tokens: &[Token<'_>]) -> usize {
    let is = |index: usize, text: &str| tokens.get(index).is_some_and(|token| token.text == text);
    let label = is(0, "case") || is(0, "default");
    let mut depth = 0_isize;
    let end = (0..tokens.len()).position(|i| {
        depth += isize::from(is(i, "{")) - isize::from(is(i, "}"));
        match label {
            true => is(i, ":") && !is(i + 1, ":") && !is(i - 1, ":"),
            false => depth <= 0 && (is(i, ";") || is(i, "}")),
        }
    });
    end.map_or(tokens.len(), |end| end + 1)
}

fn arch_of(label: &[&str], by_value: &BTreeMap<&str, Vec<&str>>) -> Option<Arch> {
    let name = match label {
        ["SM", "(", number, ")"] => format!("sm_{number}"),
        ["SMF", "(", number, ")"] => format!("sm_{number}f"),
        ["SMA", "(", number, ")"] => format!("sm_{number}a"),
        // `GK_SM_32_` has its last `_` because a system header defines `SM_32`.
        [kind] | [_, ":", ":", kind] | [_, ":", ":", _, ":", ":", kind]
            if kind.starts_with("GK_SM_") =>
        {
            kind["GK_".len()..].trim_end_matches('_').to_owned()
        }
        [value] => match by_value.get(value)?[..] {
            [name] => name.to_owned(),
            _ => return None,
        },
        _ => return None,
    };
    name.parse().ok()
}
