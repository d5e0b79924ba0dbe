//! Writes the file that the command `emit` produces: a few lookup functions, such as `max_ptx`, in
//! Rust, Python, C or CMake. Each function is a table of rows, and a loop that searches it.
//!
//! `rows` and `instruction_rows` call the runtime with every possible argument, and `ranges` merges
//! neighbouring arguments that get the same answer. The result is a `Search`, which `rust`,
//! `python`, `c` and `cmake` print. So those languages get the answers of a rule, and not the rule.

mod c;
mod changes;
pub(super) mod cmake;
pub(super) mod functions;
mod header;
mod instruction_rows;
mod python;
pub(super) mod ranges;
pub(super) mod rows;
mod rust;
pub(super) mod scope;
pub(super) mod search;

use std::path::Path;

pub use self::changes::changed_rows;
pub use self::functions::Function;
pub use self::header::{Contents, Saved};
use self::scope::Scope;
use crate::runtime::{Instruction, Table};
use crate::support::diagnostic::{Diagnostic, Result};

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

    /// The comment at the top of the file that says how to write versions, GPUs and archs.
    fn units(self) -> &'static str {
        match self {
            Language::Cmake => {
                "CUDA is 12.4 or 12.4.131, PTX is 8.4, a GPU is 89 or 8.9, an arch sm_90a or 90a-real."
            }
            _ => "CUDA 12.4 is 12040, PTX 8.4 is 84, and the GPU 8.9 is 89.",
        }
    }
}

/// Returns the text of the file `path`, whose extension selects the language. `contents` says which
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
    let contents =
        Contents { needs: needs.iter().map(ToString::to_string).collect(), ..contents.clone() };
    let mark = language.comment_mark();
    let header = header::text(mark, &contents, table, path);
    Ok(format!("{header}\n{mark} {}\n\n{code}", language.units()))
}
