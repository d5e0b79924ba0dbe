//! `vendor`: from a checkout and from a mirror on loopback, and each way for that to fail.
#![cfg(feature = "fetch")]

use std::io::Write;
use std::path::Path;

use crate::server::{Fault, answer, serve};
use crate::support::*;

const PIN: &str = "vendor-td/llvmorg-24.1.0";

/// The platform page without its header, which names the source.
fn minimums(scratch: &Scratch) -> String {
    let page = scratch.read("generated/rustc/platform-support.md");
    page.split_once("-->").unwrap().1.to_owned()
}

/// The tree, a download of it and its extract give one table, and the two routes one pin.
pub fn all_routes_agree(tree: &Path, tag: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.run_on(&format!("vendor {tag} --vendor-dir checkout --from"), tree).code(0);
    scratch.run(&format!("vendor {tag} --mirror {}/", serve(tree.to_owned(), None))).code(0);
    assert!(files(&scratch.path("checkout")) == files(&scratch.path("vendor-td")));

    scratch.run(&format!("regen --baseline none --llvm {tag}")).code(0);
    let table = rows(&scratch.read(TABLE));
    let page = minimums(&scratch);
    assert!(table.len() > 40);
    for source in [
        tree.to_owned(),
        tree.join(NVPTX).join("NVPTX.td"),
        scratch.path(&format!("vendor-td/{tag}/extract.td")),
    ] {
        scratch.run_on("regen --baseline none --llvm", &source).code(0);
        assert_eq!(rows(&scratch.read(TABLE)), table);
        assert_eq!(minimums(&scratch), page);
    }
    scratch
}

#[test]
fn a_checkout_a_download_and_the_extract_agree() {
    let scratch = all_routes_agree(&fixture("llvm-next"), "llvmorg-24.1.0");
    assert!(files(&scratch.path(&format!("{PIN}/upstream"))) == files(&fixture("llvm-next")));
    assert_eq!(scratch.read(&format!("{PIN}/SHA256SUMS")).lines().count(), 4);
}

#[test]
fn a_checkout_of_rust_works_and_its_version_must_be_the_tag() {
    let scratch = Scratch::new();
    scratch.copy(&fixture("llvm-next"), "rust/src/llvm-project");
    let version =
        "set(LLVM_VERSION_MAJOR 24)\nset(LLVM_VERSION_MINOR 1)\nset(LLVM_VERSION_PATCH 4)\n";
    scratch.write("rust/src/llvm-project/cmake/Modules/LLVMVersion.cmake", version);
    scratch.run("vendor 24.1.0 --from rust").code(2).says("this is llvmorg-24.1.4");
    scratch.run("vendor 24.1.4 --from rust").code(0);
    scratch
        .run("vendor 24.1.4 --from rust/src")
        .code(2)
        .says("has no llvm/lib/Target/NVPTX/NVPTX.td");
}

#[test]
fn other_bytes_are_refused_with_both_hashes() {
    let scratch = Scratch::project();
    scratch.run("vendor 24.1.0 --from next").code(0);
    let before = files(&scratch.path("vendor-td"));
    let file = format!("next/{NVPTX}/NVPTXInstrInfo.td");
    let sums = scratch.read(&format!("{PIN}/SHA256SUMS"));
    let pinned = &sums.lines().find(|line| line.ends_with("NVPTXInstrInfo.td")).unwrap()[..64];

    scratch.write(&file, scratch.read(&file).replace('\n', "\r\n"));
    scratch.run("vendor 24.1.0 --from next").code(2).says("CRLF");
    scratch.run("vendor 24.1.1 --from next --vendor-dir fresh").code(0).says("CRLF");
    scratch.write(&file, "abc");
    let sha256_of_abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    let run = scratch.run("vendor 24.1.0 --from next").code(2).says(pinned).says(sha256_of_abc);
    assert!(!run.stderr.contains("CRLF"));
    scratch.run("vendor 21 --from next").code(2).says("does not have the pinned hash");
    assert!(files(&scratch.path("vendor-td")) == before);
}

#[test]
fn each_failed_download_names_its_cause_and_writes_nothing() {
    let faults: [(Fault, &str); 8] = [
        (|stream| answer(stream, "404 Not Found", 0, b""), "404"),
        (|stream| answer(stream, "503 Service Unavailable\r\nRetry-After: 0", 0, b""), "503"),
        (|stream| answer(stream, "200 OK", 1000, b"// half"), "connection was cut"),
        (|_| {}, "connection was cut"),
        (|stream| answer(stream, "200 OK", 16, b"\n<!DOCTYPE html>"), "HTML page"),
        (|stream| answer(stream, "200 OK", 33 << 20, &vec![b' '; 33 << 20]), "size limit"),
        (|_| std::thread::sleep(std::time::Duration::from_secs(60)), "timed out"),
        (
            |stream| {
                stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n// half").unwrap();
                std::thread::sleep(std::time::Duration::from_secs(60));
            },
            "timed out",
        ),
    ];
    let scratch = Scratch::new();
    for (fault, cause) in faults {
        // The last file fails, when all the others have come.
        let mirror = serve(fixture("llvm-next"), Some(("Cuda.cpp", fault)));
        let timeout = if cause == "timed out" { 2 } else { 60 };
        scratch
            .run(&format!("vendor 24.1.0 --timeout {timeout} --mirror {mirror}"))
            .code(2)
            .says(cause)
            .says("--from CHECKOUT");
    }
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    scratch.run(&format!("vendor 24.1.0 --mirror http://{closed}")).code(2).says("cannot connect");
    assert!(!scratch.path("vendor-td").exists());
}

#[test]
fn no_tag_or_include_leads_out_of_the_folder() {
    let scratch = Scratch::project();
    let mirror = serve(scratch.path("next"), None);
    for include in ["../../../../../../out.td", "/out.td", "a\\\\..\\\\out.td", "%2e%2e/out.td"] {
        scratch.write(format!("next/{NVPTX}/NVPTXInstrInfo.td"), format!("include \"{include}\""));
        let before = files(&scratch.root);
        scratch
            .run(&format!("vendor 24.1.0 --mirror {mirror}"))
            .code(2)
            .says("must be a plain path");
        scratch
            .run(&format!("vendor ../24.1.0 --mirror {mirror}"))
            .code(2)
            .says("must be an LLVM tag");
        assert!(files(&scratch.root) == before);
    }
}

#[test]
fn a_damaged_pin_is_refused_and_a_half_written_one_is_finished() {
    let scratch = Scratch::project();
    let mirror = serve(fixture("llvm-next"), None);
    scratch.edit("featgen.toml", "llvm = [", &format!("mirror = \"{mirror}\"\nllvm = ["));
    scratch.run("vendor 24.1.0").code(0);
    let extract = format!("{PIN}/extract.td");
    let sums = format!("{PIN}/SHA256SUMS");
    let whole = scratch.read(&extract);

    scratch.write(&extract, &whole[..whole.find("def : Processor").unwrap()]);
    scratch.run("regen --llvm 24.1.0").code(2).says("cut short");
    std::fs::remove_file(scratch.path(&extract)).unwrap();
    scratch.run("regen --llvm 24.1.0").code(0);
    assert_eq!(scratch.read(&extract), whole);
    scratch.edit(&sums, "NVPTX.td", "Other.td");
    scratch.run("regen --llvm 24.1.0").code(2).says("other hashes");
}
