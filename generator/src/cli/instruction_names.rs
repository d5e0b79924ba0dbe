//! Turns the names of instructions and intrinsics, from `--needs` or from an IR file, into a
//! `Request`. An unknown name is an error that suggests similar names.

use itertools::Itertools;

use crate::advice::answer::{Form, Remark, Request, forms_of, measured_forms, not_measured};
use crate::cli::project::Project;
use crate::measure::Intrinsic;
use crate::measure::intrinsics::{Catalogue, PREFIX, intrinsic_name};
use crate::model::Model;
use crate::support::diagnostic::{Diagnostic, Place, Result, list};
use crate::support::input::with_plain_spaces;

/// Words that people use for a group of instructions, each with the texts that mark that group in
/// an opcode. A word that occurs in the opcodes itself, such as `bf16`, needs no row.
const COMMON_WORDS: &[(&str, &[&str])] = &[
    ("fp4", &["e2m1"]),
    ("fp6", &["e2m3", "e3m2"]),
    ("fp8", &[".e4m3", ".e5m2"]),
    ("fp16", &[".f16"]),
    ("half", &[".f16"]),
    ("bfloat16", &["bf16"]),
    ("fp64", &[".f64"]),
    ("int4", &[".s4"]),
    ("int8", &[".s8", "::i8", "dp4a"]),
    ("tma", &["cp.async.bulk"]),
    ("tmem", &["tcgen05"]),
    ("atomicadd", &["atom.add"]),
    ("atomiccas", &["atom.cas"]),
];

/// The most names that `--needs` takes. LLVM 23 has about 2,600 NVVM intrinsics.
const MAX_NAMES: usize = 4096;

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
    if items.len() > MAX_NAMES {
        let message = format!("--needs has more than the limit of {MAX_NAMES} names");
        return Err(Diagnostic::error(message));
    }
    Ok(items)
}

/// Looks up each of `items`, an instruction's name or an opcode, in the table of measured
/// instructions. Returns the forms that were found, and a problem for each opcode that was not
/// measured. An unknown word without modifiers, such as `fp8`, is no opcode, and is an error.
pub fn forms<'i>(
    model: &Model,
    items: impl IntoIterator<Item = &'i String>,
) -> Result<(Vec<Form>, Vec<Remark>)> {
    let measured = measured_forms(model);
    let mut forms = Vec::new();
    let mut unmeasured = Vec::new();
    for item in items {
        let named = forms_of(&measured, item);
        if named.is_empty() {
            let is_opcode = item.contains(['.', ' ']) && intrinsic_name(item).is_none();
            if !is_opcode {
                return Err(unknown_instruction(&measured, item));
            }
            unmeasured.push(not_measured(&measured, item));
        }
        forms.extend(named);
    }
    Ok((forms, unmeasured))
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

/// The error for a word `typed` that is the name of none of the `measured` instructions. It lists
/// the names that may be meant.
fn unknown_instruction(measured: &[Form], typed: &str) -> Diagnostic {
    let word = typed.to_lowercase();
    let meant = list(names_in_group(measured, &word));
    let nearest = list(nearest_names(&word, measured.iter().map(|form| form.instruction.name())));
    let names = if !meant.is_empty() {
        format!("it may mean: {meant}")
    } else if !nearest.is_empty() {
        format!("the nearest: {nearest}")
    } else {
        "generated/docs/instructions.md lists the names".to_owned()
    };
    let help = format!("{names}; `needs FILE.ptx` measures any code");
    Diagnostic::error(format!("the tables have no instruction {typed:?}")).help(help)
}

/// The names of the `measured` instructions that the lower-case `word` describes, either as one of
/// `COMMON_WORDS` or as the start of a modifier, as `bf16` describes `max.bf16x2`.
fn names_in_group(measured: &[Form], word: &str) -> Vec<&'static str> {
    let is_operation = |form: &Form| form.opcode.split('.').next() == Some(word);
    let as_modifier = format!(".{word}");
    let marks = match COMMON_WORDS.iter().find(|(common, _)| *common == word) {
        Some((_, marks)) => marks.to_vec(),
        None if measured.iter().any(is_operation) => Vec::new(),
        None => vec![as_modifier.as_str()],
    };
    let is_in_group = |form: &&Form| {
        let text = format!("{} {}", form.instruction, form.opcode);
        marks.iter().any(|mark| text.contains(mark))
    };
    measured.iter().filter(is_in_group).map(|form| form.instruction.name()).collect()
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
