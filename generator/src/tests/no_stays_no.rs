//! Property tests that adding a constraint only narrows an answer. If `query` refuses
//! `--arch sm_90 --cuda 11.7`, it must also refuse that with `--driver 550` added. Likewise, giving
//! `inspect` another file never turns a failure into a success. The two commands must also agree
//! about the same cubins and PTX.

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::runtime::TABLE;
use crate::advice::answer::*;
use crate::runtime::*;

fn codes() -> impl Strategy<Value = Vec<Code>> {
    let all = TABLE.archs.iter().flat_map(|info| [Code::cubin(info.arch), Code::ptx(info.arch)]);
    vec(select(all.collect::<Vec<_>>()), 1..4)
}

fn gpu() -> impl Strategy<Value = Arch> {
    select(TABLE.gpus().map(|info| info.arch).collect::<Vec<_>>())
}

fn toolkit() -> impl Strategy<Value = CudaVersion> {
    select(TABLE.cuda.iter().map(|info| info.version).collect::<Vec<_>>())
}

fn driver() -> impl Strategy<Value = Driver> {
    select(TABLE.drivers.iter().map(|info| Driver::from(info.version())).collect::<Vec<_>>())
}

fn list(codes: &[Code]) -> Box<CodeList> {
    let mut list = CodeList::new();
    assert!(codes.iter().all(|code| list.insert(*code)));
    Box::new(list)
}

fn request() -> impl Strategy<Value = Request> {
    let question = prop_oneof![
        Just(None),
        codes().prop_map(|codes| Some((codes[..1].to_vec(), false))),
        codes().prop_map(|codes| Some((codes, true))),
    ];
    let llvm_side = (option::of(select(TABLE.llvm)), vec(select(TABLE.instructions), 0..2));
    let machine = (vec(gpu(), 0..2), option::of(driver()), option::of(toolkit()));
    (question, llvm_side, machine).prop_map(|(question, (llvm, needs), (gpus, driver, cuda))| {
        let machine = Machine { gpus, driver, cuda, ..Machine::default() };
        let question = match question {
            None => Question::Search,
            Some((codes, false)) => Question::Each(ArchList { codes, is_like_pytorch: false }),
            Some((codes, true)) => {
                return Request {
                    question: Question::Binary(list(&codes)),
                    machine,
                    ..Request::default()
                };
            }
        };
        Request { question, machine, llvm, needs, ..Request::default() }
    })
}

impl std::fmt::Debug for Request {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Request { machine: Machine { gpus, driver, cuda, .. }, llvm, needs, .. } = self;
        match &self.question {
            Question::Each(list) => write!(f, "--arch {:?}", list.codes)?,
            Question::Binary(list) => write!(f, "--code {list}")?,
            Question::Search | Question::Mix(_) => {}
        }
        let needs: Vec<&str> = needs.iter().map(|instruction| instruction.name()).collect();
        write!(f, " {gpus:?} {driver:?} {cuda:?} {llvm:?} {needs:?}")
    }
}

/// Returns copies of `request` that each have one constraint removed: the driver, LLVM,
/// instructions, CUDA toolkit or GPUs. It skips the cases, listed in docs/query.md, in which
/// removing a constraint may legitimately turn a success into a failure.
fn with_one_less(request: &Request) -> Vec<Request> {
    let without = |drop: fn(&mut Request)| {
        let mut less = request.clone();
        drop(&mut less);
        less
    };
    let mut all = vec![
        without(|less| less.machine.driver = None),
        without(|less| less.llvm = None),
        without(|less| less.needs.clear()),
    ];
    let Machine { gpus, cuda, .. } = &request.machine;
    if !gpus.iter().any(|gpu| TABLE.arch(*gpu).unwrap().tegra) {
        all.push(without(|less| less.machine.cuda = None));
    }
    let is_dropped = |target: &Target| {
        let last = TABLE.arch(target.arch).unwrap().max_cuda;
        last.is_some() && last < *cuda
    };
    if !ask(&TABLE, request).targets.iter().any(is_dropped) {
        all.push(without(|less| less.machine.gpus.clear()));
    }
    all
}

