//! Draws the SVG charts for the generated documentation.
//!
//! Each chart has an opaque background, so it is legible on both light and dark pages. Labels are
//! not XML-escaped, because they contain only fixed strings, architecture names, version numbers
//! and validated instruction names.

mod instructions;
mod order;
mod toolkits;

use std::fmt::Display;

pub use self::instructions::instructions;
pub use self::order::order;
pub use self::toolkits::toolkits;
use crate::runtime::Suffix;

const INK: &str = "#1f2328";
const MARGIN: usize = 28;

#[derive(Clone, Copy)]
struct Rect {
    x: usize,
    y: usize,
    width: usize,
    height: usize,
}

impl Rect {
    fn attributes(self) -> String {
        let Rect { x, y, width, height } = self;
        format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
    }
}

/// The horizontal alignment of a text label (SVG's `text-anchor`): whether the label's `x`
/// coordinate is its left end, its centre or its right end.
#[derive(Clone, Copy)]
enum Anchor {
    Start,
    Middle,
    End,
}

/// An SVG image under construction. `body` holds one SVG element on each line, and later elements
/// are painted over earlier ones.
#[derive(Default)]
struct Canvas {
    body: String,
}

impl Canvas {
    fn element(&mut self, element: impl Display) {
        self.body += &format!("{element}\n");
    }

    /// Draws a filled rectangle without a border, used as the background stripe of a row or column.
    fn shade(&mut self, rect: Rect, fill: &str) {
        self.element(format_args!(r#"<rect {} fill="{fill}"/>"#, rect.attributes()));
    }

    /// Draws the box that represents an architecture. The suffix (none, `f` or `a`, as in
    /// `sm_100a`) determines both the colour and the corner shape, so that colour-blind readers can
    /// tell the three kinds apart.
    fn tile(&mut self, rect: Rect, suffix: Suffix) {
        let look = match suffix {
            Suffix::Plain => r##"fill="#cfe3fb" stroke="#2f6cb3" stroke-width="1""##,
            Suffix::F => r##"fill="#c5ecca" stroke="#25803a" stroke-width="1""##,
            Suffix::A => r##"fill="#ffd9ad" stroke="#b35c00" stroke-width="2""##,
        };
        let radius = match suffix {
            Suffix::Plain => 4,
            Suffix::F => rect.height / 2,
            Suffix::A => 0,
        };
        self.element(format_args!(r#"<rect {} rx="{radius}" {look}/>"#, rect.attributes()));
    }

    fn label(&mut self, x: usize, y: usize, size: usize, anchor: Anchor, words: impl Display) {
        let anchor = match anchor {
            Anchor::Start => "start",
            Anchor::Middle => "middle",
            Anchor::End => "end",
        };
        self.element(format_args!(
            r#"<text x="{x}" y="{y}" font-size="{size}" text-anchor="{anchor}">{words}</text>"#
        ));
    }

    fn legend(&mut self, y: usize) {
        let kinds = [
            (Suffix::Plain, "plain: runs on this GPU and all later"),
            (Suffix::F, "f: this GPU and later ones of its family"),
            (Suffix::A, "a: this GPU only"),
        ];
        for (index, (suffix, words)) in kinds.into_iter().enumerate() {
            let x = MARGIN + index * 310;
            self.tile(Rect { x, y: y - 12, width: 28, height: 15 }, suffix);
            self.label(x + 36, y, 13, Anchor::Start, words);
        }
    }

    fn finish(self, title: &str, width: usize, height: usize) -> String {
        let body = self.body;
        let frame_width = width - 1;
        let frame_height = height - 1;
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{INK}">
<title>{title}</title>
<rect x="0.5" y="0.5" width="{frame_width}" height="{frame_height}" rx="8" fill="#ffffff" stroke="#afb8c1"/>
<text x="{MARGIN}" y="34" font-size="17" font-weight="bold">{title}</text>
{body}</svg>
"##
        )
    }
}
