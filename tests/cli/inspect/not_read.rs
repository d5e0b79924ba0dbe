//! A file that was not read, or code that is not known, never gives a yes.

use super::*;

fn good() -> Vec<u8> {
    library(&[fatbin(&[real("90")])])
}

fn beside_a_good_library() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("in/good.so", good());
    scratch
}

#[test]
fn a_file_that_is_not_what_its_name_says_is_an_error() {
    for (name, content, cause) in [
        ("a.whl", &b""[..], "it is empty"),
        ("liba.so.1.2", b"\n<!DOCTYPE html><title>404</title>", "HTML"),
        ("a.so", b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS"),
        ("a.tar.gz", b"Not Found", "not what its name says"),
        ("a.tar.xz", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("a.lib", b"404: Not Found", "not what its name says"),
        ("a.tar.lzma", b"\x5d\0\0\x80\0", "not what its name says"),
        ("data", b"7z\xbc\xaf\x27\x1c\0", "7z"),
        ("a.so.lz4", b"\x04\x22\x4d\x18\0", "LZ4"),
        ("a.deb", b"!<arch>\ndebian-binary", "deb"),
    ] {
        let scratch = beside_a_good_library();
        scratch.write(format!("in/{name}"), content);
        scratch.write("w.zip", zip(&[("good.so", good()), (name, content.to_vec())]));
        for path in ["in", "w.zip"] {
            let run = scratch.run(&format!("inspect {path} --gpu 9.0")).code(2);
            assert!(!run.stdout.contains("yes"), "{}", run.stdout);
            run.says(&format!("{path}/{name} was not read")).says(cause).says("--only");
            let report = scratch.run(&format!("inspect {path} --json")).code(2).json();
            assert_eq!(
                json!([report["ok"], report["problems"][0]["kind"]]),
                json!([false, "not-read"])
            );
            scratch
                .run(&format!("inspect {path} --gpu 9.0 --only {path}/good*"))
                .code(0)
                .no_warning();
        }
        scratch.run(&format!("inspect in/good.so in/{name} --gpu 9.0")).code(2).says(cause);
    }
}

#[test]
#[cfg(unix)]
fn a_dangling_link_is_named_and_a_linker_script_is_no_fault() {
    let scratch = beside_a_good_library();
    scratch.write("in/libc.so", "/* GNU ld script */\nGROUP ( libc.so.6 )");
    scratch.write("in/__init__.py", "");
    scratch.run("inspect in --gpu 9.0").code(0).no_warning().prints("yes: in loads on GPU 9.0\n");
    std::os::unix::fs::symlink("gone", scratch.path("in/b.so")).unwrap();
    scratch.run("inspect in --gpu 9.0").code(2).says("in/b.so was not read: it is a link");
    scratch.run("inspect in/b.so --gpu 9.0").code(2);
}

#[test]
fn ptx_is_read_whole_and_its_version_must_have_its_target() {
    for flags in ["", "--gpu 9.0"] {
        inspect(ptx_text("90", 60), flags).code(1).prints("sm_90 needs PTX 7.8");
        inspect(fatbin(&[ptx("90", 60)]), flags).code(1);
    }
    inspect(ptx_text("90", 199), "--gpu 9.0").code(1).prints("not known, as no known");
    inspect(ptx_text("90", 199), "").code(1).prints("has PTX 19.9");
    let whole = ptx_text("90", 80);
    for end in ["ret", "k()"] {
        inspect(&whole[..whole.find(end).unwrap()], "--gpu 9.0").code(2).says("cut short");
    }
    inspect(format!("{whole}.file 1 \"{{\" // {{"), "--gpu 9.0").code(0);
    for comment in ["// a licence\n".repeat(3000), format!("/*{}*/", "* ".repeat(18000))] {
        inspect(format!("{comment}{whole}"), "--gpu 8.0").code(1).prints("PTX 8.0 for sm_90");
        inspect(format!("{comment}int x;"), "").code(1).prints("no fat binary");
    }
}

#[test]
fn an_unread_archive_that_only_leaves_out_is_still_named() {
    let scratch = beside_a_good_library();
    scratch.write("in/more.7z", b"7z\xbc\xaf\x27\x1c\0");
    let run = scratch.run("inspect in --gpu 9.0 --only *.so").code(0);
    run.says("in/more.7z does not match `--only`").prints("by the files that were read");
}

#[test]
fn files_that_cannot_hold_gpu_code_block_nothing() {
    let scratch = beside_a_good_library();
    for (name, content) in [
        ("model.pkl.xz", xz(b"\x80\x04 a pickle")),
        ("table.xz", xz(b"1,2,3")),
        ("model.pkl.lz4", b"\x04\x22\x4d\x18\0".to_vec()),
        ("model.pkl.lzma", b"\x5d\0\0\x80\0".to_vec()),
        ("broken.csv.gz", gzip(b"1,2,3")[..12].to_vec()),
        ("empty.zip", zip(&[])),
        ("empty.tar.gz", gzip(&tar(&[]))),
        ("darwin.so", b"\xcf\xfa\xed\xfe\x07\0\0\x01".to_vec()),
        ("parts.lib", b".model D1 D\n".repeat(100)),
    ] {
        scratch.write(format!("in/{name}"), content);
    }
    scratch.run("inspect in --gpu 9.0").code(0).no_warning().prints("yes: in loads on GPU 9.0\n");
}

#[test]
fn what_only_an_unknown_entry_or_rule_would_load_is_not_known() {
    for (entries, flags) in [
        (vec![ptx("80", 80), ptx("90", 199)], "--gpu 9.0"),
        (vec![real("80"), entry(64, "90", 0, b"tile")], "--gpu 9.0"),
        (vec![real("80"), entry(8, "80", 0, b"lto")], "--gpu 9.0"),
    ] {
        let report = inspect(fatbin(&entries), &format!("{flags} --json")).code(1).json();
        assert_eq!(report["files"][0]["gpus"][0]["loads"], "unknown");
        assert_eq!(report["problems"][0]["kind"], "unknown");
    }
    // The driver takes the cubin, so the PTX beside it does not matter.
    inspect(fatbin(&[real("90"), ptx("90", 199)]), "--gpu 9.0").code(0);

    let future = fatbin(&[ptx("80", 80)]);
    inspect(&future, "--gpu 15.0").code(0);
    inspect(&future, "--gpu 15.0 --driver 570.26").code(1);
}

/// Returns a file in the shape of LLVM bitcode: its magic number, `offset` zero bits, and then
/// each of `fields` in `width` bits.
fn bitcode(offset: usize, width: usize, fields: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let mut bits = vec![0; offset];
    bits.extend(fields.into_iter().flat_map(|field| (0..width).map(move |bit| field >> bit & 1)));
    let bytes = bits.chunks(8).map(|byte| byte.iter().rev().fold(0, |all, bit| all << 1 | bit));
    b"BC\xc0\xde".iter().copied().chain(bytes).collect()
}

/// Returns bitcode with a record that spells `text`, in two fields of 6 bits for each character.
fn bitcode_with_text(offset: usize, text: &str) -> Vec<u8> {
    bitcode(offset, 6, text.bytes().flat_map(|byte| [byte & 31 | 32, byte >> 5]))
}

#[test]
fn bitcode_in_a_static_library_is_an_error_if_it_may_hold_gpu_code() {
    for offset in 0..8 {
        for member in [
            bitcode(offset, 8, fatbin(&[real("80")])),
            bitcode_with_text(offset, ".section .nv_fatbin"),
            bitcode_with_text(offset, "nvptx64-nvidia-cuda"),
        ] {
            let run = inspect(archive(&[good(), member]), "--gpu 9.0").code(2);
            assert!(!run.stdout.contains("yes"), "{}", run.stdout);
            run.says("its member k.o is LLVM bitcode");
        }
    }
    let for_the_host = bitcode_with_text(3, "x86_64-unknown-linux-gnu");
    inspect(archive(&[good(), for_the_host]), "--gpu 9.0").code(0).no_warning();
}

#[test]
fn an_rlib_for_nvptx_is_skipped_unless_it_has_a_fat_binary() {
    let rlib = |member: Vec<u8>| {
        let mut rlib = archive(&[b"rust".to_vec(), member]);
        rlib[8..18].copy_from_slice(b"lib.rmeta/");
        rlib
    };
    let scratch = beside_a_good_library();
    scratch.write("in/libk.rlib", rlib(bitcode_with_text(5, "nvptx64-nvidia-cuda")));
    scratch.write("in/device.bc", bitcode_with_text(5, "nvptx64-nvidia-cuda"));
    scratch.run("inspect in --gpu 9.0").code(0).no_warning();
    scratch.write("in/libk.rlib", rlib(bitcode(5, 8, fatbin(&[real("80")]))));
    scratch.run("inspect in --gpu 9.0").code(2).says("LLVM bitcode");
}

#[test]
fn a_script_with_an_appended_archive_is_an_error() {
    let short = b"#!/bin/sh\ntail -n +4 \"$0\" | tar x\nexit\n".to_vec();
    let long = [b"#! /bin/bash\n".to_vec(), b"# A licence.\n".repeat(9000)].concat();
    let packed = gzip(&tar(&[("k.so", library(&[fatbin(&[real("80")])]))]));
    let ends_in_a_zip = [good(), zip(&[("good.so", good())])].concat();
    for installer in [
        [short.clone(), packed.clone()].concat(),
        [long.clone(), packed].concat(),
        [short.clone(), ends_in_a_zip].concat(),
        b"#!/bin/sh\n# This script was generated using Makeself 2.5.0\nexit\nH4sIAAAA\n".to_vec(),
    ] {
        let scratch = beside_a_good_library();
        scratch.write("in/setup.run", &installer);
        scratch.write("w.zip", zip(&[("good.so", good()), ("setup.run", installer)]));
        for path in ["in", "w.zip"] {
            let run = scratch.run(&format!("inspect {path} --gpu 9.0")).code(2);
            assert!(!run.stdout.contains("yes"), "{}", run.stdout);
            run.says(&format!("{path}/setup.run was not read: it is a script with"));
            scratch.run(&format!("inspect {path} --gpu 9.0 --only *.so")).code(0).says("setup.run");
        }
    }

    let scratch = beside_a_good_library();
    scratch.write("in/short.sh", short);
    scratch.write("in/configure", long);
    scratch.write("in/voice.amr", b"#!AMR\n\0\0");
    scratch.run("inspect in --gpu 9.0").code(0).no_warning();
}

#[test]
fn clangs_offloading_section_is_an_error_if_it_has_code_for_nvptx() {
    let object = |triple: &str| {
        elf(&[(".nv_fatbin", fatbin(&[real("90")])), (".llvm.offloading", triple.into())])
    };
    inspect(object("nvptx64-nvidia-cuda"), "--gpu 9.0").code(2).says(".llvm.offloading");
    inspect(object("amdgcn-amd-amdhsa"), "--gpu 9.0").code(0);
}
