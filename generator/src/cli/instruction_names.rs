//! Turns the names of instructions and intrinsics, from `--needs` or from an IR file, into a
//! `Request`. An unknown name is an error that suggests similar names.

use itertools::Itertools;

use crate::advice::answer::{Form, Request, form_of, measured_forms};
use crate::cli::project::Project;
use crate::measure::Intrinsic;
use crate::measure::intrinsics::{Catalogue, PREFIX, intrinsic_name};
use crate::model::Model;
use crate::runtime::Table;
use crate::support::diagnostic::{Diagnostic, Place, Result, list};
use crate::support::input::with_plain_spaces;

/// Splits the values of `--needs` into names. Commas, semicolons and spaces all separate names,
/// except that a phrase from ptxas, such as `cvt with .e2m1x2`, stays whole.
pub fn items(values: &[String]) -> Result<Vec<String>> {
    let mut items: Vec<String> = Vec::new();
    for value in values {
        let before = items.len();
        for part in with_plain_spaces(value).split([',', ';']) {
            if part.contains(" with ") {
                items.push(part.trim().to_owned());
            } else {
                items.extend(part.split_whitespace().map(str::to_owned));
            }
        }
        if items.len() == before {
            return Err(Diagnostic::error("--needs expects names such as wgmma or cp.async"));
        }
    }
    Ok(items)
}

/// Looks up each of `items`, an instruction's name or an opcode, in the table of measured
/// instructions.
pub fn forms<'i>(model: &Model, items: impl IntoIterator<Item = &'i String>) -> Result<Vec<Form>> {
    let measured = measured_forms(model);
    let form = |item: &String| match form_of(&measured, item) {
        Some(form) if intrinsic_name(item).is_none() => Ok(form),
        _ => Err(unknown_instruction(&model.table, item)),
    };
    items.into_iter().map(form).collect()
}

/// Builds a request for code that uses the instructions `forms` and the intrinsics `names`, and
/// loads the measurements of those intrinsics. A name may come with its location in an IR file,
/// which is shown if the name is unknown.
pub fn request(
    project: &Project,
    mut forms: Vec<Form>,
    names: &[(&str, Option<Place>)],
) -> Result<Request> {
    let needs = forms.iter().map(|form| form.instruction).collect();
    let of_forms = forms.iter().filter_map(|form| form.intrinsic_name.clone()).collect_vec();
    let all = names.iter().map(|(name, _)| *name).chain(of_forms.iter().map(String::as_str));
    let all = all.collect_vec();
    if all.is_empty() {
        return Ok(Request { needs, forms, ..Request::default() });
    }
    let catalogue = project.intrinsics()?;
    let found = catalogue.find(&all)?;
    for form in &mut forms {
        form.intrinsic = form.intrinsic_name.as_ref().and_then(|name| found.get(&**name)).cloned();
    }
    let mut intrinsics: Vec<Intrinsic> = Vec::new();
    for (name, place) in names.iter().unique_by(|(name, _)| *name) {
        match found.get(name) {
            Some(intrinsic) => intrinsics.push(intrinsic.clone()),
            None => return Err(unknown_intrinsic(&catalogue, name)?.at(place.as_ref())),
        }
    }
    Ok(Request { needs, forms, intrinsics, ..Request::default() })
}

fn unknown_instruction(table: &Table, typed: &str) -> Diagnostic {
    let names = table.instructions.iter().map(|instruction| instruction.name());
    let nearest = list(nearest_names(&typed.to_lowercase(), names));
    let others = "`needs FILE.ptx --ptxas PATH` measures any code";
    let help = if nearest.is_empty() {
        format!("generated/docs/instructions.md lists the names; {others}")
    } else {
        format!("the nearest: {nearest}; {others}")
    };
    Diagnostic::error(format!("the tables have no instruction {typed:?}")).help(help)
}

fn unknown_intrinsic(catalogue: &Catalogue, typed: &str) -> Result<Diagnostic> {
    const MOST: usize = 5;

    let all = catalogue.all()?;
    let names = all
        .values()
        .flat_map(|measurement| measurement.members())
        .map(|(member, _)| member.name.as_str());
    let nearest = nearest_names(&typed[PREFIX.len()..], names.unique());
    let help = match list(nearest.iter().take(MOST).map(|name| format!("{PREFIX}{name}"))) {
        none if none.is_empty() => "generated/docs/intrinsics.md lists the names".to_owned(),
        nearest => format!("the nearest: {nearest}"),
    };
    let message = match list(all.keys()) {
        none if none.is_empty() => "the intrinsics of no pinned LLVM were measured".to_owned(),
        majors => format!("{typed:?} is an intrinsic of none of LLVM {majors}"),
    };
    Ok(Diagnostic::error(message).help(help))
}

/// Suggestions for the unknown name `typed`: the `names` that extend it with more dotted parts or,
/// if there are none, those with a similar spelling.
fn nearest_names<'n>(typed: &str, names: impl Iterator<Item = &'n str>) -> Vec<&'n str> {
    const MOST: usize = 5;
    const LEAST_SIMILARITY: f32 = 0.5;

    let names: Vec<&str> = names.collect();
    let start = format!("{typed}.");
    let longer: Vec<&str> = names.iter().copied().filter(|name| name.starts_with(&start)).collect();
    if !longer.is_empty() {
        return longer;
    }
    similar::get_close_matches(typed, &names, MOST, LEAST_SIMILARITY)
}
