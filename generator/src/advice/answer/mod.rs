//! Answers the questions of `query` and `inspect`. [`ask`] takes a `Request` and the table
//! of facts, and returns a `Report`. The code in `cli` only turns flags into the request, and
//! `advice::print` only formats the report.

mod archs;
mod binary;
mod devices;
pub mod diagnosis;
#[cfg(feature = "inspect")]
mod files;
mod flags;
mod forms;
mod image;
mod inline_ptx;
mod intrinsics;
mod kind;
mod lists;
mod old_driver;
mod report;
mod request;
mod search;
mod shipping;
mod summary;

#[cfg(feature = "inspect")]
pub use self::files::*;
pub use self::flags::note_features_missing_in_rustc;
pub use self::forms::{Form, form_of, forms_of, measured_forms, not_measured};
use self::intrinsics::Calls;
pub use self::intrinsics::describe_gap;
pub use self::kind::Kind;
pub use self::old_driver::CUDA_COMPAT;
pub use self::report::*;
pub use self::request::*;
use crate::runtime::Table;

/// Answers `request` from the facts in `table`. A "no" is a report that has problems.
pub fn ask(table: &Table, request: &Request) -> Report {
    if !request.unmeasured.is_empty() {
        return Report { problems: request.unmeasured.clone(), ..Report::default() };
    }
    let calls = match Calls::of(table, request) {
        Ok(calls) => calls,
        Err(problems) => return Report { problems, ..Report::default() },
    };
    let limited = calls.as_ref().map(|calls| calls.limited_request());
    let limited = limited.as_ref().unwrap_or(request);
    let mut report = decide(table, limited, calls.as_ref());
    inline_ptx::add_remarks(&mut report, table, limited);
    forms::add_remarks(&mut report, &request.forms);
    if let Some(calls) = &calls {
        calls.add_remarks(&mut report);
    }
    if report.is_ok() {
        report.summary = Some(summary::of(&report, table, request));
    }
    report.drop_repeats();
    old_driver::add_other_cures(&mut report, table, limited);
    report
}

/// Finds the targets and flags for `request`, without the extra notes and advice that `ask` adds.
/// `calls` holds the request's intrinsics, if it has any.
fn decide(table: &Table, request: &Request, calls: Option<&Calls<'_>>) -> Report {
    let mut report = match &request.question {
        Question::Binary(holds) => {
            let mut report = binary::check(table, holds, request);
            devices::check(&mut report, table, request);
            return report;
        }
        Question::Search => search::run(table, request),
        Question::Each(list) => archs::check_each(table, list, request),
        Question::Mix(archs) => archs::check_mix(table, archs, request),
    };
    if let Some(calls) = calls {
        for target in &mut report.targets {
            target.min_llvm = calls.min_llvm(target);
        }
    }
    archs::add_remarks(&mut report, table, request);
    devices::check(&mut report, table, request);
    devices::raise_minimums(&mut report, table, request);
    if report.is_ok() {
        flags::add(&mut report, table, request);
    }
    // This problem is added after the flags, because it is about nvcc's output. The flags for rustc
    // and llc do not depend on that toolkit, so they are still shown.
    if matches!(request.question, Question::Search) {
        report.add_problems(search::nothing_loads(table, &request.limits()));
    }
    report
}
