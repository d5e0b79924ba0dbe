//! Writes the file that the command `emit` produces: a few lookup functions, such as `max_ptx`, in
//! Rust, Python, C or CMake. Each function is a table of rows, and a loop that searches it.
//!
//! `rows` and `instruction_rows` call the runtime with every possible argument, and `ranges` merges
//! neighbouring arguments that get the same answer. The result is a `Search`, which `rust`,
//! `python`, `c` and `cmake` print. So those languages get the answers of a rule, and not the rule.
//!
//! `header` and `part` put comments around the code, by which an update finds it again among the
//! user's text. `foreign` guards text that the user put inside, and `changes` reports an update.

mod c;
mod changes;
pub(super) mod cmake;
mod foreign;
pub(super) mod functions;
mod header;
mod instruction_rows;
mod part;
mod python;
pub(super) mod ranges;
pub(super) mod rows;
mod rust;
pub(super) mod scope;
pub(super) mod search;

use std::path::Path;

use itertools::Itertools;

pub use self::changes::summary;
pub use self::functions::Function;
pub use self::header::{Contents, Header, without_leading_dash};
pub use self::part::Saved;
use self::scope::Scope;
use crate::measure::instructions::constant_for;
use crate::runtime::{Instruction, Table};
use crate::support::diagnostic::{Diagnostic, Result};
use crate::support::header::LICENCE;

#[derive(Clone, Copy)]
pub enum Language {
    Rust,
    Python,
    C,
    Cmake,
}

impl Language {
    pub fn of(path: &Path) -> Result<Language> {
        match path.extension().and_then(|ending| ending.to_str()) {
            Some("rs") => Ok(Language::Rust),
            Some("py") => Ok(Language::Python),
            Some("h" | "hpp" | "cuh") => Ok(Language::C),
            Some("cmake") => Ok(Language::Cmake),
            _ => Err(Diagnostic::error(format!("cannot tell the language of {}", path.display()))
                .help("its name must end in .rs, .py, .h, .hpp, .cuh or .cmake")),
        }
    }

    fn comment_mark(self) -> &'static str {
        match self {
            Language::Rust | Language::C => "//",
            Language::Python | Language::Cmake => "#",
        }
    }

    /// The comments that turn the language's usual formatter off, and on again. rustfmt has none, so
    /// each Rust item has the attribute `#[rustfmt::skip]`.
    fn formatter_switches(self) -> Option<[&'static str; 2]> {
        match self {
            Language::Rust => None,
            Language::Python => Some(["fmt: off", "fmt: on"]),
            Language::C => Some(["clang-format off", "clang-format on"]),
            Language::Cmake => Some(["cmake-format: off", "cmake-format: on"]),
        }
    }

    /// Returns an error if the constant for the instruction `name` has the name of something else in
    /// `code`, which then would not compile. In Python and CMake, an instruction is only a string.
    fn refuse_clash(self, name: &str, code: &str) -> Result<()> {
        let (keyword, constant) = match self {
            Language::Rust => ("const", constant_for(name)),
            Language::C => ("#define", format!("NVPTX_{}", constant_for(name))),
            Language::Python | Language::Cmake => return Ok(()),
        };
        let words = code.split([' ', ':', '\n']).tuple_windows::<(&str, &str)>();
        if words.filter(|pair| *pair == (keyword, &*constant)).count() > 1 {
            let message = format!(
                "the instruction `{name}` would be the constant {constant}, a name that the file already uses"
            );
            let help = "give the instruction another name in vendor-td/instructions.toml";
            return Err(Diagnostic::error(message).help(help));
        }
        Ok(())
    }

    /// The comment at the top of the file that says how to write versions, GPUs and archs.
    fn units(self) -> &'static str {
        match self {
            Language::Cmake => {
                "Write CUDA as 12.4, PTX as 8.4, a GPU as 89 or 8.9, and an arch as sm_90a."
            }
            _ => "CUDA 12.4 is 12040, PTX 8.4 is 84, and the GPU 8.9 is 89.",
        }
    }
}

/// Returns the generated part of the file `path`, whose extension selects the language. `contents` says which
/// functions it has, and `needs` are the instructions that `contents.needs` names.
pub fn file(
    table: &Table,
    contents: &Contents,
    needs: &[Instruction],
    path: &Path,
) -> Result<String> {
    let language = Language::of(path)?;
    let functions = contents.functions.iter().copied().collect();
    let lookups = functions::lookups(&Scope::new(table, contents)?, &functions, needs);
    if let Some(empty) = lookups.searches.iter().rfind(|search| search.rows.is_empty()) {
        let error = Diagnostic::error(format!("`{}` would have no row", empty.name));
        return Err(error.help("ask for an older --min-arch or --min-cuda, or a newer --llvm"));
    }
    let code = match language {
        Language::Rust => rust::code(&lookups),
        Language::Python => python::code(&lookups),
        Language::C => c::code(&lookups),
        Language::Cmake => cmake::code(&lookups),
    };
    for instruction in needs {
        language.refuse_clash(instruction.name(), &code)?;
    }
    let contents =
        Contents { needs: needs.iter().map(ToString::to_string).collect(), ..contents.clone() };
    let mark = language.comment_mark();
    let header = header::text(mark, &contents, table, path);
    // PEP 8 asks for two blank lines after a function.
    let gap = if matches!(language, Language::Python) { "\n\n" } else { "\n" };
    let body = format!("{mark} {LICENCE}\n\n{mark} {}\n\n{code}{gap}", language.units());
    Ok(part::framed(language, &header, &body))
}
