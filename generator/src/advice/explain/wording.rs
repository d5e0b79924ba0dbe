//! Recognises what the English of an error says: that it refuses something, that it demands
//! something, and why. The words come from `mentions::tokens`, and are in lower case.

use super::mentions::{FULL_STOP, is_negation, tells_of_missing_code};

/// A line that has none of these, once white space is removed, cannot be an error that this module
/// understands. A log is searched for them first, because that is fast.
pub const TRIGGERS: [&str; 24] = [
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
    "notfind",
    "compiledwith",
    "builtwith",
];

/// What an error says, apart from the archs and versions that it names.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Wording {
    /// Whether it says that something failed, and does not merely state a requirement.
    pub is_failure: bool,
    /// Whether it refuses one feature on an arch, as in "FP8 is not supported on sm_86", and not
    /// the arch as a whole.
    pub is_about_a_feature: bool,
    /// Whether a refusal stands right beside an arch or a version, as in "unsupported SM 120". If
    /// not, the error may refuse something else, and name the arch only as background.
    pub refuses_what_it_names: bool,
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
    /// Whether it says that the toolkit is not supported.
    pub refuses_toolkit: bool,
    /// Whether it says that two things are of different versions of CUDA.
    pub says_mismatch: bool,
}

impl Wording {
    /// Reads `words`, of which those at the indices `named` are archs or versions.
    pub fn of(words: &[&str], named: &[usize]) -> Wording {
        // Whether `test` holds at some place, given the words from there on.
        let has = |test: fn(&[&str]) -> bool| (0..words.len()).any(|start| test(&words[start..]));
        let says_of_gpu = |test: fn(&[&str]) -> bool| {
            (0..words.len()).any(|start| test(&words[start..]) && follows_gpu(&words[..start]))
        };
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
            refuses_what_it_names: named.iter().any(|index| is_near_refusal(words, *index)),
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
            says_too_old: says_of_gpu(|rest| {
                matches!(
                    rest,
                    ["too", "old" | "low", ..] | ["no", "longer", "supported" | "supports", ..]
                )
            }),
            says_too_new: says_of_gpu(|rest| {
                matches!(rest, ["too", "new", ..] | ["not", "yet", "supported" | "support", ..])
            }),
            blames_release: says_of_gpu(|rest| {
                matches!(rest, ["supported", "by" | "in", "this", ..])
                    && rest
                        .iter()
                        .take(6)
                        .any(|word| matches!(*word, "release" | "version" | "build"))
            }),
            refuses_toolkit: has(starts_with_refused_toolkit),
            says_mismatch: (0..words.len()).any(|index| is_mismatch_of_cuda(words, index)),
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

/// Whether one of the last few words of the sentence that ends with `before` stands for a GPU.
fn follows_gpu(before: &[&str]) -> bool {
    let mut last = before.iter().rev().take(6).take_while(|word| **word != FULL_STOP);
    last.any(|word| {
        is_arch_noun(word)
            || word.starts_with("sm_")
            || matches!(*word, "gpu" | "gpus" | "device" | "card")
    })
}

fn is_unknown(word: &str) -> bool {
    matches!(word, "unknown" | "unrecognized")
}

/// Whether `words` start as "unsupported CUDA version" or "CUDA 13.0 is not supported" does.
fn starts_with_refused_toolkit(words: &[&str]) -> bool {
    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
    let is_name = |word: &&&str| matches!(**word, "cuda" | "toolkit" | "nvcc" | "version");
    match words {
        ["unsupported" | "unknown", "cuda", "toolkit" | "version", ..] => true,
        ["unsupported", "cuda", number, ..] => is_number(number),
        ["cuda", ..] => match words[words.iter().take_while(is_name).count()..] {
            [number, "is", "unsupported", ..] | [number, "is", "not", "supported" | "yet", ..] => {
                is_number(number)
            }
            _ => false,
        },
        _ => false,
    }
}

/// Whether `words[index]` starts a phrase such as "does not match", shortly after or right before
/// the word "CUDA". Sizes and other libraries' versions can mismatch too.
fn is_mismatch_of_cuda(words: &[&str], index: usize) -> bool {
    let is_mismatch = match words[index..] {
        [negation, "match", ..] => is_negation(negation),
        ["different", "cuda", ..] => true,
        [word, ..] => word.starts_with("mismatch"),
        [] => false,
    };
    is_mismatch && words[index.saturating_sub(6)..words.len().min(index + 3)].contains(&"cuda")
}

/// Whether `words` say that something is not supported, was not built, or does not go together.
fn refuses(words: &[&str]) -> bool {
    (0..words.len()).any(|index| is_refusal(words, index) || is_contrast(words, index))
}

/// Whether a refusal stands a few words from `words[index]`, in the same sentence.
fn is_near_refusal(words: &[&str], index: usize) -> bool {
    const NEAR: usize = 6;

    let is_in_sentence = |other: &usize| words[*other] != FULL_STOP;
    let before = (0..index).rev().take(NEAR).take_while(is_in_sentence);
    let after = (index..words.len()).take(NEAR + 1).take_while(is_in_sentence);
    before.chain(after).any(|other| is_refusal(words, other))
}

/// Whether `words[index]` says that something is not supported, or was not built.
fn is_refusal(words: &[&str], index: usize) -> bool {
    let before = &words[index.saturating_sub(3)..index];
    let is_negated = before.iter().any(|word| is_negation(word));
    match words[index] {
        word if tells_of_missing_code(word, &words[..index]) => true,
        "unsupported" | "incompatible" | "rebuild" | "recompile" => true,
        "support" | "supports" | "supported" | "compiled" | "built" => {
            is_negated || before.contains(&"only") || before.last() == Some(&"longer")
        }
        "compatible" | "available" | "implemented" | "kernel" | "kernels" | "code" => is_negated,
        word if is_arch_noun(word) => before
            .iter()
            .any(|word| is_unknown(word) || matches!(*word, "invalid" | "wrong" | "mismatched")),
        "old" | "low" | "new" => before.last() == Some(&"too"),
        _ => false,
    }
}

/// Whether `words[index]` sets what was wanted against what was found.
fn is_contrast(words: &[&str], index: usize) -> bool {
    let earlier = &words[..index];
    match words[index] {
        // As in "expected sm_90a, but got sm_120" and "built with CUDA 12.1, but found 11.8".
        "but" => earlier
            .iter()
            .any(|word| word.starts_with("expect") || matches!(*word, "compiled" | "built")),
        // As in "error: compiled for 3.5 on device with 5.0".
        "device" if earlier.last() == Some(&"on") => {
            earlier.contains(&"compiled") && earlier.iter().any(|word| is_error_word(word))
        }
        _ => is_mismatch_of_cuda(words, index),
    }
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
