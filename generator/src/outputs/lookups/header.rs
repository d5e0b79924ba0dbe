//! Writes and reads the comment at the top of an emitted file. The comment holds the command that
//! made the file, which `emit --update` runs again, and the newest CUDA version that it knew.

use std::path::{MAIN_SEPARATOR, Path};
use std::sync::Arc;

use clap::Parser;
use itertools::Itertools;
use regex_lite::Regex;

use super::Function;
use crate::runtime::{Arch, CudaVersion, Table, llvm_major};
use crate::support::diagnostic::{Diagnostic, Result, Text, or_unknown};
use crate::support::header::{LICENCE, is_header, opening};
use crate::support::terminal::is_plain_word;

const COMMAND: &str = "nvptx-featgen emit ";
const OUT: &str = " --out ";
const MADE_BY: &str = "Made by nvptx-featgen ";
const KNOWS: &str = ", which knows CUDA up to ";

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
    fn arguments(&self) -> String {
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
pub fn text(mark: &str, contents: &Contents, table: &Table, path: &Path) -> String {
    let opening = opening(mark, &format!("{COMMAND}{}{OUT}{}", contents.arguments(), shown(path)));
    let cuda = or_unknown(table.cuda.last().map(|toolkit| toolkit.version));
    let version = env!("CARGO_PKG_VERSION");
    format!("{opening}{mark} {MADE_BY}{version}{KNOWS}{cuda}.\n{mark} {LICENCE}\n")
}

/// The value of `--out` to record in the header. An absolute path differs between machines, so only
/// its file name is kept. A name with special characters becomes `FILE.py` or the like, because it
/// could change the meaning of the comment: Python reads `coding=x` there, for example.
fn shown(path: &Path) -> String {
    let whole = Some(path.as_os_str()).filter(|_| !path.has_root());
    let texts = whole.into_iter().chain(path.file_name());
    let mut texts = texts.map(|text| text.to_string_lossy().replace(MAIN_SEPARATOR, "/"));
    let plain = texts.find(|text| text.is_ascii() && is_plain_word(text) && !text.contains(':'));
    plain.unwrap_or_else(|| format!("FILE.{}", path.extension().unwrap_or_default().display()))
}

/// An existing file that `emit` wrote earlier. Its line ends are normalised to `\n`.
pub struct Saved {
    /// The comments that the user added above our header, such as a licence notice.
    pub notice: String,
    /// The generated part of the file: our header, and everything below it.
    pub text: String,
    pub contents: Contents,
    /// The version of nvptx-featgen that made the file, as in `[0, 2, 0]`. Empty if not recorded.
    version: Vec<u32>,
    /// The newest CUDA version in the tables that the file was made from, if it is recorded.
    cuda: Option<CudaVersion>,
}

impl Saved {
    pub fn read(file: &Arc<Text>) -> Result<Saved> {
        let whole = file.content.replace("\r\n", "\n");
        let lines = whole.split_inclusive('\n').collect_vec();
        let is_ours =
            |(first, second): (&&str, &&str)| is_header(first) && second.contains(COMMAND);
        let start = lines.iter().tuple_windows().position(is_ours);
        let Some(start) = start.filter(|start| is_only_comments(&lines[..*start].concat())) else {
            let message = format!("{} does not start with the header of `emit`", file.name);
            let help = "it is left alone, as only comments may stand above the header; name another file, or delete it";
            return Err(Diagnostic::error(message).help(help));
        };
        let arguments = between(lines[start + 1], COMMAND, OUT).unwrap_or_default();
        let contents =
            Contents::try_parse_from(["emit"].into_iter().chain(arguments.split_whitespace()));
        let Some(contents) = contents.ok().filter(|contents| !contents.functions.is_empty()) else {
            let message = format!("{}:{}: this command is unknown here", file.name, start + 2);
            return Err(
                Diagnostic::error(message).help("it was edited, or a newer nvptx-featgen wrote it")
            );
        };
        let made = lines.get(start + 2).copied().unwrap_or_default();
        Ok(Saved {
            notice: lines[..start].concat(),
            text: lines[start..].concat(),
            contents,
            version: between(made, MADE_BY, KNOWS).map(numbers).unwrap_or_default(),
            cuda: between(made, KNOWS, ".\n").and_then(|cuda| cuda.parse().ok()),
        })
    }

    /// Whether the newly generated text `new` differs from this file. The output path and the version
    /// of nvptx-featgen in the header are ignored.
    pub fn differs_from(&self, new: &str) -> bool {
        let loose = Regex::new(&format!("{OUT}.*|{MADE_BY}[^,]*")).expect("the pattern is valid");
        loose.replacen(&self.text, 2, "") != loose.replacen(new, 2, "")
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

    /// Whether the file's rows have the same columns as those that `emit` writes now. Version 0.1.0
    /// had other columns, and is recognised by a header that names no CUDA version.
    pub fn has_todays_layout(&self) -> bool {
        self.cuda.is_some()
    }
}

fn between<'t>(line: &'t str, start: &str, end: &str) -> Option<&'t str> {
    Some(line.split_once(start)?.1.split_once(end)?.0)
}

fn numbers(version: &str) -> Vec<u32> {
    version.split(['.', '-']).map_while(|part| part.parse().ok()).collect()
}

/// Whether `text` consists only of white space, and of comments or docstrings of Rust, Python, C or
/// CMake.
fn is_only_comments(text: &str) -> bool {
    let comments = r#"\A(?:\s|#\[=*\[(?s:.*?)\]=*\]|#.*|//.*|/\*(?s:.*?)\*/|"""(?s:.*?)""")*\z"#;
    Regex::new(comments).expect("the pattern is valid").is_match(text)
}
