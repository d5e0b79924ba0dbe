//! Which toolkit assembles for which arch: a bar for each arch, across the toolkits.

use super::{MARGIN, label, legend, picture, tile};
use crate::model::Model;

const LEFT: usize = MARGIN + 66;
const TOP: usize = 116;
const COLUMN: usize = 29;
const ROW: usize = 18;

pub fn toolkits(model: &Model) -> String {
    let (toolkits, archs) = (model.table.cuda, model.table.archs);
    let bottom = TOP + archs.len() * ROW;
    let mut body = legend(60)
        + &label(LEFT - 8, 92, 11, "end", "CUDA")
        + &label(LEFT - 8, 107, 11, "end", "newest PTX");
    for (index, toolkit) in toolkits.iter().enumerate() {
        let x = LEFT + index * COLUMN;
        let shade = if toolkit.version.major % 2 == 0 { "#eceff2" } else { "#f8f9fa" };
        body += &format!(
            "<rect x=\"{x}\" y=\"78\" width=\"{}\" height=\"{}\" fill=\"{shade}\"/>\n",
            COLUMN - 1,
            bottom - 58
        );
        for (y, words) in [
            (92, toolkit.version.to_string()),
            (107, toolkit.max_ptx.to_string()),
            (bottom + 14, toolkit.version.to_string()),
        ] {
            body += &label(x + COLUMN / 2, y, 10, "middle", words);
        }
    }
    for (index, info) in archs.iter().enumerate() {
        let y = TOP + index * ROW;
        body += &label(LEFT - 8, y + 12, 12, "end", info.arch);
        let count = toolkits.iter().filter(|toolkit| info.is_in(toolkit.version)).count();
        body += &match toolkits.iter().position(|toolkit| info.is_in(toolkit.version)) {
            Some(first) => {
                let x = LEFT + first * COLUMN;
                // A bar far from the names repeats its own.
                let name = if first > 4 {
                    label(x - 6, y + 12, 10, "end", info.arch)
                } else {
                    String::new()
                };
                tile(x + 1, y + 2, count * COLUMN - 3, ROW - 5, info.arch.suffix) + &name
            }
            None => label(LEFT + 4, y + 12, 11, "start", "unknown"),
        };
    }
    let width = (LEFT + toolkits.len() * COLUMN + MARGIN).max(860);
    picture("Which CUDA toolkit assembles for which architecture", width, bottom + 40, &body)
}
