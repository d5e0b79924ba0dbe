//! Adds remarks about the LLVM version that an instruction's intrinsic needs.
//!
//! The column `min LLVM` of an answer assumes that the instruction is written as inline PTX, which
//! any LLVM with the arch passes through. Calling the instruction's intrinsic may need a newer
//! LLVM.

use itertools::Itertools;

use super::{Form, Kind, Remark, Report, Request};
use crate::measure::{InLlvm, Intrinsic};
use crate::runtime::{Arch, ReasonKind, Table, Target, Tool, Why};
use crate::support::diagnostic::list;

pub fn add_remarks(report: &mut Report, table: &Table, request: &Request) {
    let forms = request.forms.iter().filter(|form| form.instruction.llvm.is_some());
    let forms = forms.unique_by(|form| form.instruction).collect_vec();
    let built = report.targets.iter().filter(|target| target.is_ok() && target.llvm_ptx.is_some());
    let built = built.copied().collect_vec();
    let Some(llvm) = request.llvm else {
        let sentences = forms.iter().flat_map(|form| first_llvms(form, &built, table)).join("\n");
        if !sentences.is_empty() {
            let message = format!("min LLVM is for inline PTX.\n{sentences}");
            report.notes.push(Remark::new(Kind::InlinePtx, message));
        }
        return;
    };
    let is_known = |form: &&Form| {
        let in_llvm = form.intrinsic.as_ref().map(|intrinsic| intrinsic.in_llvm(llvm));
        matches!(in_llvm, Some(InLlvm::Measured(_) | InLlvm::Absent))
    };
    if llvm < table.measured.llvm && forms.iter().all(is_known) {
        report.warnings.retain(|warning| {
            !matches!(warning.why.as_deref(), Some(Why::IntrinsicsNotMeasured { .. }))
        });
        report.add_warnings(forms.iter().filter_map(|form| lacking(form, &built, llvm, table)));
    }
}

/// The major versions of the pinned LLVM releases that build `intrinsic` for the arch and PTX
/// version of `target`.
fn llvms_for(intrinsic: &Intrinsic, target: &Target, table: &Table) -> Vec<u16> {
    let ptx = table.ptx_for(Tool::Llc, target);
    intrinsic.llvms_where(|measured| ptx.is_some_and(|ptx| measured.works(target.arch, ptx)))
}

/// Returns sentences that say which LLVM the intrinsic of `form` needs, for those `targets` where
/// that is newer than the `min LLVM` shown for inline PTX.
fn first_llvms(form: &Form, targets: &[Target], table: &Table) -> Vec<String> {
    let instruction = form.instruction;
    let Some(intrinsic) = &form.intrinsic else {
        let newest = table.measured.llvm;
        let is_older = |target: &Target| target.min_llvm.is_some_and(|llvm| llvm < newest);
        let sentence =
            format!("The intrinsic of {instruction} was measured only with LLVM {newest}.");
        return Vec::from_iter(targets.iter().any(is_older).then_some(sentence));
    };
    let later = targets.iter().filter_map(|target| {
        // Find the oldest LLVM that compiles the intrinsic for this arch. If none was measured to,
        // name the LLVM with which the instruction's sample code is known to compile.
        let first = llvms_for(intrinsic, target, table).first().copied();
        let first = first.unwrap_or(table.measured.llvm);
        if first > target.min_llvm? { Some((first, target.arch)) } else { None }
    });
    let by_llvm = later.into_group_map().into_iter().sorted();
    let name = &intrinsic.name;
    let sentence = |(first, archs): (u16, Vec<Arch>)| {
        format!("The intrinsic of {instruction}, {name}, needs LLVM {first} on {}.", list(archs))
    };
    by_llvm.map(sentence).collect()
}

/// Returns a warning if the LLVM with the major version `llvm` cannot build the intrinsic of `form`
/// for some of `targets`, so that the code must use inline PTX there.
fn lacking(form: &Form, targets: &[Target], llvm: u16, table: &Table) -> Option<Remark> {
    let intrinsic = form.intrinsic.as_ref()?;
    let lacks = |target: &&Target| !llvms_for(intrinsic, target, table).contains(&llvm);
    let failing = targets.iter().filter(lacks).collect_vec();
    let others = llvms_for(intrinsic, failing.first()?, table);
    let first = others.into_iter().find(|major| *major > llvm).unwrap_or(table.measured.llvm);
    let message = format!(
        "with LLVM {llvm}, {} takes inline PTX on {}: its intrinsic, {}, needs LLVM {first}",
        form.instruction,
        list(failing.iter().map(|target| target.arch)),
        intrinsic.name,
    );
    Some(Remark::new(ReasonKind::LlvmLacks, message))
}
