//! Where GPU code is found.

use super::*;

#[track_caller]
fn only_group(content: impl AsRef<[u8]>) -> Value {
    let report = inspect(content, "--json").code(0).json();
    let groups = report["files"][0]["groups"].as_array().unwrap();
    assert_eq!(groups.len(), 1);
    groups[0].clone()
}

#[test]
fn every_container_is_read_by_its_content() {
    let binary = fatbin(&[real("100f"), real("90a"), ptx("120", 87)]);
    let object = library(std::slice::from_ref(&binary));
    let among_data =
        [&b"text \x50\xED\x55\xBA\x01\0\x10\0 by chance"[..], &binary, b"more"].concat();
    let across_windows = [vec![1; (256 << 10) - 3], binary.clone()].concat();
    for content in [
        [binary.clone(), vec![0; 24]].concat(),
        object.clone(),
        coff(".nv_fatb", &binary, true),
        coff(".nv_fatb", &binary, false),
        coff(".rdata", &among_data, true),
        elf(&[(".rodata", among_data)]),
        elf(&[(".rodata", across_windows)]),
        archive(&[b"no object".to_vec(), object.clone()]),
        archive(&[coff(".nv_fatb", &binary, false)]),
        zip(&[("a.py", b"import a".to_vec()), ("inner", zip(&[("lib", object)]))]),
    ] {
        let group = only_group(content);
        assert_eq!(entries(&group), "sm_90a sm_100f sm_120@8.7");
        assert_eq!((&group["count"], &group["cuda"]), (&json!(1), &json!("12.8")));
    }
}

#[test]
fn the_toolkit_is_read_from_packed_and_joined_cubins() {
    let cubin = cubin(80, 118, ".text.k");
    for packing in [LZ4, ZSTD] {
        assert_eq!(only_group(fatbin(&[entry(2, "80", packing, &cubin)]))["cuda"], "11.8");
    }
    let joined =
        only_group(fatbin(&[group(&[entry(2, "100f", 0, &new_cubin("100f")), real("90a")])]));
    assert_eq!(entries(&joined), "sm_90a sm_100f");
    assert_eq!(joined["cuda"], "12.8");
}

#[test]
fn a_cubin_or_ptx_file_states_its_own_arch() {
    for arch in ["100", "100a", "100f"] {
        let group = only_group(new_cubin(arch));
        assert_eq!((entries(&group), &group["cuda"]), (format!("sm_{arch}"), &json!("13.0")));
    }
    assert_eq!(entries(&only_group(cubin(0x800 | 90, 124, ".text.k"))), "sm_90a");
    let as_saved = format!("\u{feff}/* a\n*/{}", ptx_text("90a", 80)).replace('\n', "\r\n");
    assert_eq!(entries(&only_group(as_saved)), "sm_90a@8.0");
}

#[test]
#[cfg(unix)]
fn a_folder_gives_each_file_once_and_only_selects_by_path() {
    use std::os::unix::fs::symlink;

    let scratch = Scratch::new();
    let library = library(&[fatbin(&[real("80")])]);
    scratch.write("env/lib/a.so", &library);
    scratch.write("env/lib/notes.txt", "MZ is how a DLL starts, and .version how PTX does");
    scratch.write("env/w.whl", zip(&[("p/b.so", library.clone()), ("p/c.so", library)]));
    for (target, link) in [("lib", "env/lib64"), ("gone", "env/dangling"), ("..", "env/lib/up")] {
        symlink(target, scratch.path(link)).unwrap();
    }
    let all = scratch.run("inspect env --json").code(0).json();
    assert_eq!(paths(&all), ["env/lib/a.so", "env/w.whl/p/b.so", "env/w.whl/p/c.so"]);
    let some = scratch.run("inspect env --json --only *c.so --only env/lib64*").code(0).json();
    assert_eq!(paths(&some), ["env/lib64/a.so", "env/w.whl/p/c.so"]);
    let text = scratch.run("inspect env").code(0).stdout;
    assert_eq!(text.matches("for sm_80").count(), 2, "the wheel's files share a description");
    scratch.run("inspect env --only nothing").code(1).prints("no: env has no fat binary");
}
