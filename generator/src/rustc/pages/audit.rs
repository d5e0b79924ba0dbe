//! Formats the result of `audit` as Markdown.

use itertools::Itertools;

use crate::rustc::audit::{Audit, Finding, Kind, Line, NotChecked};
use crate::support::diagnostic::list;
use crate::support::markdown::{
    MOST_NAMES_SHOWN, bullets, code, folded_names, prose, section, table,
};

const SECTIONS: [(Kind, &str); 10] = [
    (Kind::DefaultChanged, "Default features that changed"),
    (Kind::Missing, "Names that LLVM lacks"),
    (Kind::DataLayout, "Data layouts that differ"),
    (Kind::Intrinsic, "Intrinsics that LLVM cannot compile as stdarch declares them"),
    (Kind::DeadName, "Names that LLVM's CPUs do not turn on"),
    (Kind::NotUnderstood, "Not checked (fails the audit)"),
    (Kind::Malformed, "Rows and lists that are malformed"),
    (Kind::Contradicted, "Implications that a processor contradicts"),
    (Kind::NeedlessGate, "Gates that hide what LLVM has"),
    (Kind::Implied, "Implications that rustc lacks"),
];

/// What the verdict says if there is a finding of each of these kinds.
const FAULTS: [(Kind, &str); 5] = [
    (Kind::Missing, "rustc passes names that LLVM lacks."),
    (Kind::DataLayout, "Some data layouts are not LLVM's."),
    (Kind::Intrinsic, "stdarch declares intrinsics that LLVM cannot compile."),
    (Kind::DeadName, "rustc needs names that LLVM's CPUs do not turn on."),
    (Kind::DefaultChanged, "Default features changed."),
];

pub fn markdown(audit: &Audit) -> String {
    let mut page = format!("## rustc's feature tables against {}\n\n", list(&audit.releases));
    page += &format!("{}\n\n{}\n", counts(audit), verdict(audit));
    let fixed = bullets(audit.fixed.iter().map(|arm| code(arm)));
    page += &section("Arms written to `to_llvm_features`", &fixed);
    for (kind, title) in SECTIONS {
        let of_kind: Vec<&Finding> =
            audit.findings.iter().filter(|finding| finding.kind == kind).collect();
        page += &section(title, &findings(&of_kind, &audit.releases));
    }
    let not_compared = bullets(audit.not_compared.iter().map(|why| prose(why)));
    page += &section("Targets whose defaults were not compared", &not_compared);
    let not_checked = bullets(audit.not_checked.iter().map(unchecked));
    page + &section("Not checked with these inputs (does not fail the audit)", &not_checked)
}

/// Returns the paragraph that ends the report of an audit that fails because of the findings in
/// `failing`, and says what to do about them. It is empty if there are none. `has_run_fix` tells
/// whether `--fix` was given, in which case it is not advised again.
pub fn next_step(failing: &[&Finding], has_run_fix: bool) -> String {
    let mut sentences: Vec<&str> = Vec::new();
    if !has_run_fix && failing.iter().any(|finding| finding.arm.is_some()) {
        sentences.push("Run again with `--fix` to write the arms above into `to_llvm_features`.");
    }
    if failing.iter().any(|finding| finding.kind != Kind::DefaultChanged) {
        sentences.push(
            "Correct the findings that affect you, and record the others with \
             `--accept FILE --bless`; a run with `--accept FILE` then fails only on new ones.",
        );
    }
    if failing.iter().any(|finding| finding.kind == Kind::DefaultChanged) {
        sentences.push(
            "If the new defaults are intended, `--bless` writes them to the file of `--defaults`.",
        );
    }
    if sentences.is_empty() {
        return String::new();
    }
    format!("\n**Next:** {}\n", sentences.join(" "))
}

fn unchecked(not_checked: &NotChecked) -> String {
    match not_checked {
        NotChecked::Sentence(sentence) => prose(sentence),
        NotChecked::Names { what, names } => format!("{}: {}.", prose(what), short_list(names)),
    }
}

/// Lists `names`. A long list is folded, and then says where to find all of it.
fn short_list<'n>(names: impl IntoIterator<Item = &'n String>) -> String {
    let names = names.into_iter().map(String::as_str).collect_vec();
    let hint = if names.len() > MOST_NAMES_SHOWN { " (`--json` lists all)" } else { "" };
    folded_names(&names) + hint
}

fn counts(audit: &Audit) -> String {
    let features: usize = audit.tables.iter().filter_map(|table| table.features).sum();
    let mut counts = format!("Tables: {}. Features: {features}.", audit.tables.len());
    if audit.specs > 0 {
        counts += &format!(" Target specs: {}.", audit.specs);
    }
    if let Some(stdarch) = &audit.stdarch {
        let checked = stdarch.types_checked;
        counts += &format!(" Intrinsics: {} ({checked} checked with their types).", stdarch.names);
    }
    if audit.accepted > 0 {
        counts += &format!(" Accepted findings: {}.", audit.accepted);
    }
    counts
}

