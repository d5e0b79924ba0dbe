//! Writes and reads the comment at the top of an emitted file's generated part. The comment holds
//! the arguments that made the file, which `emit --update` uses again, and the newest CUDA version
//! that the program knew.

use std::ops::Range;
use std::path::{MAIN_SEPARATOR, Path};

use clap::Parser;
use itertools::Itertools;
use regex_lite::Regex;

use super::Function;
use crate::runtime::{Arch, CudaVersion, Table, llvm_major};
use crate::support::diagnostic::{Diagnostic, Result, Text, or_unknown};
use crate::support::header::opening;
use crate::support::terminal::is_plain_word;

const COMMAND: &str = "nvptx-featgen emit ";
const UPDATE: &str = "--update";
const OUT: &str = " --out ";
const ARGUMENTS: &str = "Its arguments are:";
const MADE_BY: &str = "Made by nvptx-featgen ";
const KNOWS: &str = ", which knows CUDA up to ";

/// The longest line of a header. Formatters and linters commonly allow 79 or 80 columns.
const WIDTH: usize = 79;

// The arguments of `emit` that determine a file's content. They are recorded in the file's header.
// This is not a doc comment, because clap would show one as the command's help.
#[derive(Clone, Default, Parser)]
pub struct Contents {
    /// The functions that the file gets
    #[arg(value_name = "FUNCTION", value_delimiter = ',', ignore_case = true)]
    pub functions: Vec<Function>,
    /// The instructions that `has` and `min_ptx_for` know: wgmma,cp.async
    #[arg(long, value_name = "LIST", requires = "functions")]
    pub needs: Vec<String>,
    /// Choose only archs and PTX versions that this LLVM can emit: 21
    #[arg(long, value_name = "V", value_parser = llvm_major, requires = "functions")]
    pub llvm: Option<u16>,
    /// Leave out the archs and GPUs before this one, which then have no answer
    #[arg(long, value_name = "ARCH", requires = "functions")]
    pub min_arch: Option<Arch>,
    /// Leave out the toolkits and drivers before this one, which then have no answer
    #[arg(long, value_name = "V", requires = "functions")]
    pub min_cuda: Option<CudaVersion>,
}

impl Contents {
    /// These contents as arguments of `emit`, such as `max_ptx has --needs wgmma --llvm 21`.
    pub fn arguments(&self) -> String {
        let mut words =
            self.functions.iter().sorted().dedup().map(|function| function.name()).collect_vec();
        if !self.needs.is_empty() {
            words.push(format!("--needs {}", self.needs.join(",")));
        }
        words.extend(self.llvm.map(|major| format!("--llvm {major}")));
        words.extend(self.min_arch.map(|arch| format!("--min-arch {}", arch.plain())));
        words.extend(self.min_cuda.map(|cuda| format!("--min-cuda {cuda}")));
        words.join(" ")
    }

    /// What a file with these contents loses if it is emitted again with the contents `new`: the
    /// names of functions and instructions, and `--llvm` if that flag is dropped.
    pub fn dropped_in(&self, new: &Contents) -> Vec<String> {
        let parts = |contents: &Contents| {
            let mut parts = contents.functions.iter().map(|function| function.name()).collect_vec();
            parts.extend(contents.needs.iter().flat_map(|list| list.split(',')).map(str::to_owned));
            parts.extend(contents.llvm.map(|_| "--llvm".to_owned()));
            parts
        };
        let kept = parts(new);
        parts(self).into_iter().filter(|part| !kept.contains(part)).collect()
    }
}

/// The header for the file `path`. `mark` starts a line comment in the file's language.
///
/// The header's command always stands on one line, so that it can be pasted into a shell. If the
/// arguments do not fit there, the command is `emit --update`, and they follow on their own lines.
pub fn text(mark: &str, contents: &Contents, table: &Table, path: &Path) -> String {
    let indent = format!("{mark}   ");
    let room = WIDTH - indent.len();
    let path = shown(path, room - COMMAND.len() - UPDATE.len() - OUT.len());
    let arguments = contents.arguments();
    let command = format!("{COMMAND}{arguments}{OUT}{path}");
    let mut text = opening(mark, &command);
    if command.len() > room {
        text = opening(mark, &format!("{COMMAND}{UPDATE}{OUT}{path}"));
        text += &format!("{mark} {ARGUMENTS}\n");
        for line in wrapped(&arguments, room) {
            text += &format!("{indent}{}\n", line.trim_end());
        }
    }
    let cuda = or_unknown(table.cuda.last().map(|toolkit| toolkit.version));
    let version = env!("CARGO_PKG_VERSION");
    format!("{text}{mark} {MADE_BY}{version}{KNOWS}{cuda}.\n")
}

/// Breaks `arguments` after spaces and commas into lines of at most `width` characters.
fn wrapped(arguments: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in arguments.split_inclusive([' ', ',']) {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() <= width => *line += word,
            _ => lines.push(word.to_owned()),
        }
    }
    lines
}

