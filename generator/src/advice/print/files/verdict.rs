//! Words the verdicts of `inspect`: one sentence for the whole answer, and one for each package.

use super::on_gpus;
use crate::advice::answer::{FilesReport, Loads, Package};
use crate::support::diagnostic::list;
use crate::support::terminal::{Tone, paint};

/// The maximum number of packages that the opening sentence names.
const MOST_NAMED: usize = 5;

/// The word that opens a verdict. The variants are ordered from the worst to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lead {
    No,
    NotKnown,
    Yes,
    /// The user named no GPU and nothing is wrong, so the sentence only says where the code loads.
    Unasked,
}

impl Lead {
    pub fn of(report: &FilesReport, package: &Package<'_>) -> Lead {
        let is_no = package.problems().any(|problem| !problem.is_lack_of_knowledge());
        if is_no || package.files.is_empty() {
            Lead::No
        } else if package.problems().next().is_some() {
            Lead::NotKnown
        } else if !report.are_gpus_asked {
            Lead::Unasked
        } else if report.errors.is_empty() {
            Lead::Yes
        } else {
            Lead::NotKnown
        }
    }

    /// Formats `sentence` after this word, wrapped, and with the word in colour on a terminal.
    fn line(self, sentence: &str) -> String {
        let (tone, word) = match self {
            Lead::No => (Tone::Bad, "no:"),
            Lead::NotKnown => (Tone::Unsure, "not known:"),
            Lead::Yes => (Tone::Good, "yes:"),
            Lead::Unasked => return super::wrapped(0, sentence),
        };
        super::wrapped(0, &format!("{word} {sentence}")).replacen(word, &paint(tone, word), 1)
    }
}

/// The sentence that opens the answer. Each of the `packages` is paired with its name. If there is
/// only one, and every file was read, this is that package's verdict.
pub fn of_all(report: &FilesReport, packages: &[(String, &Package<'_>)]) -> String {
    if !report.errors.is_empty() {
        let count = report.errors.len();
        let files = if count == 1 { "file" } else { "files" };
        return Lead::NotKnown.line(&format!("{count} {files} could not be read"));
    }
    if let [(name, package)] = packages {
        return of_package(report, name, package);
    }
    let count = packages.len();
    let leads = packages.iter().map(|(_, package)| Lead::of(report, package));
    let lead = leads.min().unwrap_or(Lead::Unasked);
    if lead <= Lead::NotKnown {
        let worst = packages.iter().filter(|(_, package)| Lead::of(report, package) == lead);
        let names: Vec<&String> = worst.map(|(name, _)| name).collect();
        let verb = if lead == Lead::No { "will not" } else { "may not" };
        let mut sentence = format!("{} of {count} packages {verb} load in full", names.len());
        if names.len() <= MOST_NAMED {
            sentence += &format!(": {}", list(names));
        }
        return lead.line(&sentence);
    }
    let mut names = packages.first().map(|(_, first)| gpus(first, is_all)).unwrap_or_default();
    for (_, package) in packages {
        let loading = gpus(package, is_all);
        names.retain(|name| loading.contains(name));
    }
    if names.is_empty() {
        return lead.line(&format!("No GPU is known to load all {count} packages in full"));
    }
    let conditions = conditions(report, packages.iter().map(|(_, package)| *package));
    lead.line(&format!("all {count} packages load {}{conditions}", on_gpus(&names)))
}

/// The verdict for one package, which is called `name` in the answer.
pub fn of_package(report: &FilesReport, name: &str, package: &Package<'_>) -> String {
    let whole = gpus(package, is_all);
    let partial = gpus(package, |loads| loads == Loads::Some);
    let failing = gpus(package, |loads| matches!(loads, Loads::Some | Loads::None));
    let unknown = gpus(package, |loads| loads == Loads::Unknown);
    let has_problems = package.problems().next().is_some();
    let lead = Lead::of(report, package);

    let sentence = if package.files.is_empty() {
        format!("{name} has no fat binary, cubin or PTX file with a kernel")
    } else if has_problems && !report.are_gpus_asked {
        let verb = if lead == Lead::No { "loads on no GPU" } else { "may load on no GPU" };
        format!("{name} has code that {verb}")
    } else if has_problems && failing.is_empty() {
        format!("{name} may or may not load {}", on_gpus(&unknown))
    } else if has_problems {
        let extent = if partial.is_empty() { "" } else { " in full" };
        format!("{name} does not load{extent} {}", on_gpus(&failing))
    } else if !whole.is_empty() {
        format!("{name} loads {}{}", on_gpus(&whole), conditions(report, [package]))
    } else if !partial.is_empty() {
        format!("{name} loads only in part, {}", on_gpus(&partial))
    } else {
        format!("{name} is not known to load on any GPU")
    };
    lead.line(&sentence)
}

fn is_all(loads: Loads) -> bool {
    matches!(loads, Loads::All(_))
}

/// The names of the GPUs whose result for `package` passes `test`.
fn gpus<'p>(package: &'p Package<'_>, test: impl Fn(Loads) -> bool) -> Vec<&'p str> {
    package.rows.iter().filter(|row| test(row.loads())).map(|row| row.name.as_str()).collect()
}

/// The clauses that limit a statement that `packages` load, each with a leading comma.
fn conditions<'p>(
    report: &FilesReport,
    packages: impl IntoIterator<Item = &'p Package<'p>>,
) -> String {
    let mut clauses = String::new();
    let files = packages.into_iter().flat_map(|package| &package.files);
    if files.flat_map(|judged| judged.file.counted()).any(|group| group.is_relocatable) {
        clauses += ", once the relocatable code is linked";
    }
    if report.has_left_out() || !report.errors.is_empty() {
        clauses += ", judging by the files that were read";
    } else if report.is_selection {
        clauses += ", judging by the files that `--only` selects";
    }
    clauses
}
