//! Draws `instructions.svg`, a chart of which GPU architectures support which PTX instructions. It
//! has a row for each instruction and a column for each architecture.

use super::{Anchor, Canvas, MARGIN, Rect};
use crate::model::Model;
use crate::runtime::{Arch, Instruction, Spelling, Support, Table};
use crate::support::diagnostic::or_unknown;

const LEFT: usize = MARGIN + 190;
const TOP: usize = 96;
const COLUMN: usize = 27;
const ROW: usize = 16;
/// The number of sections into which the chart's rows are split. The column headings (the
/// architecture names) are repeated above each section, to keep the tall chart readable.
const BLOCKS: usize = 3;
const HEADING: usize = 36;

pub fn instructions(model: &Model) -> String {
    let table = &model.table;
    let mut canvas = Canvas::default();
    let caption = "A tile: the arch has the instruction. Its number is the oldest PTX version, \
        where that is above the arch's own. ≤ marks the last version.";
    canvas.label(MARGIN, 56, 13, Anchor::Start, caption);
    canvas.legend(82);
    let mut y = TOP;
    let rows_per_block = table.instructions.len().div_ceil(BLOCKS).max(1);
    for block in table.instructions.chunks(rows_per_block) {
        draw_heading(&mut canvas, table, y);
        y += HEADING;
        for (index, instruction) in block.iter().enumerate() {
            if index % 2 == 0 {
                let width = right_edge(table) - MARGIN;
                canvas.shade(Rect { x: MARGIN, y, width, height: ROW }, "#f1f3f5");
            }
            draw_row(&mut canvas, table, *instruction, y);
            y += ROW;
        }
    }
    let width = (right_edge(table) + MARGIN).max(860);
    canvas.finish("Which NVIDIA architecture has which instruction", width, y + MARGIN)
}

fn right_edge(table: &Table) -> usize {
    LEFT + table.measured.archs.len() * COLUMN
}

fn draw_heading(canvas: &mut Canvas, table: &Table, y: usize) {
    canvas.label(LEFT - 8, y + 18, 11, Anchor::End, "sm_");
    canvas.label(LEFT - 8, y + 31, 9, Anchor::End, "the arch's oldest PTX");
    for (index, &arch) in table.measured.archs.iter().enumerate() {
        let centre = LEFT + index * COLUMN + COLUMN / 2;
        let minimum = table.arch(arch).and_then(|info| info.min_ptx);
        canvas.label(centre, y + 18, 10, Anchor::Middle, arch.spelled(Spelling::Cmake));
        canvas.label(centre, y + 31, 9, Anchor::Middle, or_unknown(minimum));
    }
}

fn draw_row(canvas: &mut Canvas, table: &Table, instruction: Instruction, y: usize) {
    canvas.label(LEFT - 8, y + 12, 11, Anchor::End, instruction);
    for (index, &arch) in table.measured.archs.iter().enumerate() {
        let Some(support) = table.support(instruction.ptxas, arch) else { continue };
        let x = LEFT + index * COLUMN;
        canvas.tile(Rect { x: x + 2, y: y + 2, width: COLUMN - 4, height: ROW - 4 }, arch.suffix);
        if let Some(words) = versions(table, arch, support) {
            canvas.label(x + COLUMN / 2, y + 11, 9, Anchor::Middle, words);
        }
    }
}

/// Returns the label for a cell of the instruction chart: the PTX versions in which `arch` supports
/// the instruction, such as "7.8" (from 7.8 on) or "≤6.3". Returns `None` if the instruction is
/// supported in every PTX version that supports `arch`.
fn versions(table: &Table, arch: Arch, support: Support) -> Option<String> {
    let Support { oldest, newest } = support;
    let starts_late = Some(oldest) > table.arch(arch)?.min_ptx;
    match newest {
        Some(newest) if starts_late => Some(format!("{oldest}-{newest}")),
        Some(newest) => Some(format!("≤{newest}")),
        None => starts_late.then(|| oldest.to_string()),
    }
}