/// The value of `--out` to record in the header. Only the file name is kept of a path that is longer
/// than `width`, or is absolute and so differs between machines. A name with special characters
/// becomes `FILE.py` or the like, because it could change the meaning of the comment: Python reads
/// `coding=x` there, for example.
fn shown(path: &Path, width: usize) -> String {
    let whole = Some(path.as_os_str()).filter(|_| !path.has_root());
    let texts = whole.into_iter().chain(path.file_name());
    let mut texts = texts.map(|text| without_leading_dash(&text.to_string_lossy()));
    let is_plain = |text: &str| text.is_ascii() && is_plain_word(text) && !text.contains(':');
    match texts.find(|text| is_plain(text) && text.len() <= width) {
        Some(text) => text.replace(MAIN_SEPARATOR, "/"),
        None => format!("FILE.{}", path.extension().unwrap_or_default().display()),
    }
}

/// Writes a path such as `-x.py` as `./-x.py`, so that a command does not read it as a flag.
pub fn without_leading_dash(path: &str) -> String {
    if path.starts_with('-') { format!("./{path}") } else { path.to_owned() }
}

/// The header of an existing file that `emit` wrote, in this release or an earlier one.
pub struct Header {
    /// The indices of the header's lines in the file, up to and including the line "Made by".
    pub(super) lines: Range<usize>,
    pub contents: Contents,
    /// The value of `--out` in the header's command.
    pub(super) out: String,
    /// The version of nvptx-featgen that made the file, as in `[0, 2, 0]`. Empty if not recorded.
    version: Vec<u32>,
    /// The newest CUDA version in the tables that the file was made from, if it is recorded.
    pub(super) cuda: Option<CudaVersion>,
}

impl Header {
    /// Finds and parses the first header in `file`. Every word of it must be one that `emit` wrote,
    /// because an update replaces the header.
    pub fn read(file: &Text) -> Result<Header> {
        let comments = file.content.lines().map(comment_text).collect_vec();
        let first_line = opening("#", "");
        let first_line = first_line.lines().next().map_or("", comment_text);
        let is_start =
            |(first, second): (&&str, &&str)| *first == first_line && second.starts_with(COMMAND);
        let Some(start) = comments.iter().tuple_windows().position(is_start) else {
            let message = format!("{} does not have the header of `emit`", file.name);
            let help = "it is left alone; name another file, or delete it";
            return Err(Diagnostic::error(message).help(help));
        };
        let unknown = |index: usize, what: &str| {
            Diagnostic::error(format!("{}:{}: {what} is unknown here", file.name, index + 1))
                .help("it was edited, or a newer nvptx-featgen wrote it; nothing was written")
        };

        let command = &comments[start + 1][COMMAND.len()..];
        let (mut arguments, out) = match command.split_once(OUT) {
            Some((arguments, out)) if is_plain_word(out) => (arguments.to_owned(), out),
            _ => return Err(unknown(start + 1, "this command")),
        };
        let mut last = start + 2;
        if arguments == UPDATE && comments.get(last) == Some(&ARGUMENTS) {
            let rest = comments[last + 1..].iter();
            let lines = rest.take_while(|line| !line.starts_with(MADE_BY)).collect_vec();
            last += 1 + lines.len();
            arguments = lines.iter().join(" ").replace(", ", ",");
            if lines.iter().any(|line| line.is_empty()) {
                return Err(unknown(start + 2, "this list of arguments"));
            }
        }
        let words = ["emit"].into_iter().chain(arguments.split_whitespace());
        let contents = match Contents::try_parse_from(words) {
            Ok(contents) if !contents.functions.is_empty() => contents,
            _ => return Err(unknown(start + 1, "this command")),
        };

        // Version 0.1.0 listed its LLVM releases in place of the line "Made by".
        let origin =
            format!(r"^(?:{MADE_BY}(\d\S*){KNOWS}(\S+)|From LLVM (?:\d[\w.-]*(?:, )?)*)\.$");
        let origin = Regex::new(&origin).expect("the pattern is valid");
        let Some(found) = comments.get(last).and_then(|line| origin.captures(line)) else {
            return Err(unknown(last, "this line of the header"));
        };
        Ok(Header {
            lines: start..last + 1,
            contents,
            out: out.to_owned(),
            version: found.get(1).map(|version| numbers(version.as_str())).unwrap_or_default(),
            cuda: found.get(2).and_then(|cuda| cuda.as_str().parse().ok()),
        })
    }

    /// If the file was made from newer data than `table`, so that regenerating it would lose facts,
    /// returns the evidence as a phrase for the error message.
    pub fn newer_than(&self, table: &Table) -> Option<String> {
        let newest = table.cuda.last().map(|toolkit| toolkit.version);
        if let Some(cuda) = self.cuda.filter(|cuda| Some(*cuda) > newest) {
            return Some(format!(
                "it knows CUDA {cuda}, and these tables end at {}",
                or_unknown(newest)
            ));
        }
        let is_newer = self.cuda == newest && self.version > numbers(env!("CARGO_PKG_VERSION"));
        is_newer.then(|| format!("nvptx-featgen {} made it", self.version.iter().join(".")))
    }

    /// Whether version 0.1.0 wrote the file. Its rows have other columns than those of later versions.
    pub fn is_of_first_release(&self) -> bool {
        self.version.is_empty()
    }
}

/// The text of a line that is a `//` or `#` comment, without the mark and the white space around
/// it. For any other line it is empty.
pub(super) fn comment_text(line: &str) -> &str {
    let line = line.trim_start_matches('\u{feff}').trim_start();
    line.strip_prefix("//").or(line.strip_prefix('#')).unwrap_or_default().trim()
}

fn numbers(version: &str) -> Vec<u32> {
    version.split(['.', '-']).map_while(|part| part.parse().ok()).collect()
}
