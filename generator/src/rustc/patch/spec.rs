//! Checks that the fields `cpu` and `unsupported_cpus` in rustc's spec for `nvptx64-nvidia-cuda`
//! agree with the feature table. The spec is never edited: a mismatch becomes a task for a person.

use std::collections::BTreeSet;

use itertools::Itertools;
use syn::visit::{self, Visit};
use syn::{FieldValue, Member};

use super::Task;
use crate::llvm::extract::feature_named;
use crate::model::Model;
use crate::runtime::Arch;
use crate::rustc::roles::Role;
use crate::rustc::rows::{supported_cpus, unsupported_cpus};
use crate::rustc::source::{RustSource, spelt};
use crate::rustc::table::NvptxTable;

/// Returns the CPU that the target spec in `source` uses when `-Ctarget-cpu` is not given.
pub fn default_cpu(source: &RustSource) -> Option<Arch> {
    let [name] = &strings(field(source, "cpu")?)[..] else { return None };
    feature_named(name)?.arch()
}

/// Returns a reminder to change the spec's default CPU, unless `table` supports that CPU.
pub fn check_default_cpu(source: &RustSource, table: &NvptxTable) -> Option<Task> {
    let ordinary = || table.rows().filter(|row| row.role == Role::Ordinary);
    let oldest = ordinary().filter_map(|row| row.feature()?.arch()).min()?;
    let task = match field(source, "cpu") {
        None => Task::reminder(
            &source.text.name,
            "we found no default CPU; see that it is in the table",
        ),
        Some(cpu) => match &strings(cpu)[..] {
            [name] if ordinary().any(|row| row.name == *name) => return None,
            [name] => Task::reminder(
                source.place(cpu),
                format!("the table does not support the default CPU, {name}"),
            ),
            _ => Task::reminder(
                source.place(cpu),
                "we cannot read the default CPU; see that it is in the table",
            ),
        },
    };
    Some(task.with_snippet(format!("cpu: \"{oldest}\".into(),")))
}

/// Returns a reminder to change the spec's `unsupported_cpus`, unless the list has every CPU that
/// is older than rustc supports and no CPU that rustc does support.
pub fn check_unsupported_cpus(source: &RustSource, model: &Model) -> Option<Task> {
    let needed: Vec<String> = unsupported_cpus(model).iter().map(ToString::to_string).collect();
    let field = field(source, "unsupported_cpus");
    let listed: BTreeSet<String> = field.into_iter().flat_map(strings).collect();
    let lacks_some = needed.iter().any(|cpu| !listed.contains(cpu));
    let refuses_too_many = supported_cpus(model).any(|cpu| listed.contains(&cpu.arch.to_string()));
    if !lacks_some && !refuses_too_many {
        return None;
    }
    let task = match field {
        Some(field) => {
            Task::reminder(source.place(field), "these are not the CPUs below the baseline")
        }
        None => Task::reminder(&source.text.name, "refuse the CPUs below the baseline"),
    };
    let names = needed.iter().map(|cpu| format!("{cpu:?}")).join(", ");
    Some(task.with_snippet(format!("unsupported_cpus: cvs![{names}],")))
}

/// Finds the first `name: value` field in any struct literal of the file.
fn field<'s>(source: &'s RustSource, name: &str) -> Option<&'s FieldValue> {
    struct Fields<'s>(Vec<&'s FieldValue>);

    impl<'s> Visit<'s> for Fields<'s> {
        fn visit_field_value(&mut self, field: &'s FieldValue) {
            self.0.push(field);
            visit::visit_field_value(self, field);
        }
    }

    let mut fields = Fields(Vec::new());
    fields.visit_file(&source.syntax);
    fields.0.into_iter().find(|field| matches!(&field.member, Member::Named(key) if key == name))
}

/// Returns the contents of the string literals in the field's value, including those inside a macro
/// call such as `cvs!["sm_20", "sm_21"]`.
fn strings(field: &FieldValue) -> Vec<String> {
    spelt(&field.expr).split('"').skip(1).step_by(2).map(String::from).collect()
}
