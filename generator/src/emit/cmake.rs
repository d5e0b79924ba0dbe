//! `NVPTXFeatures.cmake`. The tables stand inside the functions, so they work from any scope.

use super::or_unknown;
use crate::model::Model;
use crate::runtime::{ArchInfo, CudaInfo, Feature};

const TEMPLATE: &str = include_str!("module.cmake.in");

pub fn module(model: &Model) -> String {
    let archs: String = model.table.archs.iter().map(|info| arch_row(model, info)).collect();
    let toolkits: String = model.table.cuda.iter().map(toolkit_row).collect();
    TEMPLATE.replace("@ARCHS@\n", &archs).replace("@TOOLKITS@\n", &toolkits)
}

fn arch_row(model: &Model, info: &ArchInfo) -> String {
    let minimum = or_unknown(info.min_ptx);
    let floored = or_unknown(model.floored_ptx(info).map(Feature::Ptx));
    let first = or_unknown(info.min_cuda);
    let last = info.max_cuda.map_or("none".to_owned(), |last| last.to_string());
    format!("  set(_nvptx_{} {minimum} {floored} {first} {last})\n", info.arch)
}

fn toolkit_row(info: &CudaInfo) -> String {
    format!("    {}:{}\n", info.version, info.max_ptx)
}
