//! Checks a file of PTX as the user saved it: its own `.target` and `.version` directives, and
//! whatever else the survey leaves out when it replaces those, such as a byte order mark.

use super::Survey;
use crate::advice::answer::{Kind, Remark, Report};
use crate::measure::Outcome;
use crate::measure::ptx_text::{PtxText, with_directives};
use crate::runtime::PtxVersion;
use crate::support::diagnostic::Result;

impl Survey<'_> {
    /// Adds a warning to `report` if the directives of `file` are not among those that work. Adds a
    /// problem if ptxas would refuse the `saved` bytes of the file even with working directives.
    pub fn check_as_saved(&self, file: &PtxText, saved: &[u8], report: &mut Report) -> Result<()> {
        let Some(floor) = self.working().next() else { return Ok(()) };
        let advice = self.why_directives_fail(file);
        report.add_warnings(advice.map(|why| Remark::new(Kind::OwnDirectives, why)));

        let edited =
            with_directives(&String::from_utf8_lossy(saved), floor.trial.arch, floor.oldest);
        let errors = self.bench.ptxas.errors(edited.as_bytes(), floor.trial)?;
        if !errors.is_empty() {
            let errors = self.bench.quote(&errors);
            let message = format!("ptxas refuses the file as it is saved:{errors}");
            report.problems.push(Remark::new(Kind::AsSaved, message));
        }
        Ok(())
    }

    /// If the `.target` and `.version` that `file` declares do not work, returns a sentence that
    /// says why.
    fn why_directives_fail(&self, file: &PtxText) -> Option<String> {
        let Some((target, version)) = file.target.as_ref().zip(file.version.as_ref()) else {
            return Some("The file lacks its `.target` or its `.version` line.".to_owned());
        };
        let declared = self.results().find(|(trial, _)| trial.arch.to_string() == *target);
        let Some((trial, outcome)) = declared else {
            return Some(format!("The file says `.target {target}`, which was not tried."));
        };
        let (oldest, newest) = match outcome {
            Outcome::Works { oldest, newest } => (*oldest, *newest),
            Outcome::Fails(errors) => {
                let errors = self.bench.quote(errors);
                return Some(format!("The file says `.target {target}`, which fails:{errors}"));
            }
        };
        let was_tried = |version: &PtxVersion| trial.versions.contains(version);
        match version.parse().ok().filter(was_tried) {
            Some(version) if (oldest..=newest).contains(&version) => None,
            Some(_) => {
                Some(format!("The file says `.version {version}`, which fails on its {target}."))
            }
            None => Some(format!(
                "The file says `.version {version}`, which was not tried on its {target}."
            )),
        }
    }
}
