//! Tarballs and the rarer zips, and the limits on folders and unpacking.

use std::io::{Cursor, Read, Write};

use super::*;

pub fn for_sm_70() -> Vec<u8> {
    library(&[fatbin(&[real("70")])])
}

#[test]
fn code_in_any_container_beside_a_good_library_counts() {
    let plain = tar(&[("p/a.txt", b"text".to_vec()), ("p/b.so", for_sm_70())]);
    let zstd = zstd::bulk::compress(&plain, 1).unwrap();
    let mut bzip2 = Vec::new();
    bzip2::read::BzEncoder::new(&plain[..], bzip2::Compression::fast())
        .read_to_end(&mut bzip2)
        .unwrap();
    let mut with_bzip2 = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    with_bzip2
        .start_file("b.so", options.compression_method(zip::CompressionMethod::Bzip2))
        .unwrap();
    with_bzip2.write_all(&for_sm_70()).unwrap();
    for (content, path) in [
        (gzip(&plain), "in/x/p/b.so"),
        (bzip2, "in/x/p/b.so"),
        (zstd.clone(), "in/x/p/b.so"),
        (plain, "in/x/p/b.so"),
        (zip(&[("pkg-x.tar.zst", zstd)]), "in/x/pkg-x.tar.zst/p/b.so"),
        ([&b"#!/usr/bin/env python3\n"[..], &zip(&[("b.so", for_sm_70())])].concat(), "in/x/b.so"),
        (with_bzip2.finish().unwrap().into_inner(), "in/x/b.so"),
        (gzip(&for_sm_70()), "in/x"),
    ] {
        let scratch = Scratch::new();
        scratch.write("in/good.so", library(&[fatbin(&[real("90")])]));
        scratch.write("in/x", content);
        let report = scratch.run("inspect in --gpu H100 --json").code(1).json();
        assert_eq!(paths(&report), ["in/good.so", path]);
    }
}

#[test]
fn a_tarball_past_a_limit_is_refused() {
    let nested = |depth| (0..depth).fold(for_sm_70(), |inner, _| gzip(&tar(&[("t", inner)])));
    inspect(nested(3), "").code(0);
    inspect(nested(4), "").code(2).says("tarballs are nested deeper than the limit of 3");

    let mut long_name = tar::Header::new_gnu();
    long_name.set_entry_type(tar::EntryType::GNULongName);
    long_name.set_size(3 << 30);
    long_name.set_cksum();
    let endless_name = [long_name.as_bytes(), &vec![b'a'; 65 << 20][..]].concat();
    inspect(endless_name, "").code(2).says("headers go past the limit of 32 MiB");
    inspect(tar(&[("large", vec![1; 33 << 20]), ("b.so", for_sm_70())]), "").code(0);

    // Even a member that is not read must be unpacked, to get to the next.
    let start = &tar(&[("zeros", vec![0; 1024])])[..512];
    let zeros = zstd::bulk::compress(&[0; 1 << 20], 1).unwrap();
    let bomb = [zstd::bulk::compress(start, 1).unwrap(), zeros.repeat(100)].concat();
    inspect(bomb, "").code(2).says("limit of 200 times the size");
}

#[test]
#[cfg(unix)]
fn a_folder_with_many_names_is_walked_once() {
    let scratch = Scratch::new();
    scratch.write("d20/a.so", for_sm_70());
    for level in 0..20 {
        scratch.write(format!("d{level}/file"), "");
        for name in ["left", "right"] {
            let link = scratch.path(&format!("d{level}/{name}"));
            std::os::unix::fs::symlink(format!("../d{}", level + 1), link).unwrap();
        }
    }
    assert_eq!(paths(&scratch.run("inspect d0 --json").code(0).no_warning().json()).len(), 1);
    scratch.run("inspect d0 --only *.so").code(2).says("no more than 8 names");
}

#[test]
#[cfg(unix)]
fn a_missing_temporary_folder_is_not_blamed_on_the_input() {
    let scratch = Scratch::new();
    scratch.write("x", zip(&[("b.so", for_sm_70())]));
    let mut command = scratch.command(PROGRAM);
    Run::of(command.args(["inspect", "x"]).env("TMPDIR", "gone"))
        .code(2)
        .says("temporary folder gone");
}