/// Builds the description of a test file that has one fat binary with the cubins and PTX in
/// `codes`, as the nvcc of the CUDA toolkit `cuda` would produce it.
fn file(codes: &[Code], cuda: CudaVersion, is_zstd: bool) -> CodeFile {
    let entry = |code: &Code| {
        let ptx = (code.kind == CodeKind::Ptx).then_some(TABLE.cuda(cuda).unwrap().max_ptx);
        let toolkit = Some(cuda).filter(|_| ptx.is_none());
        FatBinaryEntry::Image(Image { code: *code, toolkit, ptx, is_zstd })
    };
    let binary = FatBinary { entries: codes.iter().map(entry).collect(), ..FatBinary::default() };
    CodeFile::new("f", vec![binary], None).unwrap()
}

fn loads(files: Vec<CodeFile>, machine: &Machine) -> bool {
    check_files(&TABLE, vec![Found { files, ..Found::default() }], machine, None).is_ok()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 600,
        rng_seed: RngSeed::Fixed(29),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn one_more_limit_never_turns_a_no_into_a_yes(request in request()) {
        if ask(&TABLE, &request).is_ok() {
            for less in with_one_less(&request) {
                prop_assert!(ask(&TABLE, &less).is_ok(), "{less:?}");
            }
        }
    }

    #[test]
    fn the_minimum_driver_that_is_printed_gives_a_yes(
        (mut request, gpus) in (request(), proptest::collection::btree_set(gpu(), 0..4)),
    ) {
        request.machine.driver = None;
        request.machine.gpus = gpus.into_iter().collect();
        let report = ask(&TABLE, &request);
        let mut minimums: Vec<DriverVersion> =
            report.targets.iter().filter_map(|target| target.min_driver).collect();
        // The rows of a menu are alternatives. Otherwise, the code needs the highest minimum.
        if !report.is_menu {
            minimums.sort_by_key(|driver| (driver.branch, driver.minor, driver.patch));
            minimums.reverse();
            minimums.truncate(1);
        }
        for minimum in minimums.into_iter().filter(|_| report.is_ok()) {
            request.machine.driver = Some(minimum.into());
            prop_assert!(ask(&TABLE, &request).is_ok(), "{request:?}");
        }
    }

    #[test]
    fn the_list_to_ship_loads_on_every_gpu(
        (mut request, gpus) in (request(), proptest::collection::btree_set(gpu(), 2..4)),
    ) {
        request.machine.gpus = gpus.into_iter().collect();
        if let Some(to_ship) = ask(&TABLE, &request).to_ship {
            let question = Question::Binary(Box::new(to_ship));
            let check = Request { question, machine: request.machine, ..Request::default() };
            prop_assert!(ask(&TABLE, &check).is_ok(), "{check:?}");
        }
    }

    #[test]
    fn one_more_file_never_turns_a_no_into_a_yes(
        (first, second, cuda) in (codes(), codes(), toolkit()),
        (gpu, driver) in (gpu(), option::of(driver())),
    ) {
        let machine = Machine { gpus: vec![gpu], driver, ..Machine::default() };
        if loads(vec![file(&first, cuda, false), file(&second, cuda, false)], &machine) {
            prop_assert!(loads(vec![file(&first, cuda, false)], &machine));
        }
    }

    #[test]
    fn inspect_agrees_with_query_on_the_same_entries(
        (codes, cuda, is_zstd) in (codes(), toolkit(), any::<bool>()),
        (gpu, driver) in (gpu(), option::of(driver())),
    ) {
        let built = TABLE.buildable(&list(&codes), cuda);
        let codes: Vec<Code> = built.iter().collect();
        if !codes.is_empty() {
            let machine = Machine { gpus: vec![gpu], driver, cuda: Some(cuda), ..Machine::default() };
            let inspected = loads(vec![file(&codes, cuda, is_zstd)], &machine);
            let question = Question::Binary(Box::new(built));
            let request = Request { question, machine, is_zstd, ..Request::default() };
            prop_assert_eq!(inspected, ask(&TABLE, &request).is_ok());
        }
    }
}
