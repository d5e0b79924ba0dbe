//! The Markdown of `audit`.

use itertools::Itertools;

use crate::rustc::audit::{Audit, Finding, Kind, Line};
use crate::support::diagnostic::list;
use crate::support::markdown::{bullets, code, prose, section, table};

const SECTIONS: [(Kind, &str); 7] = [
    (Kind::DefaultChanged, "Default features that changed"),
    (Kind::Missing, "Names that LLVM lacks"),
    (Kind::NotUnderstood, "Not checked"),
    (Kind::Malformed, "Rows and lists that are malformed"),
    (Kind::Contradicted, "Implications that a processor contradicts"),
    (Kind::NeedlessGate, "Gates that hide what LLVM has"),
    (Kind::Implied, "Implications that rustc lacks"),
];

pub fn markdown(audit: &Audit) -> String {
    let mut page = format!("## rustc's feature tables against {}\n\n", list(&audit.releases));
    page += &summary(audit);
    let fixed = bullets(audit.fixed.iter().map(|arm| code(arm)));
    page += &section("Arms written to `to_llvm_features`", &fixed);
    for (kind, title) in SECTIONS {
        let of_kind: Vec<&Finding> =
            audit.findings.iter().filter(|finding| finding.kind == kind).collect();
        page += &section(title, &findings(&of_kind, &audit.releases));
    }
    let not_compared = bullets(audit.not_compared.iter().map(|why| prose(why)));
    page + &section("Targets whose defaults were not compared", &not_compared)
}

fn summary(audit: &Audit) -> String {
    let features: usize = audit.tables.iter().filter_map(|table| table.features).sum();
    let mut counts = format!("Tables: {}. Features: {features}.", audit.tables.len());
    if audit.specs > 0 {
        counts += &format!(" Target specs: {}.", audit.specs);
    }
    if audit.accepted > 0 {
        counts += &format!(" Accepted findings: {}.", audit.accepted);
    }
    let has = |kind: Kind| audit.findings.iter().any(|finding| finding.kind == kind);
    let verdict = if has(Kind::Missing) {
        "rustc passes names that LLVM lacks."
    } else if has(Kind::NotUnderstood) {
        "Not all of them could be checked."
    } else if audit.accepted > 0 {
        "LLVM has every other name that rustc passes."
    } else {
        "LLVM has every name that rustc passes."
    };
    format!("{counts} {verdict}\n")
}

/// A table of findings against the LLVMs `releases`. A finding that several share is one row.
pub fn findings(findings: &[&Finding], releases: &[String]) -> String {
    if findings.is_empty() {
        return String::new();
    }
    let key =
        |finding: &Finding| (finding.identity(), finding.in_rustc.clone(), finding.arm.clone());
    let shared = findings.iter().copied().into_group_map_by(|finding| key(finding));
    let keys = findings.iter().map(|finding| key(finding)).unique();
    table(["Table", "Finding", "In rustc", "In LLVM"], keys.map(|key| row(&shared[&key], releases)))
}

/// The row of one finding. Its words and its line in LLVM are those of the newest release.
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

/// `FILE:LINE`, as code. The file's name is enough to find it, and keeps a table narrow.
pub fn line(line: &Line) -> String {
    let name = line.file.rsplit('/').next().unwrap_or_default();
    code(&format!("{name}:{}", line.line))
}
