//! The compatibility order on a grid: a column for each GPU, with its `f` and `a` below it.

use std::collections::BTreeMap;

use super::{INK, MARGIN, label, legend, picture, tile};
use crate::model::Model;
use crate::runtime::{Arch, ArchInfo, Suffix};

const PER_ROW: usize = 10;
const WIDTH: usize = 74;
const HEIGHT: usize = 26;
const COLUMN: usize = 96;
const TIER: usize = 58;
const TOP: usize = 112;
const FAMILY_TINTS: [&str; 6] = ["#ece4fb", "#fbf3c9", "#fde3ec", "#d9f3f1", "#e8e8e8", "#f1e6da"];

type Corner = (usize, usize);

pub fn order(model: &Model) -> String {
    let gpus: Vec<&[ArchInfo]> =
        model.table.archs.chunk_by(|a, b| a.arch.number == b.arch.number).collect();
    let (mut corners, mut families, mut bands) =
        (BTreeMap::<Arch, Corner>::new(), Vec::new(), String::new());
    let mut y = TOP;
    // The last row is the full one: it has the archs with suffixes, and their families.
    for row in gpus.rchunks(PER_ROW).rev() {
        for (column, gpu) in row.iter().enumerate() {
            let x = MARGIN + 16 + column * COLUMN;
            corners.extend(gpu.iter().map(|info| (info.arch, (x, y + TIER * tier(info.arch)))));
            if let Some(family) = gpu[0].family {
                families.extend((!families.contains(&family)).then_some(family));
                let tint =
                    FAMILY_TINTS[families.iter().take_while(|other| **other != family).count()
                        % FAMILY_TINTS.len()];
                let (left, top, wide, tall) = (x - 8, y - 10, WIDTH + 16, 2 * TIER + HEIGHT + 38);
                bands += &format!(
                    "<rect x=\"{left}\" y=\"{top}\" width=\"{wide}\" height=\"{tall}\" rx=\"6\" fill=\"{tint}\"/>\n"
                );
                bands += &label(
                    x + WIDTH / 2,
                    top + tall - 9,
                    12,
                    "middle",
                    format_args!("family {}", family.number),
                );
            }
        }
        let tall = row
            .iter()
            .flat_map(|gpu| gpu.iter())
            .any(|info| tier(info.arch) > 0 || info.family.is_some());
        y += if tall { 3 * TIER + 36 } else { TIER + 8 };
    }

    let mut body = label(
        MARGIN,
        56,
        13,
        "start",
        "An arrow leads to an arch that has every instruction of the one that it leaves.",
    ) + &legend(82)
        + &bands;
    body += &format!(
        "<marker id=\"tip\" viewBox=\"0 0 8 8\" refX=\"8\" refY=\"4\" markerWidth=\"6\" markerHeight=\"6\" orient=\"auto\"><path d=\"M0 0L8 4L0 8z\" fill=\"{INK}\"/></marker>\n"
    );
    for info in model.table.archs {
        let (x, y) = corners[&info.arch];
        for lower in info.includes {
            let route = route(corners[lower], (x, y));
            body += &format!(
                "<path d=\"{route}\" fill=\"none\" stroke=\"{INK}\" stroke-width=\"1.2\" marker-end=\"url(#tip)\"/>\n"
            );
        }
        body += &(tile(x, y, WIDTH, HEIGHT, info.arch.suffix)
            + &label(x + WIDTH / 2, y + 17, 13, "middle", info.arch));
    }
    picture(
        "Which NVIDIA architecture includes which",
        2 * MARGIN + 10 + PER_ROW * COLUMN,
        y - 20,
        &body,
    )
}

fn tier(arch: Arch) -> usize {
    match arch.suffix {
        Suffix::Plain => 0,
        Suffix::F => 1,
        Suffix::A => 2,
    }
}

/// A path between two tiles that keeps to the gaps of the grid.
fn route((x1, y1): Corner, (x2, y2): Corner) -> String {
    let (right, middle) = (x1 + WIDTH, HEIGHT / 2);
    match () {
        () if x1 == x2 && y1 < y2 && y2 - y1 <= 2 * TIER => {
            format!("M{} {}V{y2}", x1 + WIDTH / 2, y1 + HEIGHT)
        }
        () if y1 == y2 && x1 + COLUMN == x2 => format!("M{right} {}H{x2}", y1 + middle),
        // Out at the right, along the gap above the target's tier, and in at the left.
        () => format!("M{right} {}h11V{}H{}V{}H{x2}", y1 + middle, y2 - 18, x2 - 14, y2 + middle),
    }
}
