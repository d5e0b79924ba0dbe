//! The forms of tarball that ordinary tools write, and tarballs that are cut short.

use std::io::{Read, Write};

use super::containers::for_sm_70;
use super::*;

fn plain() -> Vec<u8> {
    tar(&[("a.txt", b"text".to_vec()), ("b.so", for_sm_70())])
}

#[track_caller]
fn holds_the_library(content: impl AsRef<[u8]>) {
    let report = inspect(content, "--json").code(0).no_warning().json();
    assert_eq!(paths(&report), ["x/b.so"]);
    assert_eq!(entries(&report["files"][0]["groups"][0]), "sm_70");
}

fn bzip2(content: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    let mut encoder = bzip2::read::BzEncoder::new(content, bzip2::Compression::fast());
    encoder.read_to_end(&mut packed).unwrap();
    packed
}

fn zstd(content: &[u8]) -> Vec<u8> {
    zstd::bulk::compress(content, 1).unwrap()
}

#[test]
fn several_streams_and_zeros_after_them_are_read_but_other_bytes_are_damage() {
    let plain = plain();
    let (first, second) = plain.split_at(700);
    for pack in [gzip, bzip2, xz, zstd] {
        let both = [pack(first), pack(second)].concat();
        holds_the_library(&both);
        holds_the_library([&both[..], &[0; 1001]].concat());
        inspect([&both[..], b"\0\0other bytes"].concat(), "").code(2).says("damaged");
    }
    // pzstd puts a skippable frame before each frame.
    let skippable = b"\x50\x2a\x4d\x18\x04\0\0\0size";
    holds_the_library([&skippable[..], &zstd(first), skippable, &zstd(second)].concat());
}

#[test]
fn a_window_of_up_to_1_gib_is_read() {
    let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
    encoder.write_all(&plain()).unwrap();
    let mut packed = encoder.finish().unwrap();
    // The frame's sixth byte states the window: its top five bits are the logarithm, less 10.
    packed[5] = (30 - 10) << 3;
    holds_the_library(&packed);
    holds_the_library(xz_with_dictionary(&plain(), 36));
    packed[5] = (31 - 10) << 3;
    for too_large in [packed, xz_with_dictionary(&plain(), 37)] {
        let run = inspect(too_large, "").code(2).says("larger than the limit of 1 GiB");
        assert!(!run.stderr.contains("damaged"), "{}", run.stderr);
    }
}

#[test]
fn a_tar_in_the_v7_format_is_read() {
    let mut tar = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_old();
    header.set_size(for_sm_70().len() as u64);
    tar.append_data(&mut header, "b.so", &for_sm_70()[..]).unwrap();
    let old = tar.into_inner().unwrap();
    holds_the_library(gzip(&old));
    holds_the_library(old);
}

#[test]
fn a_tar_that_is_cut_between_members_is_an_error() {
    let whole = tar(&[("good.so", library(&[fatbin(&[real("90")])])), ("b.so", for_sm_70())]);
    for len in (512..=whole.len() - 1024).step_by(512) {
        for cut in [whole[..len].to_vec(), gzip(&whole[..len])] {
            inspect(cut, "--gpu 9.0").code(2).says("cut short");
        }
    }
}

#[test]
fn each_version_of_a_sparse_member_in_the_pax_format_is_read() {
    // The hole is the padding between two fat binaries.
    let binary = fatbin(&[real("70")]);
    let len = binary.len().to_string();
    let size = "9000";
    let stored = binary.repeat(2);
    let mut map = format!("2\n0\n{len}\n8192\n{len}\n").into_bytes();
    map.resize(512, 0);
    let listed = format!("0,{len},8192,{len}");
    let oldest = vec![
        ("size", size),
        ("offset", "0"),
        ("numbytes", &len),
        ("offset", "8192"),
        ("numbytes", &len),
    ];
    let newest = vec![("major", "1"), ("minor", "0"), ("name", "b.so"), ("realsize", size)];
    for (records, name, data) in [
        (oldest, "b.so", stored.clone()),
        (vec![("size", size), ("name", "b.so"), ("map", &listed)], "made-up", stored.clone()),
        (newest, "made-up", [map, stored].concat()),
    ] {
        let mut builder = tar::Builder::new(Vec::new());
        let keys: Vec<String> =
            records.iter().map(|(key, _)| format!("GNU.sparse.{key}")).collect();
        let values = records.iter().map(|(_, value)| value.as_bytes());
        builder.append_pax_extensions(keys.iter().map(String::as_str).zip(values)).unwrap();
        let content = [builder.get_ref().clone(), tar(&[(name, data)])].concat();
        holds_the_library(&content);
        assert_eq!(inspect(content, "--json").json()["files"][0]["groups"][0]["count"], 2);
    }
}

#[test]
#[ignore = "needs GNU tar and xz"]
fn the_tarballs_of_gnu_tar_are_read() {
    let scratch = Scratch::new();
    scratch.write("b.so", for_sm_70());
    scratch.exec("truncate", ["--size=1M", "b.so"]).code(0);
    for flags in [
        "--xz",
        "--format=v7 --gzip",
        "--sparse --format=gnu",
        "--sparse-version=0.0 --format=pax",
        "--sparse-version=0.1 --format=pax",
        "--sparse-version=1.0 --format=pax",
    ] {
        scratch.exec("tar", format!("-cf t {flags} b.so").split(' ')).code(0);
        holds_the_library(std::fs::read(scratch.path("t")).unwrap());
    }
}
