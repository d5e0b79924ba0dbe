//! Draws `toolkits.svg`, a chart with a column for each CUDA toolkit release and a horizontal bar
//! for each GPU architecture. The bar spans the releases that can compile for the architecture.

use super::{Anchor, Canvas, MARGIN, Rect};
use crate::model::Model;
use crate::runtime::{ArchInfo, CudaInfo};

const LEFT: usize = MARGIN + 66;
const TOP: usize = 116;
const COLUMN: usize = 29;
const ROW: usize = 18;

pub fn toolkits(model: &Model) -> String {
    let toolkits = model.table.cuda;
    let bottom = TOP + model.table.archs.len() * ROW;
    let mut canvas = Canvas::default();
    canvas.legend(60);
    canvas.label(LEFT - 8, 92, 11, Anchor::End, "CUDA");
    canvas.label(LEFT - 8, 107, 11, Anchor::End, "newest PTX");
    for (index, toolkit) in toolkits.iter().enumerate() {
        draw_column(&mut canvas, toolkit, LEFT + index * COLUMN, bottom);
    }
    for (index, info) in model.table.archs.iter().enumerate() {
        draw_bar(&mut canvas, info, toolkits, TOP + index * ROW);
    }
    let width = (LEFT + toolkits.len() * COLUMN + MARGIN).max(860);
    canvas.finish("Which CUDA toolkit assembles for which architecture", width, bottom + 40)
}

fn draw_column(canvas: &mut Canvas, toolkit: &CudaInfo, x: usize, bottom: usize) {
    let fill = if toolkit.version.major.is_multiple_of(2) { "#eceff2" } else { "#f8f9fa" };
    canvas.shade(Rect { x, y: 78, width: COLUMN - 1, height: bottom - 58 }, fill);
    let centre = x + COLUMN / 2;
    canvas.label(centre, 92, 10, Anchor::Middle, toolkit.version);
    canvas.label(centre, 107, 10, Anchor::Middle, toolkit.max_ptx);
    canvas.label(centre, bottom + 14, 10, Anchor::Middle, toolkit.version);
}

fn draw_bar(canvas: &mut Canvas, info: &ArchInfo, toolkits: &[CudaInfo], y: usize) {
    canvas.label(LEFT - 8, y + 12, 12, Anchor::End, info.arch);
    let Some(first) = toolkits.iter().position(|toolkit| info.is_in(toolkit.version)) else {
        canvas.label(LEFT + 4, y + 12, 11, Anchor::Start, "unknown");
        return;
    };
    let count = toolkits.iter().filter(|toolkit| info.is_in(toolkit.version)).count();
    let x = LEFT + first * COLUMN;
    let bar = Rect { x: x + 1, y: y + 2, width: count * COLUMN - 3, height: ROW - 5 };
    canvas.tile(bar, info.arch.suffix);
    // If the bar starts far from the architecture names at the left edge, repeat the name next to
    // the bar.
    if first > 4 {
        canvas.label(x - 6, y + 12, 10, Anchor::End, info.arch);
    }
}
