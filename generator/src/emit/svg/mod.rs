//! The two pictures. Each paints its own background, so it reads the same on light and dark pages.
//! Their only words are ours and the spellings of archs and versions, so nothing needs escaping.

mod order;
mod toolkits;

pub use self::order::order;
pub use self::toolkits::toolkits;
use crate::runtime::Suffix;

const INK: &str = "#1f2328";
const MARGIN: usize = 28;

/// The fill and the outline for each kind of arch.
fn colours(suffix: Suffix) -> (&'static str, &'static str) {
    match suffix {
        Suffix::Plain => ("#cfe3fb", "#2f6cb3"),
        Suffix::F => ("#c5ecca", "#25803a"),
        Suffix::A => ("#ffd9ad", "#b35c00"),
    }
}

fn picture(title: &str, width: usize, height: usize, body: &str) -> String {
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{INK}">
<title>{title}</title>
<rect x="0.5" y="0.5" width="{}" height="{}" rx="8" fill="#ffffff" stroke="#afb8c1"/>
<text x="{MARGIN}" y="34" font-size="17" font-weight="bold">{title}</text>
{body}</svg>
"##,
        width - 1,
        height - 1
    )
}

fn tile(x: usize, y: usize, width: usize, height: usize, suffix: Suffix) -> String {
    let (fill, stroke) = colours(suffix);
    // The shape repeats the colour, for those who cannot tell it.
    let round = match suffix {
        Suffix::Plain => 4,
        Suffix::F => height / 2,
        Suffix::A => 0,
    };
    let outline = if suffix == Suffix::A { 2 } else { 1 };
    format!(
        r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{round}" fill="{fill}" stroke="{stroke}" stroke-width="{outline}"/>"#
    ) + "\n"
}

/// `anchor` is `start`, `middle` or `end`.
fn label(x: usize, y: usize, size: usize, anchor: &str, words: impl std::fmt::Display) -> String {
    format!(
        "<text x=\"{x}\" y=\"{y}\" font-size=\"{size}\" text-anchor=\"{anchor}\">{words}</text>\n"
    )
}

fn legend(y: usize) -> String {
    let kinds = [
        (Suffix::Plain, "plain: runs on this GPU and all later"),
        (Suffix::F, "f: this GPU and later ones of its family"),
        (Suffix::A, "a: this GPU only"),
    ];
    let entries = kinds.iter().enumerate().map(|(index, (suffix, words))| {
        let x = MARGIN + index * 310;
        tile(x, y - 12, 28, 15, *suffix) + &label(x + 36, y, 13, "start", words)
    });
    entries.collect()
}
