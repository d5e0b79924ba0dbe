//! Runs a real tool, and runs it again with a fix of `explain` applied, as a user would.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use super::*;

/// The installed releases of each tool, oldest first: the program, the release as a fix names it,
/// and for ptxas its newest PTX version.
const INSTALLED: &[&[(&str, Release, &str)]] = &[
    &[
        ("ptxas-11.8/ptxas", Release::Cuda(118), "7.8"),
        ("ptxas-12.9/ptxas", Release::Cuda(129), "8.8"),
        ("ptxas-13.5/ptxas", Release::Cuda(135), "9.5"),
    ],
    &[("nvcc-12.9/bin/nvcc", Release::Cuda(129), ""), ("nvcc-13.5/nvcc", Release::Cuda(135), "")],
    &[("nvcc-12.9/bin/nvlink", Release::Cuda(129), "")],
    &[
        ("llvm-19/bin/llc", Release::Llvm(19), ""),
        ("llvm-21/bin/llc", Release::Llvm(21), ""),
        ("llvm-22/bin/llc", Release::Llvm(22), ""),
    ],
    &[("clang-23/bin/clang-23", Release::Llvm(23), "")],
];

/// A release of CUDA, with 129 for 12.9, or a major version of LLVM.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Release {
    Cuda(u16),
    Llvm(u16),
}

/// Compiles a regular expression once.
macro_rules! regex {
    ($pattern:literal) => {{
        static REGEX: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).unwrap());
        &*REGEX
    }};
}

/// One message of a tool, and the run that printed it.
pub struct Message {
    pub text: String,
    pub attempt: Option<Rc<Attempt>>,
}

impl Message {
    /// A message that no command of ours can draw again, such as an error of CUDA's runtime.
    pub fn without_command(text: String) -> Message {
        Message { text, attempt: None }
    }
}

/// One run of a tool, with everything that is needed to repeat it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Attempt {
    program: PathBuf,
    arguments: String,
    /// The name and the content of the input file, which later attempts overwrite.
    input: Option<(String, Vec<u8>)>,
}

/// What a fix tells the user to change.
pub struct Change {
    /// The arch's number and suffix, such as `90a`.
    arch: Option<String>,
    /// The PTX version, such as `8.7`.
    ptx: Option<String>,
    /// The ranges of releases, each with its first and last, of which the tool must be in one.
    releases: Vec<(Release, Release)>,
    /// Whether the fix asks for another ptxas, and not for another compiler that writes the PTX.
    is_for_ptxas_alone: bool,
}

impl Change {
    /// Reads `fix` as a user would. Returns `None` if it names no arch or version to use.
    pub fn asked_by(fix: &str) -> Option<Change> {
        // These name an arch only to say what to leave out, or what might be worth a try.
        if ["leave ", "keep this code", "keep the cubin", "try "]
            .iter()
            .any(|start| fix.starts_with(start))
        {
            return None;
        }
        let arch = regex!(r#"(?:sm_|compute_|write ")(\d+[af]?)"#).captures(fix);
        let ptx = regex!(r"(?:PTX |\+ptx)(\d)\.?(\d)").captures(fix);
        let number = |text: &str| text.replace('.', "").parse::<u16>().unwrap();
        let mut releases = Vec::new();
        let toolkits = regex!(r"CUDA (\d+\.\d)(?: (or newer|or older|to|or) ?(\d+\.\d)?)?");
        // A fix that says "make PTX 7.8" names a toolkit only as one way to get there.
        if let Some(found) = toolkits.captures(fix).filter(|_| !fix.starts_with("make PTX")) {
            let first = number(&found[1]);
            let (first, last) = match found.get(2).map(|word| word.as_str()) {
                Some("or newer") => (first, u16::MAX),
                Some("or older") => (0, first),
                _ => (first, found.get(3).map_or(first, |last| number(last.as_str()))),
            };
            releases.push((Release::Cuda(first), Release::Cuda(last)));
        }
        if let Some(found) = regex!(r"LLVM (\d+(?:(?:, | or )\d+)*)( or newer)?").captures(fix) {
            for major in regex!(r"\d+").find_iter(&found[1]).map(|major| number(major.as_str())) {
                let last = if found.get(2).is_some() { u16::MAX } else { major };
                releases.push((Release::Llvm(major), Release::Llvm(last)));
            }
        }
        let change = Change {
            arch: arch.map(|found| found[1].to_owned()),
            ptx: ptx.map(|found| format!("{}.{}", &found[1], &found[2])),
            releases,
            is_for_ptxas_alone: fix.contains("the ptxas of"),
        };
        let is_empty = change.arch.is_none() && change.ptx.is_none() && change.releases.is_empty();
        (!is_empty).then_some(change)
    }

    /// Whether the message `after` is the message `before` again. If the change names an arch or a
    /// PTX version, the same complaint about the new value counts too.
    pub fn leaves(&self, before: &str, after: &str) -> bool {
        let values = regex!(r"(sm|compute)_[\w.+-]*|\b\d+\.\d\b|ptx\d+|0x\w+");
        let is_about_new_ptx = self.ptx.as_ref().is_some_and(|ptx| after.contains(ptx));
        if self.arch.is_none() && !is_about_new_ptx && !before.contains("0x") {
            return before == after;
        }
        values.replace_all(before, "_") == values.replace_all(after, "_")
    }
}

impl Attempt {
    /// Records a run of `program` with `arguments`, whose input file is already in `scratch`.
    pub fn new(scratch: &Scratch, program: PathBuf, arguments: &str) -> Attempt {
        let name = arguments.split(' ').find(|word| word.starts_with("k."));
        let input = name.map(|name| (name.to_owned(), std::fs::read(scratch.path(name)).unwrap()));
        Attempt { program, arguments: arguments.to_owned(), input }
    }

