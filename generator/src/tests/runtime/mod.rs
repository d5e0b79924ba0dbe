//! Tests the `runtime` module with the real table, built from `vendor-td/`. The expected values are
//! results of real tools, such as ptxas and llc, that are recorded in `tests/fixtures/facts`.

mod advice;
mod cmake;
mod emitted;
mod instructions;
mod laws;
mod loading;
mod spellings;

use std::path::Path;
use std::str::FromStr;
use std::sync::LazyLock;

use crate::cli::project::Project;
use crate::runtime::*;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub static TABLE: LazyLock<Table> =
    LazyLock::new(|| Project::open(Path::new(ROOT)).unwrap().model(&[]).unwrap().table);

fn facts(name: &str) -> Vec<Vec<String>> {
    let text = std::fs::read_to_string(format!("{ROOT}/tests/fixtures/facts/{name}.tsv")).unwrap();
    let cells = |line: &str| line.split('\t').map(String::from).collect();
    text.lines().skip(1).map(cells).collect()
}

fn archs() -> Vec<Arch> {
    archs_where(|_| true)
}

fn list(text: &str) -> Vec<Arch> {
    Arch::parse_list(text).map(Result::unwrap).collect()
}

fn archs_where(keep: impl Fn(&ArchInfo) -> bool) -> Vec<Arch> {
    TABLE.archs.iter().filter(|info| keep(info)).map(|info| info.arch).collect()
}

#[test]
fn toolkits_are_as_measured_and_published() {
    for row in facts("ptxas-toolkits") {
        let cuda = row[0].parse().unwrap();
        assert_eq!(TABLE.cuda(cuda).unwrap().max_ptx.to_string(), row[3]);
        assert_eq!(archs_where(|info| info.is_in(cuda)), list(&row[4]));
    }
    for row in facts("cuda-releases") {
        let info = TABLE.cuda(row[0].parse().unwrap()).unwrap();
        assert_eq!(info.version.to_string(), row[0]);
        assert_eq!(info.max_ptx.to_string(), row[1]);
        assert_eq!(info.driver.map(|driver| driver.to_string()).unwrap_or_default(), row[2]);
        if let Some(driver) = info.driver {
            assert_eq!(TABLE.branch(driver.into()).unwrap().cuda, info.version);
        }
    }
}

#[test]
fn minimums_and_releases_are_those_of_llc() {
    for major in 18..=22 {
        let mut rows = facts("llc-default-ptx");
        rows.retain(|row| row[0].starts_with(&major.to_string()));
        let cpus: Vec<Arch> = rows.iter().map(|row| row[1].parse().unwrap()).collect();
        assert_eq!(archs_where(|info| info.llvm.contains(&major)), cpus);
        for (cpu, row) in cpus.into_iter().zip(rows) {
            // The fixture records llc's default PTX version for each architecture, which normally
            // equals the minimum. Skip `sm_30` before LLVM 22, where the default is higher than the
            // minimum.
            if row[1] != "sm_30" || major == 22 {
                let minimum = TABLE.arch(cpu).unwrap().min_ptx.unwrap();
                assert_eq!(minimum.to_string(), row[2], "{row:?}");
            }
        }
    }
}

#[test]
fn runs_on_is_what_ptxas_assembles() {
    let toolkits = facts("ptxas-toolkits");
    let mut compared = 0;
    for row in facts("ptxas-compat") {
        let cuda = row[0].parse().ok();
        let target = row[1].parse().unwrap();
        if TABLE.arch(target).is_none_or(|info| info.min_cuda > cuda) {
            continue;
        }
        let assembled: Vec<Arch> = list(&row[2]).into_iter().map(Arch::plain).collect();
        let toolkit = toolkits.iter().find(|toolkit| toolkit[0] == row[0]).unwrap();
        for gpu in list(&toolkit[4]) {
            let expected = assembled.contains(&gpu.plain());
            assert_eq!(TABLE.runs_on(target, gpu), expected, "{row:?} {gpu}");
            compared += 1;
        }
    }
    assert!(compared > 10_000);
}

#[test]
fn the_order_has_its_known_cases() {
    let includes = |pair: &str| TABLE.includes(list(pair)[0], list(pair)[1]);
    for pair in ["89 88", "103 101", "90a 90", "107a 100f", "121f 120f", "110f 107"] {
        assert!(includes(pair), "{pair}");
    }
    for pair in ["100 90a", "101f 100f", "110f 101f", "120 103f", "103a 100a", "95 95"] {
        assert!(!includes(pair), "{pair}");
    }
}
