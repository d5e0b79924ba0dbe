//! Parsers for those flags of `query` whose value is a list: `--arch` and `--features`.

use std::str::FromStr;

use itertools::Itertools;

use crate::advice::answer::ArchList;
use crate::runtime::{Arch, Code, FeatureFlag, ParseError, before};

/// Parses the value of `--arch`. An item such as `sm_90` asks about PTX for that arch, and an item
/// such as `90-real` asks about a cubin.
pub fn arch_list(text: &str) -> Result<ArchList, String> {
    let explain = |error: ParseError| format!("{error}; for what a binary holds, use --code");
    if text.trim().eq_ignore_ascii_case("native") {
        return Err(super::pasted::ABOUT_NATIVE.to_owned());
    }
    let mut list = ArchList::default();
    for item in Arch::list_items(text) {
        let arch: Arch = item.parse().map_err(explain)?;
        let is_real = before(item, &["-real"]).is_some();
        list.codes.push(if is_real { Code::cubin(arch) } else { Code::ptx(arch) });
        list.is_like_pytorch |= item.contains('.');
    }
    if list.codes.is_empty() {
        // The list is empty. Parse it as one arch, to get the error that lists the valid spellings.
        text.parse::<Arch>().map_err(explain)?;
    }
    Ok(list)
}

#[derive(Clone)]
pub struct FeatureList(pub Vec<FeatureFlag>);

impl FromStr for FeatureList {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<FeatureList, ParseError> {
        let items = text.split([',', ';']).flat_map(str::split_whitespace);
        items.map(FeatureFlag::from_str).try_collect().map(FeatureList)
    }
}
