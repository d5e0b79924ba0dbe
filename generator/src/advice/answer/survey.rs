//! Builds the report of `needs FILE.ptx` from the results of running ptxas on the file for each
//! arch.

use itertools::Itertools;

use super::{Kind, Remark, Report};
use crate::measure::ptx_text::PtxText;
use crate::measure::{Complaint, Outcome};
use crate::runtime::{Arch, CudaVersion, PtxVersion, Query, Table, Target};
use crate::support::diagnostic::list;

/// The maximum number of ptxas errors that one message quotes.
const MOST_ERRORS: usize = 10;

/// The results of assembling one PTX file with ptxas, for each arch in turn.
pub struct Survey<'s> {
    pub file_name: &'s str,
    pub file: &'s PtxText,
    /// The version of the CUDA toolkit that the ptxas belongs to.
    pub cuda: CudaVersion,
    /// The archs that the ptxas takes as `--gpu-name`, sorted.
    pub gpus: Vec<Arch>,
    /// Each arch that was tried, oldest first, with the PTX versions that assembled or with the
    /// errors.
    pub outcomes: Vec<(Arch, Outcome)>,
    /// The errors that ptxas gives for the unmodified file. There can be some even if the trials
    /// pass, because a trial removes a byte order mark and replaces the `.target` and `.version`
    /// lines.
    pub errors_as_saved: Vec<Complaint>,
}

impl Survey<'_> {
    pub fn report(&self, table: &Table) -> Report {
        let mut report = Report::default();
        for (arch, outcome) in &self.outcomes {
            let Outcome::Works { oldest, newest } = *outcome else { continue };
            let target = table.resolve(*arch, &Query::default().ptx(oldest));
            report.targets.push(Target { min_ptx: Some(oldest), max_ptx: Some(newest), ..target });
        }
        report.add_warnings(self.not_tried(table));
        report.add_warnings(
            self.declared_directives().map(|why| Remark::new(Kind::OwnDirectives, why)),
        );
        if report.targets.is_empty() {
            report.problems.push(self.no_arch());
        } else if !self.errors_as_saved.is_empty() {
            let errors = quote(self.file_name, &self.errors_as_saved);
            let message = format!("ptxas refuses the file as it is saved:{errors}");
            report.warnings.push(Remark::new(Kind::AsSaved, message));
        }
        report
    }

    /// The problem to report when the file assembles for no arch. It names the arch with the fewest
    /// errors, and quotes them.
    fn no_arch(&self) -> Remark {
        let mut message = "no one arch and PTX version has all that the file uses".to_owned();
        let refusals = self.outcomes.iter().filter_map(|(arch, outcome)| match outcome {
            Outcome::Fails(errors) => Some((arch, errors)),
            Outcome::Works { .. } => None,
        });
        if let Some((arch, errors)) = refusals.min_by_key(|(_, errors)| errors.len()) {
            let errors = quote(self.file_name, errors);
            message += &format!("; the nearest is {arch}, where ptxas says:{errors}");
        }
        Remark::new(Kind::NoArch, message)
    }

    fn not_tried(&self, table: &Table) -> Option<Remark> {
        let ours = table.archs.iter().map(|info| info.arch);
        let all = ours.merge(self.gpus.iter().copied()).dedup();
        let skipped = list(all.filter(|arch| self.outcomes.iter().all(|(tried, _)| tried != arch)));
        if skipped.is_empty() {
            return None;
        }
        let cuda = self.cuda;
        let message =
            format!("not tried, as the ptxas of CUDA {cuda} or the tables lack them: {skipped}");
        Some(Remark::new(Kind::NotTried, message))
    }

    /// If the `.target` and `.version` that the file itself declares do not work, returns a
    /// sentence that says why.
    fn declared_directives(&self) -> Option<String> {
        let Some((target, version)) = self.file.target.as_ref().zip(self.file.version.as_ref())
        else {
            return Some("the file lacks its `.target` or its `.version` line".to_owned());
        };
        let declared = self.outcomes.iter().find(|(arch, _)| arch.to_string() == *target);
        let has_version = |oldest: PtxVersion, newest: PtxVersion| {
            version.parse().is_ok_and(|version: PtxVersion| (oldest..=newest).contains(&version))
        };
        match declared.map(|(_, outcome)| outcome) {
            Some(&Outcome::Works { oldest, newest }) if has_version(oldest, newest) => None,
            Some(Outcome::Works { oldest, newest }) => Some(format!(
                "the file says `.version {version}`, and on its {target} it works from {oldest} to {newest}"
            )),
            Some(Outcome::Fails(errors)) => Some(format!(
                "the file says `.target {target}`, which no version mends: {}",
                errors.first()?.message
            )),
            None => {
                Some(format!("the file says `.target {target}`, which is none of the archs tried"))
            }
        }
    }
}

/// Formats the errors of ptxas as indented lines of the form `FILE:LINE: MESSAGE`. Each line starts
/// with a line break, so that the result can be appended to a sentence.
pub fn quote(file_name: &str, errors: &[Complaint]) -> String {
    let mut lines = String::new();
    for Complaint { line, message } in errors.iter().take(MOST_ERRORS) {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        lines += &format!("\n  {file_name}{line}: {message}");
    }
    if errors.len() > MOST_ERRORS {
        lines += &format!("\n  and {} more", errors.len() - MOST_ERRORS);
    }
    lines
}
