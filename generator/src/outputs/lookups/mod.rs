//! The file that `emit` writes: a few functions, each a search of its own rows.
//!
//! `rows` and `instruction_rows` ask the runtime for every answer within the `scope`, and `ranges`
//! folds the answers. `rust`, `python`, `c` and `cmake` print the resulting `Search`. No rule is
//! written in those languages.

mod c;
mod changes;
mod cmake;
mod functions;
mod header;
mod instruction_rows;
mod python;
mod ranges;
mod rows;
mod rust;
mod scope;
mod search;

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

    /// How the functions' values are written.
    fn units(self) -> &'static str {
        match self {
            Language::Cmake => {
                "CUDA is 12.4 or 12.4.131, PTX is 8.4, a GPU is 89 or 8.9, an arch sm_90a or 90a-real."
            }
            _ => "CUDA 12.4 is 12040, PTX 8.4 is 84, and the GPU 8.9 is 89.",
        }
    }
}

/// The file at `path`, from its header on. `needs` are the instructions that `contents` names.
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
