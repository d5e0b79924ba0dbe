//! Runs the generated CMake module in a real `cmake`, and checks that it gives the same answers as
//! the Rust code in `runtime` for every architecture and CUDA toolkit.

use std::process::Command;

use itertools::Itertools;

use super::*;

/// Runs test cases in a real `cmake`. Each case is a CMake function call that sets the variable
/// `out`, paired with the value that `out` must then have.
fn compare(cases: Vec<(String, String)>) {
    let folder = tempfile::tempdir().unwrap();
    let mut script = format!("include(\"{ROOT}/generated/cmake/NVPTXFeatures.cmake\")\n");
    for (call, _) in &cases {
        script += &format!("{call}\nmessage(STATUS \"=${{out}}\")\n");
    }
    let path = folder.path().join("t.cmake");
    std::fs::write(&path, script).unwrap();
    let output = Command::new("cmake").args(["-Werror=dev", "-P"]).arg(path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let stdout = String::from_utf8(output.stdout).unwrap();
    let answers: Vec<&str> = stdout.lines().filter_map(|line| line.strip_prefix("-- =")).collect();
    assert_eq!(answers.len(), cases.len());
    for ((call, expected), answer) in cases.iter().zip(answers) {
        assert_eq!(answer, expected, "{call}");
    }
}

#[test]
#[ignore = "needs cmake"]
fn a_filtered_list_is_what_the_runtime_builds() {
    let mut cases = Vec::new();
    for toolkit in TABLE.cuda {
        let cuda = toolkit.version;
        cases.push((format!("get_nvptx_max_ptx(out {cuda})"), toolkit.max_ptx.to_string()));
        for suffix in ["", "-real", "-virtual"] {
            let item = |arch: &Arch| format!("{}{suffix}", arch.spelled(Spelling::Cmake));
            let mut lists = vec![archs().iter().map(item).join(";")];
            lists.extend(archs().iter().map(item));
            for items in lists {
                let built = TABLE.buildable(&TABLE.parse_code(&items, None).unwrap(), cuda);
                let call = format!("filter_nvptx_architectures(out {cuda} {items})");
                cases.push((call, built.spelled(ListSpelling::Cmake).to_string()));
            }
        }
    }
    compare(cases);
}

#[test]
#[ignore = "needs cmake"]
fn its_instructions_are_those_of_the_runtime() {
    let mut cases = Vec::new();
    for arch in archs().into_iter().chain(list("130")) {
        for &instruction in TABLE.instructions {
            let has = |ptx: &PtxInfo| TABLE.has(arch, ptx.version, instruction);
            let changes = TABLE.ptx.iter().tuple_windows().filter(|(a, b)| has(a) != has(b));
            for ptx in changes.flat_map(|(a, b)| [a, b]).chain(TABLE.ptx.last()) {
                let version = ptx.version;
                let call = format!("nvptx_has_instruction(out {arch} {version} {instruction})");
                cases.push((call, has(ptx).to_string().to_uppercase()));
            }
            let needs = [instruction];
            let target = TABLE.resolve(arch, &Query::default().needs(&needs));
            if target.is_ok() {
                let call = format!("get_nvptx_min_ptx(out {arch} NEEDS {instruction})");
                cases.push((call, target.min_ptx.unwrap().to_string()));
            }
        }
    }
    compare(cases);
}

#[test]
#[ignore = "needs cmake"]
fn a_selected_cubin_is_the_first_that_the_runtime_allows() {
    let mut cases = Vec::new();
    for cuda in TABLE.cuda.iter().map(|toolkit| toolkit.version) {
        for name in ["dp4a", "wgmma", "tcgen05", "cvt.e2m1x2"] {
            let needs = [TABLE.instruction(name).unwrap()];
            let query = Query::default().cuda(cuda).needs(&needs);
            let builds = |arch: &Arch| {
                TABLE.check_flags(Tool::Nvcc, &TABLE.resolve(*arch, &query), &query).is_ok()
            };
            for gpu in TABLE.gpus().map(|info| info.arch) {
                let first = [gpu].into_iter().chain(TABLE.specific_archs(gpu)).find(builds);
                let call =
                    format!("select_nvptx_architectures(out {cuda} GPUS {gpu} NEEDS {name})");
                let item = first.map(|arch| Code::cubin(arch).for_cmake().to_string());
                cases.push((call, item.unwrap_or_default()));
            }
        }
    }
    compare(cases);
}
