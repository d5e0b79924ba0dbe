//! Tests that the advice in error messages works: if a query fails and the error names a newer CUDA
//! toolkit or driver, the query succeeds with that version.

use itertools::iproduct;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::laws::seeded;
use super::*;

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, ..seeded() })]

    #[test]
    fn the_toolkit_or_driver_that_a_no_asks_for_is_enough(
        gpu in select(archs_where(|info| info.arch.suffix == Suffix::Plain && info.arch.number >= 75)),
        have in select(TABLE.drivers),
        needs in subsequence(TABLE.instructions, 0..3),
    ) {
        let query = Query::default().gpu(gpu).needs(&needs);
        let with = |version: Version| match version {
            Version::Cuda(cuda) => Some(query.cuda(cuda)),
            Version::Driver(driver) => Some(query.installed_driver(Driver::from(driver))),
            _ => None,
        };
        let limits = [Version::Cuda(have.cuda), Version::Driver(have.version())];
        for (limit, _) in iproduct!(limits, TABLE.try_pick(&query)) {
            let target = TABLE.pick(&with(limit).unwrap()).unwrap();
            for advised in target.problems().filter_map(|reason| with(reason.needs_at_least()?)) {
                prop_assert!(TABLE.try_pick(&advised).is_ok(), "{target:?}");
            }
        }
    }
}
