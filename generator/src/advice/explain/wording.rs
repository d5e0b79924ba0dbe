//! Recognises what the English of an error says: that it refuses something, that it demands
//! something, and why. The words come from `mentions::tokens`, and are in lower case.

use super::mentions::is_negation;

/// A line that has none of these, once white space is removed, cannot be an error that this module
/// understands. A log is searched for them first, because that is fast.
pub const TRIGGERS: [&str; 21] = [
    "error",
    "fatal",
    "exception",
    "panic",
    "support",
    "compatible",
    "require",
    "minimum",
    "notbuilt",
    "notcompiled",
    "rebuild",
    "recompile",
    "tooold",
    "toonew",
    "toolow",
    "need",
    "unknown",
    "unrecognized",
    "wrong",
    "mismatch",
    "notmatch",
];

/// What an error says, apart from the archs and versions that it names.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Wording {
    /// Whether it says that something failed, and does not merely state a requirement.
    pub is_failure: bool,
    /// Whether it refuses one feature on an arch, as in "FP8 is not supported on sm_86", and not
    /// the arch as a whole.
    pub is_about_a_feature: bool,
    /// Whether it mentions the driver, so that a CUDA version in it may be the driver's.
    pub is_about_the_driver: bool,
    /// Whether it says that the code was not built for the GPU, or was built for the wrong one.
    pub says_not_built: bool,
    /// Whether it says that the program does not know the arch.
    pub says_unknown: bool,
    /// Whether it says that the GPU is too old, or is no longer supported.
    pub says_too_old: bool,
    /// Whether it says that the GPU is too new, or is not yet supported.
    pub says_too_new: bool,
    /// Whether it blames the program's release, as in "not supported by this release".
    pub blames_release: bool,
    /// Whether it says that two things are of different versions.
    pub says_mismatch: bool,
}

impl Wording {
    pub fn of(words: &[&str]) -> Wording {
        // Whether `test` holds at some place, given the words from there on.
        let has = |test: fn(&[&str]) -> bool| (0..words.len()).any(|start| test(&words[start..]));
        Wording {
            is_failure: refuses(words) || words.iter().any(|word| is_error_word(word)),
            is_about_a_feature: has(|rest| {
                matches!(
                    rest,
                    [
                        "supported" | "unsupported" | "available" | "implemented",
                        "on" | "for" | "in",
                        ..
                    ]
                )
            }),
            is_about_the_driver: words.iter().any(|word| word.starts_with("driver")),
            says_not_built: has(|rest| {
                matches!(
                    rest,
                    ["not", "built" | "compiled", "for", ..] | ["for", "the", "wrong", ..]
                )
            }),
            says_unknown: has(|rest| {
                is_unknown(rest[0]) && rest.iter().take(4).any(|word| is_arch_noun(word))
            }),
            says_too_old: has(|rest| {
                matches!(
                    rest,
                    ["too", "old" | "low", ..] | ["no", "longer", "supported" | "supports", ..]
                )
            }),
            says_too_new: has(|rest| {
                matches!(rest, ["too", "new", ..] | ["not", "yet", "supported" | "support", ..])
            }),
            blames_release: has(|rest| {
                matches!(rest, ["supported", "by" | "in", "this", ..])
                    && rest
                        .iter()
                        .take(6)
                        .any(|word| matches!(*word, "release" | "version" | "build"))
            }),
            says_mismatch: has(starts_with_mismatch),
        }
    }
}

/// Whether `words` refuse or demand something. Only then are the archs among them of interest.
pub fn complains(words: &[&str]) -> bool {
    refuses(words) || demands(words)
}

/// Whether `word` marks a line as an error, as `fatal` and `RuntimeError` do.
pub fn is_error_word(word: &str) -> bool {
    let is_error = word.ends_with("error") && word != "werror";
    is_error || word.ends_with("exception") || matches!(word, "fatal" | "panic" | "panicked")
}

fn is_arch_noun(word: &str) -> bool {
    matches!(word, "arch" | "architecture" | "compute" | "capability" | "sm")
}

fn is_unknown(word: &str) -> bool {
    matches!(word, "unknown" | "unrecognized")
}

fn starts_with_mismatch(words: &[&str]) -> bool {
    match words {
        [negation, "match", ..] if is_negation(negation) => true,
        ["different", "cuda", ..] => true,
        [word, ..] => word.starts_with("mismatch"),
        [] => false,
    }
}

/// Whether `words` say that something is not supported, was not built, or does not go together.
fn refuses(words: &[&str]) -> bool {
    words.iter().enumerate().any(|(index, word)| {
        let before = &words[index.saturating_sub(3)..index];
        let is_negated = before.iter().any(|word| is_negation(word));
        match *word {
            "unsupported" | "incompatible" | "rebuild" | "recompile" => true,
            // An error that says "compiled for 3.5 on device with 5.0" complains of the difference.
            "device" if before.last() == Some(&"on") => {
                let earlier = &words[..index];
                earlier.contains(&"compiled") && earlier.iter().any(|word| is_error_word(word))
            }
            "support" | "supports" | "supported" | "compiled" | "built" => {
                is_negated || before.contains(&"only")
            }
            "compatible" | "available" | "implemented" | "kernel" | "kernels" | "cubin"
            | "code" => is_negated,
            _ if is_arch_noun(word) => before.iter().any(|word| {
                is_unknown(word) || matches!(*word, "invalid" | "wrong" | "mismatched")
            }),
            // "Size mismatch" refuses no arch, so the word counts only beside "CUDA" or "version".
            "cuda" | "version" => {
                let near = index.saturating_sub(3)..words.len().min(index + 4);
                near.into_iter().any(|start| starts_with_mismatch(&words[start..]))
            }
            "old" | "low" | "new" => before.last() == Some(&"too"),
            _ => false,
        }
    })
}

/// Whether `words` state a requirement.
fn demands(words: &[&str]) -> bool {
    let is_demand = |word: &&str| {
        matches!(
            *word,
            "require" | "requires" | "required" | "need" | "needs" | "minimum" | "must" | "least"
        )
    };
    let is_open_ended =
        |pair: &[&str]| matches!(pair, ["or" | "and", "newer" | "later" | "higher" | "above"]);
    words.iter().any(is_demand) || words.windows(2).any(is_open_ended)
}
