//! Symbolic and hard links inside a tar or zip count as they do in the unpacked folder.
#![cfg(unix)]

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

use super::containers::for_sm_70;
use super::*;

/// Stores `files`, a library that loads, and symbolic `links` in three ways: as the folder `in`, as
/// `in.tgz` and as `in.zip`. Each link is a name and its target.
fn stored_three_ways(files: &[(&str, Vec<u8>)], links: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    let good = ("good.so", library(&[fatbin(&[real("90")])]));
    let mut tar = tar::Builder::new(Vec::new());
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files.iter().chain([&good]) {
        scratch.write(format!("in/{name}"), content);
        tar.append_path_with_name(scratch.path(&format!("in/{name}")), name).unwrap();
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    for (name, target) in links {
        std::os::unix::fs::symlink(target, scratch.path(&format!("in/{name}"))).unwrap();
        tar.append_link(&mut link_header(tar::EntryType::Symlink), name, target).unwrap();
        zip.add_symlink(*name, *target, SimpleFileOptions::default()).unwrap();
    }
    scratch.write("in.tgz", gzip(&tar.into_inner().unwrap()));
    scratch.write("in.zip", zip.finish().unwrap().into_inner());
    scratch
}

fn link_header(kind: tar::EntryType) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(kind);
    header.set_size(0);
    header
}

#[test]
fn only_selects_a_library_by_any_name_that_links_give_it() {
    let files = [("lib/a.so.1.2", for_sm_70()), ("p.whl", zip(&[("b.so.1", for_sm_70())]))];
    let links = [
        ("lib/a.so", "a.so.1"),
        ("lib/a.so.1", "../lib64/./a.so.1.2"),
        ("lib64", "lib"),
        ("lib/up", ".."),
        ("q.whl", "p.whl"),
    ];
    let scratch = stored_three_ways(&files, &links);
    for path in ["in", "in.tgz", "in.zip"] {
        for (glob, name) in
            [("*.so", "lib/a.so"), ("*/lib64/*.2", "lib64/a.so.1.2"), ("*q.whl/*", "q.whl/b.so.1")]
        {
            let command = format!("inspect {path} --gpu 9.0 --json --only *good.so --only {glob}");
            let report = scratch.run(&command).code(1).json();
            let mut found = paths(&report);
            found.sort();
            assert_eq!(found, [format!("{path}/good.so"), format!("{path}/{name}")]);
        }
        scratch.run(&format!("inspect {path} --gpu 9.0 --only *good.so")).code(0).no_warning();
        let report = scratch.run(&format!("inspect {path} --json")).code(0).json();
        assert_eq!(paths(&report).len(), 3, "each file is listed once");
    }
}

#[test]
fn a_library_that_is_a_link_to_nothing_or_to_a_pointer_is_an_error() {
    let pointer = [("blob", b"version https://git-lfs.github.com/spec/v1\n".to_vec())];
    for (target, cause) in [("gone", "a link to nothing"), ("../out", "a link"), ("blob", "LFS")] {
        let scratch = stored_three_ways(&pointer, &[("z.so", target), ("python", "gone")]);
        for path in ["in", "in.tgz", "in.zip"] {
            let run = scratch.run(&format!("inspect {path} --gpu 9.0")).code(2).says(cause);
            assert_eq!(run.says(&format!("{path}/z.so was not read")).stderr.lines().count(), 1);
        }
    }
}

#[test]
fn a_hard_link_in_a_nested_tar_is_followed() {
    let members = tar(&[("good.so", library(&[fatbin(&[real("90")])])), ("a.so.1", for_sm_70())]);
    let mut inner = tar::Builder::new(members[..members.len() - 1024].to_vec());
    inner.append_link(&mut link_header(tar::EntryType::Link), "lib/a.so", "./a.so.1").unwrap();
    let outer = zip(&[("t.tgz", gzip(&inner.into_inner().unwrap()))]);
    inspect(outer, "--gpu 9.0 --only *.so")
        .code(1)
        .prints("  t.tgz/lib/a.so\n    cubins of CUDA 12.8 for sm_70\n    fails");
}
