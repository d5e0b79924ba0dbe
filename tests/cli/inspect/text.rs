//! The layout of the text: the verdicts, the rows for the GPUs, and the advice.

use super::*;

fn for_archs(archs: &[&str]) -> Vec<u8> {
    library(&[fatbin(&Vec::from_iter(archs.iter().map(|arch| real(arch))))])
}

/// The output with its line breaks and padding reduced to single spaces.
fn words(run: &Run) -> String {
    Vec::from_iter(run.stdout.split_whitespace()).join(" ")
}

#[track_caller]
fn assert_has(run: &Run, phrase: &str) {
    assert!(words(run).contains(phrase), "no {phrase:?} in:\n{}", run.stdout);
}

#[test]
fn the_first_line_is_the_verdict() {
    let cubin = fatbin(&[real("90")]);
    for (content, flags, verdict) in [
        (&cubin[..], "--gpu H100", "yes: x loads on H100"),
        (&cubin, "--gpu H100,A100", "no: x does not load on A100"),
        (&cubin, "", "x loads on GPU 9.0"),
        (&fatbin(&[ptx("90", 199)]), "--gpu 9.0", "not known: x may or may not load on GPU 9.0"),
        (&cubin[..40], "--gpu 9.0", "not known: 1 file could not be read"),
    ] {
        assert_eq!(inspect(content, flags).stdout.lines().next(), Some(verdict));
    }
}

#[test]
fn each_package_has_a_verdict() {
    let scratch = Scratch::new();
    scratch.write("env/site-packages/good/lib/a.so", for_archs(&["90"]));
    scratch.write("env/site-packages/nvidia/old/a.so", for_archs(&["80"]));
    scratch.write("env/one/k.whl", zip(&[("a.so", for_archs(&["90"]))]));
    scratch.write("env/two/k.whl", zip(&[("a.so", for_archs(&["90"]))]));
    let run = scratch.run("inspect env --gpu H100").code(1);
    assert!(run.stdout.starts_with("no: 1 of 4 packages will not load in full: old\n"));
    run.prints("\nno: old does not load on H100\n")
        .prints("\nyes: good loads on H100\n")
        .prints("k.whl loads on H100\n");
    scratch
        .run("inspect env/one/k.whl env/two/k.whl --gpu H100")
        .code(0)
        .prints("yes: all 2 packages load on H100\n")
        .prints("yes: env/two/k.whl loads");
}

#[test]
fn a_verdict_claims_no_more_than_was_checked() {
    let wheel = zip(&[("new.so", for_archs(&["90"])), ("old.so", for_archs(&["80"]))]);
    inspect(wheel, "--gpu H100 --only *new.so")
        .code(0)
        .prints("yes: x loads on H100, judging by the files that `--only` selects\n");
    let wheel = zip(&[("future", fatbin(&[ptx("90", 199)])), ("old.so", for_archs(&["80"]))]);
    inspect(wheel, "--gpu H100").code(1).prints("H100  not all");
}

#[test]
fn each_gpu_has_a_row_under_the_name_that_was_typed() {
    let run = inspect(for_archs(&["80", "90"]), "--gpu h100,GH200,sm_86").code(1);
    assert_has(&run, "h100 all, from cubins 525.60.13 GH200 nothing - sm_86 all, from cubins");
    assert_has(&run, "no: x does not load on GH200 GPU");
    assert_has(&run, "on GH200, you need a build for the host's CPU");
}

#[test]
fn no_line_is_wider_than_100_columns() {
    let many =
        for_archs(&["50", "52", "60", "61", "70", "75", "80", "86", "89", "90a", "100a", "120a"]);
    for flags in ["", "--gpu Ampere,Blackwell,Hopper,Pascal --driver 470"] {
        let text = inspect(&many, flags).stdout;
        assert!(text.contains("sm_120a") && text.lines().all(|line| line.len() <= 100), "{text}");
    }
}

#[test]
fn the_advice_says_when_the_files_toolkit_cannot_build_the_cubin() {
    let of_12_6 = cubin(90, 126, ".text.k");
    let run = inspect(&of_12_6, "--gpu 12.0,A100").code(1);
    assert_has(&run, "on GPU 12.0, you need another build: one for this GPU, from CUDA 12.8 or");
    assert_has(&run, "(`120-real`) with CUDA 12.8 or newer, in place of the CUDA 12.6 that built");
    run.prints("on A100, add the sm_80 cubin (`80-real`)\n");

    let run = inspect(new_cubin("90"), "--gpu V100").code(1);
    assert_has(&run, "to 12.9, in place of the CUDA 13.0 that built this");
    inspect(new_cubin("90"), "--gpu V100 --json").prints("to 12.9, and CUDA 13.0 built this");

    // PTX does not state the toolkit that built it.
    assert_has(&inspect(ptx_text("90a", 80), "--gpu 12.0"), "(`120-real`) with CUDA 12.8 or newer");
}

#[test]
fn a_new_driver_is_advised_only_for_code_that_fits_the_gpu() {
    let run = inspect(fatbin(&[ptx("80", 87)]), "--gpu H100 --driver 535").code(1);
    assert_has(&run, "on H100, update the driver to 570.26 or newer");
    assert_has(&run, "query --gpu 9.0 --driver 535`");
    assert!(!run.stdout.contains("another build"), "{}", run.stdout);

    let run = inspect(for_archs(&["80"]), "--gpu 12.0 --driver 535").code(1);
    assert_has(&run, "you need another build");
    assert!(!run.stdout.contains("update the driver to"), "{}", run.stdout);
}

#[test]
fn the_advice_names_the_files_that_lack_the_cubin() {
    let names = ["a.so", "b.so", "c.so", "d.so", "e.so"];
    let mut members = Vec::from(names.map(|name| (name, for_archs(&["80"]))));
    members.push(("new.so", for_archs(&["90"])));
    inspect(zip(&members), "--gpu A100,H100,12.0")
        .code(1)
        .prints("on A100, add the sm_80 cubin (`80-real`) to new.so")
        .prints("on H100, add the sm_90 cubin (`90-real`) to a.so, b.so, c.so and 2 more");
    assert!(!inspect(zip(&members), "--gpu 12.0").stdout.contains("(`120-real`) to"));
}

#[test]
fn a_file_that_is_written_for_other_gpus_needs_more_than_a_cubin() {
    let hopper = ("hopper.so", for_archs(&["90a"]));
    let wheel = zip(&[("all.so", for_archs(&["80"])), hopper.clone()]);
    let run = inspect(wheel, "--gpu A100,H100,12.0").code(1);
    assert_has(&run, "hopper.so is written for sm_90a, so the package probably picks it only");
    assert_has(&run, "there; on A100, 12.0, `--only` can leave it out");
    assert_has(&run, "on A100, you need another build only if");
    assert_has(&run, "on H100, you need another build: one");
    assert_has(&run, "on GPU 12.0, add the sm_120 cubin (`120-real`) to all.so");
    assert!(!run.stdout.contains("add the sm_80"), "{}", run.stdout);

    // This package has no other file that it could pick.
    let run = inspect(zip(&[hopper]), "--gpu A100").code(1);
    assert_has(&run, "written for other GPUs and probably must be ported first");
    assert!(!run.stdout.contains("--only"), "{}", run.stdout);

    let run = inspect(for_archs(&["80", "90a"]), "--gpu 12.0").code(1);
    assert!(!run.stdout.contains("written for"), "{}", run.stdout);
}
