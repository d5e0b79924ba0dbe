//! The runtime on the pinned facts, against recorded measurements and by its own laws.

use std::path::Path;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;
use crate::project::Project;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

static TABLE: LazyLock<Table> =
    LazyLock::new(|| Project::open(Path::new(ROOT)).unwrap().model(&[]).unwrap().table);

fn facts(name: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(format!("{ROOT}/tests/fixtures/facts/{name}.tsv")).unwrap();
    text.lines().skip(1).map(|line| line.split('\t').map(String::from).collect()).collect()
}

fn archs() -> Vec<Arch> {
    TABLE.archs.iter().map(|info| info.arch).collect()
}

fn list(text: &str) -> Vec<Arch> {
    Arch::parse_list(text).map(Result::unwrap).collect()
}

#[test]
fn toolkits_are_as_measured_and_published() {
    for row in facts("ptxas-toolkits") {
        let cuda = row[0].parse().unwrap();
        assert_eq!(TABLE.cuda(cuda).unwrap().max_ptx.to_string(), row[3]);
        assert_eq!(
            TABLE
                .archs
                .iter()
                .filter(|info| info.is_in(cuda))
                .map(|info| info.arch)
                .collect::<Vec<_>>(),
            list(&row[4])
        );
    }
    for row in facts("cuda-releases") {
        let info = TABLE.cuda(row[0].parse().unwrap()).unwrap();
        assert_eq!(
            [
                info.version.to_string(),
                info.max_ptx.to_string(),
                info.driver.map(|d| d.to_string()).unwrap_or_default()
            ],
            row[..3]
        );
        assert!(info.driver.is_none_or(|driver| TABLE.driver(driver) == Some(info)));
    }
}

#[test]
fn minimums_and_releases_are_those_of_llc() {
    let rows = facts("llc-default-ptx");
    for major in 18..=22 {
        let own: Vec<_> =
            rows.iter().filter(|row| row[0].starts_with(&major.to_string())).collect();
        let ours = TABLE.archs.iter().filter(|info| info.llvm.contains(&major));
        assert_eq!(
            ours.clone().map(|info| info.arch.to_string()).collect::<Vec<_>>(),
            own.iter().map(|row| &*row[1]).collect::<Vec<_>>()
        );
        // Before 22, sm_30's default is above its minimum.
        for (info, row) in ours.zip(own).filter(|(_, row)| row[1] != "sm_30" || major == 22) {
            assert_eq!(info.min_ptx.unwrap().to_string(), row[2], "{row:?}");
        }
    }
}

