//! Finds the `const` and `static` items in a source file of rustc, and parses the rows of those
//! that are target feature tables, such as `NVPTX_FEATURES`.

use std::ops::Range;

use quote::ToTokens;
use syn::punctuated::Pair;
use syn::visit::{self, Visit};
use syn::{Expr, ExprArray, ExprLit, Ident, Item, Lit, Type};

use super::source::RustSource;
use crate::support::diagnostic::{Diagnostic, Result};

const TABLE_TYPE: &str = "&[(&str, Stability, ImpliedFeatures)]";

/// A `const` or `static` item in a source file of rustc.
pub struct Declaration<'s> {
    pub item: &'s Item,
    pub name: &'s Ident,
    ty: &'s Type,
    pub value: &'s Expr,
}

/// One row of a rustc feature table, such as `("sm_72", Unstable(...), &["sm_70"]),`. It holds the
/// feature's name, its stability, and the features that it implies.
pub struct TableRow<'s> {
    pub name: String,
    pub stability: &'s Expr,
    pub implies: Vec<String>,
    /// The byte range of the row in its file, including the comma after it if there is one.
    pub range: Range<usize>,
}

/// Returns every `const` and `static` item of the file, including those inside modules and
/// functions.
pub fn declarations(source: &RustSource) -> Vec<Declaration<'_>> {
    struct Found<'s>(Vec<Declaration<'s>>);

    impl<'s> Visit<'s> for Found<'s> {
        fn visit_item(&mut self, item: &'s Item) {
            let (name, ty, value) = match item {
                Item::Const(found) => (&found.ident, &found.ty, &found.expr),
                Item::Static(found) => (&found.ident, &found.ty, &found.expr),
                _ => return visit::visit_item(self, item),
            };
            self.0.push(Declaration { item, name, ty, value });
        }
    }

    let mut found = Found(Vec::new());
    found.visit_file(&source.syntax);
    found.0
}

impl<'s> Declaration<'s> {
    /// Whether the item has the type of a feature table, `&[(&str, Stability, ImpliedFeatures)]`.
    /// Equivalent spellings count too, such as one with `'static` lifetimes.
    pub fn is_table(&self) -> bool {
        let spelt = self.ty.to_token_stream().to_string().replace("'static", "").replace(' ', "");
        let usual = spelt.replace(",)", ")").replace("&[&str]", "ImpliedFeatures");
        usual == TABLE_TYPE.replace(' ', "")
    }

    /// Returns the array literal that holds the rows of this feature table. Fails if the item has
    /// another type, or if its value is not written as `&[...]`.
    pub fn array(&self, source: &RustSource) -> Result<&'s ExprArray> {
        if !self.is_table() {
            return Err(self.other_shape(source, self.ty));
        }
        slice(self.value).ok_or_else(|| self.other_shape(source, self.value))
    }

    pub fn rows(&self, source: &RustSource) -> Result<Vec<TableRow<'s>>> {
        let mut rows: Vec<TableRow<'s>> = Vec::new();
        for pair in self.array(source)?.elems.pairs() {
            let mut range = source.range(pair.value());
            if let Pair::Punctuated(_, comma) = pair {
                range.end = source.range(comma).end;
            }
            let expr = pair.into_value();
            let row = table_row(expr, range).ok_or_else(|| self.other_shape(source, expr))?;
            if rows.iter().any(|earlier| earlier.name == row.name) {
                return Err(source.error(expr, format!("a second row for {:?}", row.name)));
            }
            rows.push(row);
        }
        Ok(rows)
    }

    fn other_shape(&self, source: &RustSource, node: &impl ToTokens) -> Diagnostic {
        let name = self.name;
        source
            .error(node, format!("`{name}` has another shape than `{TABLE_TYPE}` with plain rows"))
    }
}

fn table_row(expr: &Expr, range: Range<usize>) -> Option<TableRow<'_>> {
    let Expr::Tuple(tuple) = expr else { return None };
    let parts: Vec<&Expr> = tuple.elems.iter().collect();
    let [name, stability, implies] = parts[..] else { return None };
    if !tuple.attrs.is_empty() {
        return None;
    }
    let implies = slice(implies)?.elems.iter().map(string).collect::<Option<_>>()?;
    Some(TableRow { name: string(name)?, stability, implies, range })
}

/// Returns the array literal if `expr` has the form `&[...]`, and `None` otherwise.
fn slice(expr: &Expr) -> Option<&ExprArray> {
    let Expr::Reference(reference) = expr else { return None };
    let Expr::Array(array) = &*reference.expr else { return None };
    Some(array)
}

/// Returns the value of `expr` if it is a string literal. A literal with an attribute gives `None`,
/// because `#[cfg(...)]` could remove it from the build.
pub fn string(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Lit(ExprLit { attrs, lit: Lit::Str(text) }) if attrs.is_empty() => Some(text.value()),
        _ => None,
    }
}
