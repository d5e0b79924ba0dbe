//! Generates the page `gpus.md`, which lists the GPU products (such as H100) that have each compute
//! capability.

use itertools::Itertools;

use crate::model::gpus::{Product, Products};
use crate::runtime::Spelling;
use crate::support::diagnostic::list;
use crate::support::markdown;

const INTRODUCTION: &str = "# GPUs

`--gpu` takes each of these names, in any case and spacing. Words such as GeForce, RTX, 80GB and
SXM4 may be added or left out. A name in two rows was sold with two chips, so `--gpu` refuses it.
It also takes the names of vGPUs (`GRID A100D-4C`) and of MIG devices, and a generation for all its GPUs.

These are published facts, and were not measured. `vendor-td/gpus.toml` names the sources. A name
with † was found in only one of them.

";

pub fn gpus(products: &Products) -> String {
    let shown = |product: &Product| {
        let mark = if product.is_confirmed { "" } else { "†" };
        markdown::text(&product.name) + mark
    };
    let by_gpu = products.all.iter().chunk_by(|product| product.gpu);
    let rows = by_gpu.into_iter().map(|(gpu, products)| {
        let names = products.sorted_by_key(|product| &product.name).map(shown);
        [gpu.spelled(Spelling::Capability).to_string(), format!("`{gpu}`"), list(names)]
    });
    INTRODUCTION.to_owned() + &markdown::table(["Capability", "Arch", "Products"], rows)
}
