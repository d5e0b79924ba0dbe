//! Tests the parsing of lists of cubins and PTX, and the rules for which GPUs and drivers load
//! them. The expected values are recorded results of nvcc and nvlink, and NVIDIA's published driver
//! tables.

use proptest::collection;
use proptest::prelude::*;
use proptest::sample::select;

use super::laws::{any_query, seeded};
use super::*;

fn code(text: &str) -> CodeList {
    TABLE.parse_code(text, None).unwrap()
}

#[test]
fn a_driver_has_the_ptx_of_its_branch_in_each_spelling() {
    for row in facts("drivers") {
        let [cuda, max_ptx, _, linux, windows] = &row[..] else { panic!("{row:?}") };
        for text in [cuda, linux, windows].into_iter().filter(|text| !text.is_empty()) {
            let driver: Driver = text.parse().unwrap();
            assert_eq!(TABLE.branch(driver).unwrap().max_ptx.to_string(), *max_ptx, "{text}");
            assert_eq!(TABLE.warnings(&Query::default().installed_driver(driver)).count(), 0);
        }
    }
}

#[test]
fn nvccs_arch_flag_holds_what_nvcc_builds() {
    for row in facts("nvcc-arch") {
        let list = TABLE.parse_code(&format!("-arch={}", row[1]), row[0].parse().ok()).unwrap();
        assert_eq!(list, code(&row[2]), "{row:?}");
    }
}

/// Compares `cubin_runs_on` with the GPUs for which nvlink agreed to link each cubin. nvlink
/// accepts a few combinations that NVIDIA's published rule forbids: some with Tegra GPUs in CUDA
/// 13.5, and an `sm_120a` cubin for `sm_121` in CUDA 12.9.
#[test]
fn a_cubin_runs_where_nvlink_links_it_but_for_the_known_differences() {
    let toolkits = facts("ptxas-toolkits");
    let mut differences = Vec::new();
    for row in facts("nvlink-compat") {
        let cubin = list(&row[1])[0];
        let toolkit = toolkits.iter().find(|toolkit| toolkit[0] == row[0]).unwrap();
        for gpu in list(&toolkit[4]).into_iter().filter(|arch| arch.suffix == Suffix::Plain) {
            let links = list(&row[2]).contains(&gpu);
            if TABLE.cubin_runs_on(cubin, gpu) != links {
                assert!(links, "{row:?} {gpu}");
                differences.push(format!("{}>{}", cubin.spelled(Spelling::Cmake), gpu.number));
            }
        }
    }
    assert_eq!(differences, ["120a>121", "80>87", "86>87", "87>88", "87>89"]);
}

#[test]
fn each_spelling_means_what_it_means_to_its_tool() {
    let cases = [
        ("80", "sm_80 compute_80"),
        ("80-real;90a-virtual", "sm_80 compute_90a"),
        ("8.0 8.6 + PTX", "sm_80 sm_86 compute_86"),
        ("ampere", "sm_80 sm_86 compute_86"),
        ("Ampere+Tegra", "sm_87"),
        ("['sm_75', 'sm_80', 'compute_80']", "sm_75 sm_80 compute_80"),
        ("-gencode arch=compute_80,code=sm_86", "sm_86"),
        ("-gencode=arch=compute_80,code=[sm_80,compute_80]", "sm_80 compute_80"),
        ("--generate-code arch=compute_80,code=\\\"sm_80,sm_86\\\"", "sm_80 sm_86"),
        ("-arch=compute_80 -code=sm_80,sm_89", "sm_80 sm_89"),
        ("-DCMAKE_CUDA_ARCHITECTURES=\"75-real;75-real\"", "sm_75"),
    ];
    for (text, holds) in cases {
        assert_eq!(code(text).to_string(), holds, "{text}");
    }
    for text in ["", ";", "all", "lto_8O", "8.0+SASS", "arch=compute_90,code=sm_80", "-gencode"] {
        assert!(TABLE.parse_code(text, None).is_err(), "{text}");
    }
}

#[test]
fn a_reason_has_its_version_as_a_value() {
    let gpu = list("120")[0];
    let query = Query::default().cuda(CudaVersion::new(12, 4));
    let reason = TABLE.most_specific(gpu, &query).unwrap_err();
    assert_eq!(reason.needs_at_least(), Some(Version::Cuda(CudaVersion::new(12, 8))));

    let query = Query::default().gpu(list("61")[0]).driver(DriverVersion::of_branch(595));
    let reason = TABLE.try_pick(&query).unwrap_err();
    assert_eq!(reason.needs_at_most(), Some(Version::Driver(DriverVersion::of_branch(580))));
}

#[test]
fn the_most_specific_arch_is_the_gpus_own_if_the_limits_have_it() {
    let any = Query::default();
    let cases = [("90", any, "90a"), ("89", any, "89"), ("103", any.llvm(20), "100")];
    for (gpu, query, arch) in cases {
        let target = TABLE.most_specific(list(gpu)[0], &query).unwrap();
        assert!(TABLE.runs_on(target.arch, list(gpu)[0]));
        assert_eq!(target.arch, list(arch)[0]);
    }
}

prop_compose! {
    fn any_list()(entries in collection::vec((select(archs()), any::<bool>()), 1..6)) -> CodeList {
        let mut list = CodeList::new();
        for (arch, is_cubin) in entries {
            assert!(list.insert(if is_cubin { Code::cubin(arch) } else { Code::ptx(arch) }));
        }
        list
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, ..seeded() })]

    #[test]
    fn a_printed_list_reads_back(list in any_list()) {
        prop_assert_eq!(code(&list.to_string()), list);
        // Skip lists with architecture 21, which do not survive the round trip through nvcc's
        // flags: there is no `compute_21`, so the flags use `compute_20`.
        if list.iter().all(|code| code.arch.number != 21) {
            prop_assert_eq!(code(&list.spelled(ListSpelling::Nvcc).to_string()), list);
        }
        prop_assert_eq!(code(&list.spelled(ListSpelling::Cmake).to_string()), list);
        let with_cubins = code(&list.spelled(ListSpelling::PyTorch).to_string());
        prop_assert!(list.iter().all(|code| with_cubins.contains(code)));
    }

    #[test]
    fn the_entry_that_is_advised_makes_the_list_load(
        mut list in any_list(),
        gpu in select(TABLE.gpus().map(|info| info.arch).collect::<Vec<_>>()),
        query in any_query(),
    ) {
        match TABLE.loads(&list, gpu, &query) {
            Ok(code) => prop_assert!(list.contains(code) && TABLE.code_runs_on(code, gpu, &query)),
            Err(_) => if let Ok(code) = TABLE.code_to_add(&list, gpu, &query) {
                prop_assert!(list.insert(code));
                prop_assert!(TABLE.loads(&list, gpu, &query).is_ok(), "{code}");
            },
        }
    }

    #[test]
    fn no_text_makes_the_list_reader_panic(
        text in "(-gencode|-arch|-code|arch|code|sm_80|compute_90a|all|8.0|PTX|é|[ =,;+\\[]){0,8}",
    ) {
        if let Ok(list) = TABLE.parse_code(&text, Some(CudaVersion::new(12, 9))) {
            prop_assert!(!list.is_empty());
        }
    }
}
