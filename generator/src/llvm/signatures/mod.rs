//! Reads the names and signatures of the intrinsics of all targets from `Intrinsics.td` in a
//! checkout of LLVM.

mod encoding;
mod ir_type;
mod pattern;

use std::collections::HashMap;

use self::encoding::{Codes, Encoded};
pub use self::ir_type::{IrType, Lanes, Scalar, Signature};
pub use self::pattern::Pattern;
use crate::llvm::source::{self, Checkout};
use crate::llvm::tablegen::{self, Evaluated, Record, RecordsOf, StandIn};
use crate::support::diagnostic::{Diagnostic, Place, Result};
use crate::support::input::require_text;

const TOP_FILE: &str = "llvm/include/llvm/IR/Intrinsics.td";

/// All the intrinsics of one LLVM release.
pub struct Definitions {
    by_name: HashMap<String, Definition>,
}

/// The definition of one intrinsic.
pub struct Definition {
    pub place: Place,
    /// `None` if one of the types is of a kind that this program does not know.
    pub signature: Option<Signature<Pattern>>,
    /// Whether the caller chooses some of the types, and appends them to the intrinsic's name.
    is_overloaded: bool,
}

impl Definitions {
    pub fn read(checkout: &Checkout) -> Result<Definitions> {
        let top_file = checkout.root.join(TOP_FILE);
        let folders = checkout.include_folders();
        let help = "the checkout needs the .td files of llvm/include";
        // A missing include is an error, because its intrinsics would be reported as absent.
        let mut includes = |include: &str| match source::include(&top_file, &folders, include)? {
            Some(text) => Ok(Some(text)),
            None => {
                Err(Diagnostic::error(format!("cannot find the include {include:?}")).help(help))
            }
        };
        let root = require_text(&top_file).map_err(|error| error.help(help))?;
        let codes = RecordsOf::new("IIT_Base", code);
        let rows = RecordsOf::new("Intrinsic", Row::read);
        let no_stand_in = StandIn { paths: &[], content: "" };
        tablegen::read(root, &mut includes, &no_stand_in, &[&codes, &rows])?;

        let codes = Codes(codes.into_rows().into_iter().flatten().collect());
        let by_name = rows.into_rows().into_iter().map(|row| row.decode(&codes)).collect();
        Ok(Definitions { by_name })
    }

    /// Finds the intrinsic that a function called `name` declares. The name of an overloaded
    /// intrinsic may be followed by its types, so `llvm.smax.v4i32` finds `llvm.smax`.
    pub fn find(&self, name: &str) -> Option<&Definition> {
        if let Some(exact) = self.by_name.get(name) {
            return Some(exact);
        }
        let mut prefixes = name.rmatch_indices('.').map(|(dot, _)| &name[..dot]);
        let longest = prefixes.find_map(|prefix| self.by_name.get(prefix));
        longest.filter(|definition| definition.is_overloaded)
    }
}

/// Reads the number of a record such as `IIT_I32`, and its name without the prefix.
fn code(record: &mut Record<'_, '_>) -> Evaluated<Option<(i64, String)>> {
    let name = record.name().and_then(|name| name.strip_prefix("IIT_")).map(str::to_owned);
    Ok(record.integer("Number")?.zip(name))
}

/// An `Intrinsic` record whose types have not been decoded yet.
struct Row {
    name: String,
    place: Place,
    types: Signature<Encoded>,
}

impl Row {
    fn read(record: &mut Record<'_, '_>) -> Evaluated<Row> {
        let mut name = record.string("LLVMName")?;
        if name.is_empty() {
            let Some(rest) = record.name().and_then(|name| name.strip_prefix("int_")) else {
                return record.refuse("the name of an intrinsic's record must start with `int_`");
            };
            name = format!("llvm.{}", rest.replace('_', "."));
        }
        let results = record.list("RetTypes", Encoded::read)?;
        let parameters = record.list("ParamTypes", Encoded::read)?;
        Ok(Row { name, place: record.place(), types: Signature { results, parameters } })
    }

    fn decode(self, codes: &Codes) -> (String, Definition) {
        let decode = |types: &[Encoded]| -> Option<Vec<Pattern>> {
            types.iter().map(|encoded| codes.decode(encoded)).collect()
        };
        let both = decode(&self.types.results).zip(decode(&self.types.parameters));
        let signature = both.map(|(results, parameters)| Signature { results, parameters });
        // An unknown type may be an overloaded one.
        let is_overloaded = signature.as_ref().is_none_or(|known| known.fixed().is_none());
        (self.name, Definition { place: self.place, signature, is_overloaded })
    }
}
