//! Determines what an LLVM release does when the requested PTX version is below the minimum for the
//! selected CPU, as with `-mcpu=sm_89 -mattr=+ptx70`.

use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cpp::{interference, texts, tokens};
use crate::support::diagnostic::{Result, Text};

/// What LLVM does when the requested PTX version is below the minimum for the selected CPU.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TooOldPtx {
    /// LLVM silently emits the CPU's minimum PTX version instead of the older version that was
    /// requested.
    Raised,
    /// LLVM stops with a fatal error because the requested PTX version is too old for the CPU.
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

/// Determines from the text of `NVPTXSubtarget.cpp` what LLVM does when the requested PTX version
/// is too old for the CPU. Returns `Fatal` if the file has a check such as `if (PTXVersion <
/// MinVersion) report_fatal_error(...)`. Otherwise returns `None`, which means that the behaviour
/// is unknown.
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