#[test]
fn runs_on_is_what_ptxas_assembles() {
    let (toolkits, mut compared) = (facts("ptxas-toolkits"), 0);
    for row in facts("ptxas-compat") {
        let (cuda, target) = (row[0].parse().ok(), row[1].parse().unwrap());
        if TABLE.arch(target).is_some_and(|info| info.min_cuda <= cuda) {
            let assembled: Vec<Arch> = list(&row[2]).into_iter().map(Arch::plain).collect();
            for gpu in list(&toolkits.iter().find(|toolkit| toolkit[0] == row[0]).unwrap()[4]) {
                assert_eq!(
                    TABLE.runs_on(target, gpu),
                    assembled.contains(&gpu.plain()),
                    "{row:?} {gpu}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 10_000);
}

#[test]
fn the_order_has_its_known_cases() {
    let includes = |pair: &str| TABLE.includes(list(pair)[0], list(pair)[1]);
    assert!(
        ["89 88", "103 101", "90a 90", "107a 100f", "121f 120f", "110f 107"]
            .iter()
            .all(|pair| includes(pair))
    );
    assert!(
        !["100 90a", "101f 100f", "110f 101f", "120 103f", "103a 100a", "95 95"]
            .iter()
            .any(|pair| includes(pair))
    );
}

#[test]
fn the_spellings_of_the_wild_parse_in_either_case_and_with_spaces() {
    fn all<T: FromStr<Err = ParseError> + fmt::Display>(good: &[(&str, &str)], bad: &[&str]) {
        for (spellings, expected) in good {
            for text in spellings
                .split('|')
                .flat_map(|s| [s.to_owned(), format!(" {}\t", s.to_uppercase()), s.to_lowercase()])
            {
                assert_eq!(
                    text.parse::<T>().map(|value| value.to_string()).as_deref(),
                    Ok(*expected),
                    "{text:?}"
                );
            }
        }
        bad.iter().for_each(|text| assert!(text.parse::<T>().is_err(), "{text:?}"));
    }
    let archs = [
        ("SM90|sm90|compute_90|lto_90|90|9.0|90-real|9.0+PTX|9.0 + PTX", "sm_90"),
        ("sm_120f|120f-virtual|12.0f", "sm_120f"),
        ("9.0a|90a", "sm_90a"),
    ];
    all::<Arch>(&archs, &["", "9", "8.10", "sm_90b", "sm_090", "-90", "99999", "sm_é"]);
    all::<PtxVersion>(
        &[("+ptx87|ptx87|8.7|87|PTX 8.7", "8.7"), ("ptx100", "10.0")],
        &["8", "8.70", "-ptx87"],
    );
    let toolkits = [
        ("12.4|12.4.1|12040|V12.4.131|cu124|12.4 Update 1|CUDA 12.4", "12.4"),
        ("cu92|9020", "9.2"),
        ("12.10|12100", "12.10"),
    ];
    all::<CudaVersion>(&toolkits, &["12", "124", "cu12", "12.4.x", "12.4 beta", "550.54.15"]);
    all::<DriverVersion>(
        &[("550.54.15", "550.54.15"), ("550|r550", "550"), ("560.28.3", "560.28.03")],
        &["12.4", "12040", "550.", "550.1.2.3"],
    );
    assert_eq!(list(" 7.0 + PTX;sm_80, 90a  12.0;"), list("70 80 90a 120"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn includes_is_a_partial_order(a in select(archs()), b in select(archs()), c in select(archs())) {
        prop_assert!(TABLE.includes(a, a));
        prop_assert!(a == b || !(TABLE.includes(a, b) && TABLE.includes(b, a)));
        prop_assert!(TABLE.includes(a, c) || !(TABLE.includes(a, b) && TABLE.includes(b, c)));
    }

    #[test]
    fn combine_is_the_least_upper_bound(some in prop::collection::vec(select(archs()), 1..4)) {
        let bounds: Vec<Arch> = archs().into_iter().filter(|bound| some.iter().all(|arch| TABLE.includes(*bound, *arch))).collect();
        let least = bounds.iter().copied().find(|least| bounds.iter().all(|bound| TABLE.includes(*bound, *least)));
        prop_assert_eq!(TABLE.combine(&some), least);
    }

    #[test]
    fn every_printed_spelling_parses_back(number in 10_u16.., suffix in select(&[Suffix::Plain, Suffix::A, Suffix::F][..]), cuda: (u8, u8), driver in (100_u16..5000, any::<Option<(u16, Option<u16>)>>()), enabled: bool) {
        let (arch, ptx, cuda) = (Arch::new(number, suffix), PtxVersion::new(number), CudaVersion::new(cuda.0, cuda.1));
        for spelling in [Spelling::Sm, Spelling::Compute, Spelling::Cmake, Spelling::Capability] {
            prop_assert_eq!(arch.spelled(spelling).to_string().parse(), Ok(arch));
        }
        for flag in [Feature::Arch(arch), Feature::Ptx(ptx)].map(|feature| FeatureFlag { feature, enabled }) {
            prop_assert_eq!(flag.to_string().parse(), Ok(flag));
        }
        let driver = DriverVersion::new(driver.0, driver.1.map(|rest| rest.0), driver.1.and_then(|rest| rest.1));
        prop_assert_eq!((ptx.to_string().parse(), cuda.to_string().parse(), driver.to_string().parse()), (Ok(ptx), Ok(cuda), Ok(driver)));
    }

    #[test]
    fn what_parses_prints_as_itself(text in "(sm_|cu|ptx|[Vr+é ])?[0-9.]{0,7}[af é]?") {
        fn stable<T: FromStr + fmt::Display + PartialEq>(text: &str) -> bool {
            text.parse::<T>().ok().is_none_or(|value| value.to_string().parse().ok() == Some(value))
        }
        prop_assert!(stable::<Arch>(&text) && stable::<PtxVersion>(&text) && stable::<CudaVersion>(&text) && stable::<DriverVersion>(&text));
    }

    #[test]
    fn a_target_that_is_ok_has_its_ptx_in_range(arch in select(archs()), ptx in prop::option::of(20_u16..100), cuda in prop::option::of((5_u8..15, 0_u8..10)), driver in prop::option::of(400_u16..700), llvm in prop::option::of(15_u16..25), gpu in prop::option::of(10_u16..140)) {
        let query = Query::default().ptx(ptx.map(PtxVersion::new)).cuda(cuda.map(|(a, b)| CudaVersion::new(a, b))).llvm(llvm);
        let query = query.driver(driver.map(|n| DriverVersion::new(n, None, None))).gpu(gpu.map(|n| Arch::new(n, Suffix::Plain)));
        for target in [TABLE.resolve(arch, &query), TABLE.pick(&query).unwrap()] {
            prop_assert!(!target.is_ok() || (target.min_ptx <= target.ptx && target.ptx <= target.max_ptx), "{target:?}");
            prop_assert!(target.problems().chain(TABLE.warnings(&query)).all(|reason| !reason.to_string().is_empty()));
        }
    }
}
