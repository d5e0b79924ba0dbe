//! An input past a limit of `docs/limits.md` is refused by name. The limits of the TableGen reader,
//! of archives and of downloads are tested beside their other behaviour.

use crate::support::*;

/// Creates a file of `mib` MiB that takes no room on disk.
fn write_zeros(scratch: &Scratch, path: &str, mib: u64) {
    scratch.write(path, "");
    std::fs::File::create(scratch.path(path)).unwrap().set_len(mib << 20).unwrap();
}

#[test]
fn every_file_that_is_read_whole_has_a_size_limit() {
    let audit = "audit rust --llvm llvm --spec specs.json";
    for (file, command) in [
        ("featgen.toml", "regen"),
        ("vendor-td/cuda.toml", "regen"),
        ("vendor-td/instructions.toml", "regen"),
        ("vendor-td/gpus.toml", "query --gpu H100"),
        ("vendor-td/llvmorg-21.1.0/extract.td", "regen"),
        ("generated/src/lib.rs", "regen --check"),
        ("k.ptx", "needs k.ptx"),
        ("t.py", "emit --update --out t.py"),
        ("specs.json", audit),
        ("known.toml", &format!("{audit} --accept known.toml")),
        ("defaults.txt", &format!("{audit} --defaults defaults.txt")),
    ] {
        let scratch = Scratch::new();
        scratch.copy(&fixture("audit"), "");
        scratch.write("specs.json", read(fixture("format-4/specs.json")));
        write_zeros(&scratch, file, 33);
        scratch.run(&format!("{command} --offline")).code(2).says(file).says("limit of 32 MiB");
    }
}

#[test]
fn a_rust_file_has_a_lower_size_limit() {
    let scratch = Scratch::new();
    write_zeros(&scratch, crate::patch::FILE, 5);
    scratch.run("patch rust").code(2).says("limit of 4 MiB");
}

#[test]
fn needs_takes_a_limited_number_of_names() {
    let names = ["dp4a"; 4097].join(",");
    Scratch::new().run(&format!("query --needs {names}")).code(2).says("limit of 4096 names");
}

#[test]
#[cfg(unix)]
fn a_tool_that_prints_too_much_is_stopped_without_waiting_for_its_end() {
    let scratch = Scratch::new();
    for ending in ["", "exec sleep 600"] {
        scratch.script("llc", &format!("head -c 34000000 /dev/zero\n{ending}"));
        let run = scratch.run("verify --llc ./llc --timeout 500");
        run.code(2).says("./llc printed more than the limit of 32 MiB");
    }
}
