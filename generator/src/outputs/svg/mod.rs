//! The pictures. Each paints its own background, so it reads the same on light and dark pages.
//! Their only words are ours, archs, versions and checked names, so nothing needs escaping.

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

/// The point of a label that its `x` gives.
#[derive(Clone, Copy)]
enum Anchor {
    Start,
    Middle,
    End,
}

/// The elements of a picture, one a line. A later one covers an earlier one.
#[derive(Default)]
struct Canvas {
    body: String,
}

impl Canvas {
    fn element(&mut self, element: impl Display) {
        self.body += &format!("{element}\n");
    }

    /// Draws a stripe behind a row or a column.
    fn shade(&mut self, rect: Rect, fill: &str) {
        self.element(format_args!(r#"<rect {} fill="{fill}"/>"#, rect.attributes()));
    }

    /// Draws the tile for an arch with `suffix`. Its shape says what its colour does, for readers
    /// who cannot tell the colours apart.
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
