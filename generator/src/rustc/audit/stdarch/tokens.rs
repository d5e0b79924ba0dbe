//! Splits Rust source into tokens, and takes token lists apart at brackets and separators.
//!
//! stdarch has 20 MB of source, of which only the `extern` blocks and a few type definitions matter
//! here. Parsing it all with syn would take several times as long as the rest of an audit, and the
//! definitions inside macro calls, such as `struct __m128(4 x f32);`, are not valid Rust.

/// A list of tokens. Each is a slice of the source text: a word, a literal with its quotes, or one
/// punctuation character. The arrow `->` is one token.
pub type Tokens<'t, 's> = &'t [&'s str];

/// Returns the tokens of `source`, without whitespace and comments.
pub fn tokenize(source: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = source.trim_ascii_start();
    while !rest.is_empty() {
        let length = match rest.as_bytes() {
            [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', ..] => block_comment_length(rest.as_bytes()),
            _ => {
                let length = token_length(rest);
                tokens.push(&rest[..length]);
                length
            }
        };
        rest = rest[length..].trim_ascii_start();
    }
    tokens
}

/// The length in bytes of the token at the start of `text`, which must not be empty.
fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    match bytes {
        [b'"', ..] | [b'\'', b'\\', ..] | [b'\'', _, b'\'', ..] => quoted_length(bytes),
        [b'-', b'>', ..] => 2,
        [first, ..] if is_in_word(*first) => {
            let length = bytes.iter().position(|byte| !is_in_word(*byte)).unwrap_or(bytes.len());
            let (word, rest) = text.split_at(length);
            let may_be_raw = matches!(word, "r" | "br" | "cr");
            length + if may_be_raw { raw_string_length(rest) } else { 0 }
        }
        _ => 1,
    }
}

fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// The length of the string or character literal at the start of `bytes`, with its quotes.
fn quoted_length(bytes: &[u8]) -> usize {
    let mut index = 1;
    while index < bytes.len() && bytes[index] != bytes[0] {
        index += if bytes[index] == b'\\' { 2 } else { 1 };
    }
    bytes.len().min(index + 1)
}

/// The length of the raw string, such as `#"a"#`, at the start of `text`. It is 0 if there is none.
fn raw_string_length(text: &str) -> usize {
    let hashes = text.len() - text.trim_start_matches('#').len();
    let Some(content) = text[hashes..].strip_prefix('"') else { return 0 };
    let close = format!("\"{}", &text[..hashes]);
    content.find(&close).map_or(text.len(), |length| length + 2 * close.len())
}

/// The length of the comment at the start of `bytes`, with the comments that are nested in it.
fn block_comment_length(bytes: &[u8]) -> usize {
    let mut depth = 0;
    let mut index = 0;
    while index < bytes.len() {
        match &bytes[index..] {
            [b'/', b'*', ..] => depth += 1,
            [b'*', b'/', ..] => depth -= 1,
            _ => {
                index += 1;
                continue;
            }
        }
        index += 2;
        if depth == 0 {
            break;
        }
    }
    index
}

/// How `token` changes the depth of nesting. `<` and `>` count as brackets, which is right for types
/// and attributes but not for expressions.
fn nesting(token: &str) -> isize {
    match token {
        "(" | "[" | "{" | "<" => 1,
        ")" | "]" | "}" | ">" => -1,
        _ => 0,
    }
}

/// If `tokens` starts with the bracket `open`, returns the tokens inside the brackets and those that
/// follow them.
pub fn group<'t, 's>(
    tokens: Tokens<'t, 's>,
    open: &str,
) -> Option<(Tokens<'t, 's>, Tokens<'t, 's>)> {
    if *tokens.first()? != open {
        return None;
    }
    let mut depth = 0;
    let close = tokens.iter().position(|token| {
        depth += nesting(token);
        depth == 0
    })?;
    Some((&tokens[1..close], &tokens[close + 1..]))
}

/// Splits `tokens` at each `separator` that is outside all brackets. Empty parts are left out.
pub fn split<'t, 's>(
    tokens: Tokens<'t, 's>,
    separator: &'static str,
) -> impl Iterator<Item = Tokens<'t, 's>> {
    let mut depth = 0;
    let parts = tokens.split(move |token| {
        depth += nesting(token);
        depth == 0 && *token == separator
    });
    parts.filter(|part| !part.is_empty())
}

/// Skips the attributes and the visibility at the start of an item or field. Returns the contents of
/// each attribute, and the tokens that remain.
pub fn without_preamble<'t, 's>(
    mut tokens: Tokens<'t, 's>,
) -> (Vec<Tokens<'t, 's>>, Tokens<'t, 's>) {
    let mut attributes = Vec::new();
    while let ["#", "!", rest @ ..] | ["#", rest @ ..] = tokens
        && let Some((attribute, rest)) = group(rest, "[")
    {
        attributes.push(attribute);
        tokens = rest;
    }
    if let ["pub", rest @ ..] = tokens {
        tokens = group(rest, "(").map_or(rest, |(_, rest)| rest);
    }
    (attributes, tokens)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn comments_and_literals_hide_what_is_in_them() {
        let source = r###"a /* b /* c */ d */ '"' "e\" // f" r#"g"h"# 'i -> // j"###;
        let expected = ["a", "'\"'", r#""e\" // f""#, r###"r#"g"h"#"###, "'", "i", "->"];
        assert_eq!(tokenize(source), expected);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_text_makes_the_tokenizer_panic(source in r##"[r#"'\\/*é \n-]{0,12}"##) {
            prop_assert!(tokenize(&source).iter().all(|token| !token.is_empty()));
        }
    }
}
