//! What LLVM does when it is asked for a PTX version below the CPU's minimum.

use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cpp::{interference, texts, tokens};
use crate::support::diagnostic::{Result, Text};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TooOldPtx {
    /// LLVM emits the minimum version, and says nothing.
    Raised,
    Fatal,
}

impl TooOldPtx {
    pub fn name(self) -> &'static str {
        match self {
            TooOldPtx::Raised => "raised",
            TooOldPtx::Fatal => "fatal",
        }
    }
}

impl FromStr for TooOldPtx {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<TooOldPtx, Self::Err> {
        let mut all = [TooOldPtx::Raised, TooOldPtx::Fatal].into_iter();
        all.find(|effect| effect.name() == text).ok_or("expected \"raised\" or \"fatal\"")
    }
}

/// Finds out from NVPTXSubtarget.cpp what LLVM does: `Fatal` if the file stops with an error when
/// `PTXVersion` is below some variable, and else `None` for unknown.
pub fn read(subtarget: &Arc<Text>) -> Result<Option<TooOldPtx>> {
    let tokens = tokens(subtarget)?;
    let words = texts(&tokens);
    let check = words.windows(8).position(|window| match window {
        ["if", "(", "PTXVersion", "<", minimum, ")", "{", call]
        | ["if", "(", "PTXVersion", "<", minimum, ")", call, "("] => {
            let is_variable = minimum.starts_with(char::is_alphabetic);
            is_variable && ["report_fatal_error", "reportFatalUsageError"].contains(call)
        }
        _ => false,
    });
    let is_fatal =
        check.is_some_and(|start| interference(&tokens, start..start + 8, &[]).is_none());
    Ok(is_fatal.then_some(TooOldPtx::Fatal))
}