/// Says what is wrong, then whose target specs were checked, and then what was not checked.
fn verdict(audit: &Audit) -> String {
    let has = |kind: Kind| audit.findings.iter().any(|finding| finding.kind == kind);
    let faults = FAULTS.iter().filter(|(kind, _)| has(*kind));
    let mut sentences = faults.map(|(_, sentence)| sentence.to_string()).collect_vec();
    if !has(Kind::Missing) {
        let exception = if audit.accepted > 0 { "Apart from the accepted findings, " } else { "" };
        let which = if has(Kind::NotUnderstood) {
            "that could be checked"
        } else if audit.specs == 0 {
            "in rustc's tables and code"
        } else {
            "in rustc's tables and code, and in the given specs"
        };
        sentences.push(format!("{exception}LLVM has every feature and CPU {which}."));
    }
    if audit.specs == 0 {
        sentences.push("No target spec was checked; `--rustc` or `--spec` gives them.".to_owned());
    } else {
        sentences.push(format!("The specs are those of {}.", prose(&list(&audit.specs_from))));
    }
    if !audit.back_ends_lacked.is_empty() {
        let lacked = list(&audit.back_ends_lacked);
        sentences.push(format!(
            "Back ends that an llc or a checkout lacks, and so were not fully checked: {lacked}."
        ));
    }
    let is_unread = |finding: &Finding| {
        finding.kind == Kind::NotUnderstood && !finding.identity().is_lack_of_target()
    };
    if audit.findings.iter().any(is_unread) {
        sentences.push("Not all of rustc could be checked.".to_owned());
    }
    if !audit.not_checked.is_empty() {
        sentences.push("The last section lists what these inputs left unchecked.".to_owned());
    }
    sentences.join(" ")
}

/// Formats `findings`, which are all of one kind, as a table. A finding that several LLVMs share is
/// one row. If `releases` has more than one LLVM, each row names those that it is about.
pub fn findings(findings: &[&Finding], releases: &[String]) -> String {
    let Some(first) = findings.first() else { return String::new() };
    if first.group.is_some() {
        return grouped(findings, releases);
    }
    let key =
        |finding: &Finding| (finding.identity(), finding.in_rustc.clone(), finding.arm.clone());
    let shared = findings.iter().copied().into_group_map_by(|finding| key(finding));
    let keys = findings.iter().map(|finding| key(finding)).unique();
    table(["Table", "Finding", "In rustc", "In LLVM"], keys.map(|key| row(&shared[&key], releases)))
}

/// Formats a table with one row for each group of similar findings, such as all targets whose data
/// layouts differ in the same way.
fn grouped(findings: &[&Finding], releases: &[String]) -> String {
    let key = |finding: &Finding| (finding.release.clone(), finding.group.clone());
    let groups = findings.iter().copied().into_group_map_by(|finding| key(finding));
    let keys = findings.iter().map(|finding| key(finding)).unique();
    let rows = keys.map(|key| group_row(&groups[&key], releases));
    table(["Finding", "For", "In rustc", "In LLVM"], rows)
}

/// Formats the row of a group of findings. Its example and its lines are those of the first.
fn group_row(group: &[&Finding], releases: &[String]) -> [String; 4] {
    let first = group[0];
    let mut what = first.message.clone();
    if let Some(shared) = &first.group
        && group.len() > 1
        && *shared != first.message
    {
        what = format!("{shared} ({}). For example, {what}", group.len());
    }
    let subjects = group.iter().filter_map(|finding| {
        finding.spec.as_ref().or(finding.feature.as_ref()).or(finding.llvm_name.as_ref())
    });
    let subjects = short_list(subjects.unique());
    let release = first.release.clone().filter(|_| releases.len() > 1);
    let in_llvm = release.into_iter().chain(first.in_llvm.as_ref().map(line));
    [prose(&what), subjects, line(&first.in_rustc), list(in_llvm)]
}

/// Formats the row of one finding. `shared` holds that finding for each LLVM that has it, oldest
/// first. The message and the line in LLVM are those of the newest.
fn row(shared: &[&Finding], releases: &[String]) -> [String; 4] {
    let newest = shared[shared.len() - 1];
    let of_newest = shared.iter().filter(|finding| finding.release == newest.release);
    let mut what = of_newest.map(|finding| prose(&finding.message)).unique().join("; ");
    if let Some(arm) = &newest.arm {
        what += &format!(". The arm: {}", code(&arm.to_string()));
    }
    let mut in_llvm: Vec<String> = Vec::new();
    if releases.len() > 1 {
        in_llvm.extend(shared.iter().filter_map(|finding| finding.release.clone()).unique());
    }
    in_llvm.extend(newest.in_llvm.as_ref().map(line));
    let owner = newest.table.as_ref().or(newest.spec.as_ref());
    [owner.map(|name| code(name)).unwrap_or_default(), what, line(&newest.in_rustc), list(in_llvm)]
}

/// Formats a position as `FILE:LINE` in inline code. The directory is left out to keep tables narrow.
pub fn line(line: &Line) -> String {
    let name = line.file.rsplit('/').next().unwrap_or_default();
    code(&format!("{name}:{}", line.line))
}
