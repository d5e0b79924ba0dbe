//! `NVPTXFeatures.cmake`. The tables stand inside the functions, so they work from any scope.

use super::or_unknown;
use crate::model::Model;
use crate::runtime::Feature;

pub fn module(model: &Model) -> String {
    let archs = model.table.archs.iter().map(|info| {
        let feature = model.floored_ptx(info).map(Feature::Ptx);
        format!(
            "  set(_nvptx_{} {} {})\n",
            info.arch,
            or_unknown(info.min_ptx),
            or_unknown(feature)
        )
    });
    let toolkits =
        model.table.cuda.iter().map(|info| format!("    {}:{}\n", info.version, info.max_ptx));
    (include_str!("module.cmake.in"))
        .replace("@ARCHS@\n", &archs.collect::<String>())
        .replace("@TOOLKITS@\n", &toolkits.collect::<String>())
}
