//! Draws `order.svg`, a diagram with an arrow from each GPU architecture to the next ones that
//! include all its instructions. Each GPU has a column, with the plain architecture (`sm_100`)
//! above its variants (`sm_100f`, `sm_100a`).

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Anchor, Canvas, INK, MARGIN, Rect};
use crate::model::Model;
use crate::runtime::{Arch, ArchInfo, Suffix};

const PER_ROW: usize = 10;
const WIDTH: usize = 74;
const HEIGHT: usize = 26;
const COLUMN: usize = 96;
const TIER: usize = 58;
const TOP: usize = 112;
const FAMILY_TINTS: [&str; 6] = ["#ece4fb", "#fbf3c9", "#fde3ec", "#d9f3f1", "#e8e8e8", "#f1e6da"];

/// The layout of the architecture diagram: the position of each architecture's box, the coloured
/// backgrounds that mark GPU families, and the bottom edge.
struct Grid {
    tiles: BTreeMap<Arch, Rect>,
    bands: Vec<Band>,
    bottom: usize,
}

/// A coloured background rectangle behind one GPU's column in the diagram. GPUs of the same family,
/// such as `sm_100` and `sm_103`, get the same colour.
struct Band {
    family: Arch,
    rect: Rect,
}

pub fn order(model: &Model) -> String {
    let grid = lay_out(model.table.archs);
    let mut canvas = Canvas::default();
    let caption = "An arrow leads to an arch that has every instruction of the one that it leaves.";
    canvas.label(MARGIN, 56, 13, Anchor::Start, caption);
    canvas.legend(82);
    draw_bands(&mut canvas, &grid.bands);
    canvas.element(format_args!(
        r#"<marker id="tip" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L8 4L0 8z" fill="{INK}"/></marker>"#
    ));
    for info in model.table.archs {
        let tile = grid.tiles[&info.arch];
        for lower in info.includes {
            let route = route(grid.tiles[lower], tile);
            canvas.element(format_args!(
                r#"<path d="{route}" fill="none" stroke="{INK}" stroke-width="1.2" marker-end="url(#tip)"/>"#
            ));
        }
        canvas.tile(tile, info.arch.suffix);
        canvas.label(tile.x + WIDTH / 2, tile.y + 17, 13, Anchor::Middle, info.arch);
    }
    let width = 2 * MARGIN + 10 + PER_ROW * COLUMN;
    canvas.finish("Which NVIDIA architecture includes which", width, grid.bottom - 20)
}

fn lay_out(archs: &[ArchInfo]) -> Grid {
    let gpus: Vec<&[ArchInfo]> = archs.chunk_by(|a, b| a.arch.number == b.arch.number).collect();
    let mut tiles = BTreeMap::new();
    let mut bands = Vec::new();
    let mut top = TOP;
    // Split the GPUs into rows starting from the newest, so that only the first row can be short.
    // This keeps the newest GPUs, which have families and `f` and `a` variants, together in the
    // last row.
    for row in gpus.rchunks(PER_ROW).rev() {
        for (column, gpu) in row.iter().enumerate() {
            let x = MARGIN + 16 + column * COLUMN;
            for info in *gpu {
                let y = top + TIER * tier(info.arch);
                tiles.insert(info.arch, Rect { x, y, width: WIDTH, height: HEIGHT });
            }
            if let Some(family) = gpu[0].family {
                let height = 2 * TIER + HEIGHT + 38;
                let rect = Rect { x: x - 8, y: top - 10, width: WIDTH + 16, height };
                bands.push(Band { family, rect });
            }
        }
        let is_tall = row.iter().copied().flatten().any(needs_tiers);
        top += if is_tall { 3 * TIER + 36 } else { TIER + 8 };
    }
    Grid { tiles, bands, bottom: top }
}

fn needs_tiers(info: &ArchInfo) -> bool {
    info.arch.suffix != Suffix::Plain || info.family.is_some()
}

fn tier(arch: Arch) -> usize {
    match arch.suffix {
        Suffix::Plain => 0,
        Suffix::F => 1,
        Suffix::A => 2,
    }
}

fn draw_bands(canvas: &mut Canvas, bands: &[Band]) {
    let families = bands.iter().map(|band| band.family).unique();
    let tints: BTreeMap<Arch, &str> = families.zip(FAMILY_TINTS.into_iter().cycle()).collect();
    for Band { family, rect } in bands {
        let tint = tints[family];
        canvas.element(format_args!(r#"<rect {} rx="6" fill="{tint}"/>"#, rect.attributes()));
        let name = format!("family {}", family.number);
        canvas.label(rect.x + rect.width / 2, rect.y + rect.height - 9, 12, Anchor::Middle, name);
    }
}

/// Returns the SVG path data for an arrow from the box `from` to the box `to`. The arrow runs
/// through the gaps between boxes, so that it does not cover their labels.
fn route(from: Rect, to: Rect) -> String {
    let is_straight_down = from.x == to.x && from.y < to.y && to.y - from.y <= 2 * TIER;
    if is_straight_down {
        return format!("M{} {}V{}", from.x + WIDTH / 2, from.y + HEIGHT, to.y);
    }
    let out_at_right = format!("M{} {}", from.x + WIDTH, from.y + HEIGHT / 2);
    let is_next_right = from.y == to.y && from.x + COLUMN == to.x;
    if is_next_right {
        return format!("{out_at_right}H{}", to.x);
    }
    let along_gap_above = format!("h11V{}H{}", to.y - 18, to.x - 14);
    let in_at_left = format!("V{}H{}", to.y + HEIGHT / 2, to.x);
    format!("{out_at_right}{along_gap_above}{in_at_left}")
}