    pub fn command(&self) -> String {
        format!("{} {}", self.program.display(), self.arguments)
    }

    /// The flags of `explain` that tell it which LLVM or toolkit ran, since few messages do.
    pub fn flags(&self) -> String {
        match self.installed() {
            Some((_, Release::Llvm(major), _)) => format!("--llvm {major}"),
            Some((_, Release::Cuda(cuda), _)) => format!("--cuda {}.{}", cuda / 10, cuda % 10),
            None => String::new(),
        }
    }

    fn installed(&self) -> Option<&'static (&'static str, Release, &'static str)> {
        INSTALLED.iter().copied().flatten().find(|(path, ..)| self.program.ends_with(path))
    }

    /// Runs the tool, and returns each line that it printed. CMake's messages have several lines,
    /// so each of those is returned as a whole.
    pub fn messages(&self, scratch: &Scratch) -> Vec<Message> {
        if let Some((name, content)) = &self.input {
            scratch.write(name, content);
        }
        let mut command = scratch.command(&self.program);
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1").env("CUDACXX", tool("nvcc-12.9/bin/nvcc"));
        let run = Run::of(command.args(self.arguments.split(' ')));
        let texts: Vec<String> = if self.program.ends_with("cmake") {
            run.stderr
                .split("CMake Error")
                .skip(1)
                .map(|rest| format!("CMake Error{rest}"))
                .collect()
        } else {
            // The types of a call that fits no overload are part of its error.
            let log = run.stdout + &run.stderr;
            regex!(r"\n +(argument types)")
                .replace_all(&log, " $1")
                .lines()
                .map(String::from)
                .collect()
        };
        let attempt = Rc::new(self.clone());
        texts.into_iter().map(|text| Message { text, attempt: Some(attempt.clone()) }).collect()
    }

    /// This attempt with `change` applied. Returns `None` if the change needs a release of the tool
    /// that is not installed.
    pub fn with(&self, change: &Change) -> Option<Attempt> {
        let mut changed = self.clone();
        let is_this_tool = |(path, ..): &(&str, Release, &str)| self.program.ends_with(path);
        let releases = INSTALLED.iter().find(|releases| releases.iter().any(is_this_tool));
        // LLVM does not run a toolkit here, so the toolkit that a PTX version takes is no demand.
        let is_llvm = matches!(self.installed(), Some((_, Release::Llvm(_), _)));
        let mut wanted = change.releases.clone();
        wanted.retain(|(first, _)| {
            !(is_llvm && change.ptx.is_some() && matches!(first, Release::Cuda(_)))
        });
        if !wanted.is_empty() {
            let suits = |(_, release, _): &&(&str, Release, &str)| {
                wanted.iter().any(|(first, last)| first <= release && release <= last)
            };
            let (path, ..) = self.installed().filter(suits).or(releases?.iter().find(suits))?;
            changed.program = tool(path);
        }
        if let Some(arch) = &change.arch {
            changed.set_arch(arch);
        }
        // nvcc writes the newest PTX version of its toolkit. So the PTX is made again, unless the fix
        // only asks for a newer ptxas.
        let newest = changed.installed().map(|(.., newest)| *newest).filter(|ptx| !ptx.is_empty());
        let is_rebuilt = !change.is_for_ptxas_alone;
        if let Some(ptx) = change.ptx.as_deref().or(newest.filter(|_| is_rebuilt)) {
            changed.set_ptx(ptx);
        }
        Some(changed)
    }

    fn set_arch(&mut self, arch: &str) {
        let flags =
            regex!(r"(-arch[= ]|\barch=|code=|-march=|cpu[= ]|ARCHITECTURES=)([^ ,]*(?:,\d+)?)");
        let replace = |found: &Captures<'_>| {
            let prefix = match &found[1] {
                "ARCHITECTURES=" => "",
                "arch=" => "compute_",
                _ => "sm_",
            };
            format!("{}{prefix}{arch}", &found[1])
        };
        self.arguments = flags.replace_all(&self.arguments, replace).into_owned();
        self.edit_ptx(regex!(r"\.target .*"), &format!(".target sm_{arch}"));
    }

    fn set_ptx(&mut self, version: &str) {
        let feature = format!("+ptx{}", version.replace('.', ""));
        if self.arguments.contains("+ptx") {
            self.arguments = regex!(r"\+ptx\d+").replace_all(&self.arguments, feature).into_owned();
        } else if self.program.ends_with("llc") {
            self.arguments += &format!(" -mattr={feature}");
        }
        self.edit_ptx(regex!(r"\.version .*"), &format!(".version {version}"));
    }

    /// Replaces the directive `pattern` with `text`, if the input is PTX.
    fn edit_ptx(&mut self, pattern: &Regex, text: &str) {
        if let Some((_, content)) = self.input.as_mut().filter(|(name, _)| name == "k.ptx") {
            *content =
                pattern.replace(str::from_utf8(content).unwrap(), text).into_owned().into_bytes();
        }
    }
}
