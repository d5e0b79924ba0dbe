//! A scratch folder to run the program in, and assertions on what it did.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use walkdir::WalkDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_nvptx-featgen");
pub const TABLE: &str = "generated/rustc/target_features.rs";
pub const NVPTX: &str = "llvm/lib/Target/NVPTX";
pub const TARGET_TD: &str = "include \"llvm/Target/Target.td\"\n";

pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn fixture(path: &str) -> PathBuf {
    repo("tests/fixtures").join(path)
}

pub fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

/// The rows of a table of measured facts, without its header.
pub fn facts(name: &str) -> Vec<Vec<String>> {
    let text = read(fixture(&format!("facts/{name}.tsv")));
    let cells = |line: &str| line.split('\t').map(String::from).collect();
    text.lines().skip(1).map(cells).collect()
}

/// A path under the folder that `.ci/install-tools` fills.
pub fn tool(path: &str) -> PathBuf {
    let tools = std::env::var_os("NVPTX_FEATGEN_TOOLS")
        .expect("set NVPTX_FEATGEN_TOOLS; see .ci/install-tools");
    Path::new(&tools).join(path)
}

/// The real wheel among the installed ones whose name starts with `name`.
pub fn wheel(name: &str) -> PathBuf {
    let wheels = fs::read_dir(tool("wheels")).unwrap().map(|entry| entry.unwrap().path());
    let mut named =
        wheels.filter(|path| path.file_name().unwrap().to_string_lossy().starts_with(name));
    named.next().unwrap()
}

/// Every file under a folder, less what Cargo leaves there.
pub fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    if !folder.exists() {
        return found;
    }
    let is_ours = |name: &OsStr| name != "target" && name != "Cargo.lock";
    let walk = WalkDir::new(folder).min_depth(1).into_iter();
    for entry in walk.filter_entry(|entry| is_ours(entry.file_name())) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let name = path.strip_prefix(folder).unwrap().to_owned();
            found.insert(name, fs::read(path).unwrap());
        }
    }
    found
}

/// The rows of rustc's table: block, feature, implications.
pub fn rows(table: &str) -> Vec<[String; 3]> {
    let mut rows = Vec::new();
    for (number, block) in table.split("// tidy-alphabetical-start").enumerate().skip(1) {
        for line in block.lines().filter(|line| line.starts_with("    (\"")) {
            let quoted: Vec<&str> = line.split('"').skip(1).step_by(2).collect();
            rows.push([number.to_string(), quoted[0].to_owned(), quoted[1..].join(" ")]);
        }
    }
    rows
}

pub fn implied(table: &str, feature: &str) -> String {
    let row = rows(table).into_iter().find(|[_, name, _]| name == feature);
    let [_, _, implications] = row.unwrap_or_else(|| panic!("no {feature}"));
    implications
}

/// The row of a JSON list whose `name` or `version` is `key`.
pub fn row<'v>(json: &'v Value, list: &str, key: &str) -> &'v Value {
    let rows = json[list].as_array().unwrap();
    rows.iter().find(|row| row["name"] == key || row["version"] == key).unwrap()
}

pub struct Scratch {
    _owner: tempfile::TempDir,
    pub root: PathBuf,
}

impl Scratch {
    /// Its name holds a space, so every test covers such paths.
    pub fn new() -> Scratch {
        let owner = tempfile::Builder::new().prefix("a folder ").tempdir().unwrap();
        Scratch { root: owner.path().to_owned(), _owner: owner }
    }

    /// With a copy of the repository's settings and CUDA facts, and the made-up release in `next`.
    pub fn project() -> Scratch {
        let scratch = Scratch::new();
        for file in ["featgen.toml", "vendor-td/cuda.toml"] {
            scratch.write(file, read(repo(file)));
        }
        scratch.copy(&fixture("llvm-next"), "next");
        scratch
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn copy(&self, from: &Path, to: &str) {
        for (path, bytes) in files(from) {
            self.write(Path::new(to).join(path), bytes);
        }
    }

    pub fn read(&self, path: &str) -> String {
        read(self.path(path))
    }

    #[track_caller]
    pub fn edit(&self, path: &str, from: &str, to: &str) {
        let text = self.read(path);
        assert!(text.contains(from), "{path} has no {from:?}");
        self.write(path, text.replacen(from, to, 1));
    }

    pub fn facts(&self) -> Value {
        serde_json::from_str(&self.read("generated/nvptx-features.json")).unwrap()
    }

    /// A shell script. `cp` makes the file, so that no handle of ours keeps it from being run.
    pub fn script(&self, name: &str, body: &str) {
        self.write("script.in", format!("#!/bin/sh\n{body}\n"));
        self.exec("sh", ["-c", &format!("cp script.in {name} && chmod +x {name}")]).code(0);
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env("NO_PROXY", "127.0.0.1").env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn exec(
        &self,
        program: impl AsRef<OsStr>,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Run {
        Run::of(self.command(program).args(arguments))
    }

    /// The program, with arguments that hold no spaces.
    pub fn run(&self, arguments: &str) -> Run {
        self.exec(PROGRAM, arguments.split_whitespace())
    }

    /// The same, and then a path.
    pub fn run_on(&self, arguments: &str, path: &Path) -> Run {
        Run::of(self.command(PROGRAM).args(arguments.split_whitespace()).arg(path))
    }
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
        if output.status.success() {
            crate::warnings::assert_are_listed(&stdout);
        }
        Run {
            status: output.status.code(),
            stdout,
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }

    #[track_caller]
    pub fn code(self, expected: i32) -> Run {
        assert_eq!(self.status, Some(expected), "{:.3000}\n{:.3000}", self.stdout, self.stderr);
        self
    }

    /// On stdout.
    #[track_caller]
    pub fn prints(self, text: &str) -> Run {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        self
    }

    /// On stderr.
    #[track_caller]
    pub fn says(self, text: &str) -> Run {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn no_warning(self) -> Run {
        assert!(!self.stderr.contains("warning"), "{}", self.stderr);
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// The newest toolkit of the repository's tables, and its newest PTX version.
pub fn newest_toolkit() -> [String; 2] {
    let facts: Value = serde_json::from_str(&read(repo("generated/nvptx-features.json"))).unwrap();
    let newest = facts["cuda"].as_array().unwrap().last().unwrap();
    ["version", "max_ptx"].map(|key| newest[key].as_str().unwrap().to_owned())
}

/// Draws `count` values from a proptest `strategy`. The seed is fixed, so every run gets the same.
pub fn samples<S: proptest::strategy::Strategy>(strategy: S, count: usize) -> Vec<S::Value> {
    use proptest::strategy::ValueTree;

    let mut runner = proptest::test_runner::TestRunner::deterministic();
    (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}
