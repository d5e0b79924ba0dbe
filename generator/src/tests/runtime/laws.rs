//! Property tests for the `runtime` module, such as that `includes` is a partial order and that
//! every printed value parses back to itself.

use std::fmt;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use proptest::{collection, option};

use super::*;

pub fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn parses_back<T: FromStr + fmt::Display + PartialEq>(value: T) -> bool {
    value.to_string().parse().ok() == Some(value)
}

fn is_stable<T: FromStr + fmt::Display + PartialEq>(text: &str) -> bool {
    text.parse::<T>().ok().is_none_or(parses_back)
}

prop_compose! {
    /// A proptest strategy that generates a random `Query`. Its versions and GPU may be in the
    /// table, or older or newer than everything in the table.
    pub fn any_query()(
        ptx in option::of(20_u16..100),
        cuda in option::of((5_u8..15, 0_u8..10)),
        branch in option::of(400_u16..700),
        llvm in option::of(15_u16..25),
        gpu in option::of(10_u16..140),
    ) -> Query<'static> {
        Query::default()
            .ptx(ptx.map(PtxVersion::new))
            .cuda(cuda.map(|(major, minor)| CudaVersion::new(major, minor)))
            .driver(branch.map(|branch| DriverVersion::new(branch, None, None)))
            .llvm(llvm)
            .gpu(gpu.map(|number| Arch::new(number, Suffix::Plain)))
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn includes_is_a_partial_order(a in select(archs()), b in select(archs()), c in select(archs())) {
        prop_assert!(TABLE.includes(a, a));
        if TABLE.includes(a, b) && TABLE.includes(b, a) {
            prop_assert_eq!(a, b);
        }
        if TABLE.includes(a, b) && TABLE.includes(b, c) {
            prop_assert!(TABLE.includes(a, c));
        }
    }

    #[test]
    fn combine_is_the_least_upper_bound(some in collection::vec(select(archs()), 1..4)) {
        let bounds = archs_where(|bound| some.iter().all(|arch| TABLE.includes(bound.arch, *arch)));
        let is_least = |arch: &Arch| bounds.iter().all(|bound| TABLE.includes(*bound, *arch));
        prop_assert_eq!(TABLE.combine(&some), bounds.iter().copied().find(is_least));
    }

    #[test]
    fn every_printed_spelling_parses_back(
        number in 10_u16..,
        suffix in select(&[Suffix::Plain, Suffix::A, Suffix::F][..]),
        enabled: bool,
        major: u8,
        minor: u8,
        branch in 100_u16..5000,
        build: Option<u16>,
        patch: Option<u16>,
    ) {
        let arch = Arch::new(number, suffix);
        let ptx = PtxVersion::new(number);
        for spelling in [Spelling::Sm, Spelling::Compute, Spelling::Cmake, Spelling::Capability] {
            prop_assert_eq!(arch.spelled(spelling).to_string().parse(), Ok(arch));
        }
        for feature in [Feature::Arch(arch), Feature::Ptx(ptx)] {
            let flag = FeatureFlag { feature, enabled };
            prop_assert!(parses_back(flag));
        }
        prop_assert!(parses_back(ptx));
        prop_assert!(parses_back(CudaVersion::new(major, minor)));
        prop_assert!(parses_back(DriverVersion::new(branch, build, build.and(patch))));
    }

    #[test]
    fn what_parses_prints_as_itself(text in "(sm_|cu|ptx|[Vr+é ])?[0-9.]{0,7}[af é]?") {
        prop_assert!(is_stable::<Arch>(&text));
        prop_assert!(is_stable::<PtxVersion>(&text));
        prop_assert!(is_stable::<CudaVersion>(&text));
        prop_assert!(is_stable::<DriverVersion>(&text));
    }

    #[test]
    fn a_target_that_is_ok_has_its_ptx_in_range(arch in select(archs()), query in any_query()) {
        for target in [TABLE.resolve(arch, &query), TABLE.pick(&query).unwrap()] {
            if target.is_ok() {
                prop_assert!(target.min_ptx <= target.ptx, "{target:?}");
                prop_assert!(target.ptx <= target.max_ptx, "{target:?}");
            }
            for reason in target.problems().chain(TABLE.warnings(&query)) {
                prop_assert!(!reason.to_string().is_empty());
            }
        }
    }
}
