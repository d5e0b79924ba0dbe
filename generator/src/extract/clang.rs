//! The PTX version that clang chooses for each toolkit, from its Cuda.cpp.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cpp::{texts, tokens};
use crate::diagnostic::{Diagnostic, Result, Text};
use crate::runtime::{CudaVersion, PtxVersion};

#[derive(Clone, Debug, Default)]
pub struct ClangRows {
    pub rows: BTreeMap<CudaVersion, PtxVersion>,
    /// The choice for a toolkit older than every row.
    pub older: Option<PtxVersion>,
}

impl ClangRows {
    /// A toolkit newer than every row gets the last: clang's own `case NEW` is never reached.
    pub fn choice(&self, cuda: CudaVersion) -> Option<PtxVersion> {
        let ((first, _), (last, newest)) =
            self.rows.first_key_value().zip(self.rows.last_key_value())?;
        match cuda {
            _ if cuda < *first => self.older,
            _ if cuda > *last => Some(*newest),
            _ => self.rows.get(&cuda).copied(),
        }
    }
}

pub fn read(text: &Arc<Text>, notes: &mut Vec<Diagnostic>) -> Result<ClangRows> {
    let tokens = tokens(text)?;
    let words = texts(&tokens);
    let (mut clang, mut after_rows) = (ClangRows::default(), words.len());
    for (index, token) in
        tokens.iter().enumerate().filter(|(_, token)| token.text == "CASE_CUDA_VERSION")
    {
        let row = match words[index + 1..] {
            ["(", cuda, ",", ptx, ")", ..] => {
                format!("cu{cuda}").parse().ok().zip(ptx.parse().ok())
            }
            _ => None,
        };
        let place = text.place(token.offset);
        let (cuda, ptx) =
            row.ok_or_else(|| place.error("expected a row such as `CASE_CUDA_VERSION(128, 87)`"))?;
        if clang.rows.insert(cuda, ptx).is_some() {
            return Err(place.error(format!("CUDA {cuda} has two rows")));
        }
        after_rows = index;
    }
    let rest_of_switch = words[after_rows..].split(|word| *word == "}").next().unwrap_or_default();
    clang.older = rest_of_switch.windows(5).find_map(|window| match window {
        ["default", ":", _, "=", feature] => feature.trim_matches('"').parse().ok(),
        _ => None,
    });
    if clang.rows.is_empty() {
        let message = format!(
            "{} has no `CASE_CUDA_VERSION` rows, so this clang's choices are unknown",
            text.name
        );
        notes.push(Diagnostic::warning(message));
    }
    Ok(clang)
}
