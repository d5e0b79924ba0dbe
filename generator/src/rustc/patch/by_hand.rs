//! What a change of the table leaves for a person to do in rustc.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::path::Path;

use itertools::Itertools;
use syn::visit::{self, Visit};
use syn::{FieldValue, Member};

use crate::model::Model;
use crate::runtime::{ArchInfo, Feature};
use crate::rustc::llvm_features::spelt;
use crate::rustc::rows::{supported_cpus, unsupported_cpus};
use crate::rustc::snippets::{cpu_table, min_ptx_arm};
use crate::rustc::source::RustSource;
use crate::rustc::table::{Role, Table};
use crate::rustc::update::Changes;

const MIN_PTX_FILE: &str = "compiler/rustc_codegen_ssa/src/target_features.rs";
const PLATFORM_PAGE: &str = "src/doc/rustc/src/platform-support/nvptx64-nvidia-cuda.md";
const CHECK_CFG_TEST: &str = "tests/ui/check-cfg/target_feature.stderr";
const IMPLIED_TEST: &str = "tests/ui/target-feature/implied-features-nvptx.rs";

pub struct Task {
    /// A file, or a line of one.
    place: String,
    what: String,
    snippet: String,
}

impl Task {
    pub fn new(place: impl Display, what: impl Into<String>) -> Task {
        Task { place: place.to_string(), what: what.into(), snippet: String::new() }
    }

    pub fn with_snippet(self, snippet: impl Into<String>) -> Task {
        Task { snippet: snippet.into(), ..self }
    }
}

impl Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}\n  {}", self.place, self.what)?;
        for line in self.snippet.lines() {
            writeln!(f, "    {line}")?;
        }
        Ok(())
    }
}

/// Checks the fields `cpu` and `unsupported_cpus` of the target against the table.
pub fn spec(source: &RustSource, table: &Table, model: &Model) -> Vec<Task> {
    default_cpu(source, table).into_iter().chain(refused_cpus(source, model)).collect()
}

fn default_cpu(source: &RustSource, table: &Table) -> Option<Task> {
    let ordinary = || table.rows().filter(|row| row.role == Role::Ordinary);
    let oldest = ordinary().filter_map(|row| row.feature()?.arch()).min()?;
    let task = match field(source, "cpu") {
        None => {
            Task::new(&source.text.name, "we found no default CPU; see that it is in the table")
        }
        Some(cpu) => match &strings(cpu)[..] {
            [name] if ordinary().any(|row| row.name == *name) => return None,
            [name] => Task::new(
                source.place(cpu),
                format!("the table does not support the default CPU, {name}"),
            ),
            _ => Task::new(
                source.place(cpu),
                "we cannot read the default CPU; see that it is in the table",
            ),
        },
    };
    Some(task.with_snippet(format!("cpu: \"{oldest}\".into(),")))
}

fn refused_cpus(source: &RustSource, model: &Model) -> Option<Task> {
    let needed: Vec<String> = unsupported_cpus(model).iter().map(ToString::to_string).collect();
    let field = field(source, "unsupported_cpus");
    let listed: BTreeSet<String> = field.into_iter().flat_map(strings).collect();
    let lacks_some = needed.iter().any(|cpu| !listed.contains(cpu));
    let refuses_too_many = supported_cpus(model).any(|cpu| listed.contains(&cpu.arch.to_string()));
    if !lacks_some && !refuses_too_many {
        return None;
    }
    let task = match field {
        Some(field) => Task::new(source.place(field), "these are not the CPUs below the baseline"),
        None => Task::new(
            &source.text.name,
            "if `TargetOptions` has this field, refuse the CPUs below the baseline",
        ),
    };
    let names = needed.iter().map(|cpu| format!("{cpu:?}")).join(", ");
    Some(task.with_snippet(format!("unsupported_cpus: cvs![{names}],")))
}

/// The first field of that name in any struct expression.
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
    fields.0.into_iter().find(|field| matches!(&field.member, Member::Named(own) if own == name))
}

/// The string literals in its value, be that a macro call or not.
fn strings(field: &FieldValue) -> Vec<String> {
    spelt(&field.expr).split('"').skip(1).step_by(2).map(String::from).collect()
}

/// The places that follow the table and that we do not edit.
pub fn after(changes: &Changes, root: &Path, model: &Model) -> Vec<Task> {
    let task = |file: &str, what: &str| {
        let path = root.join(file);
        let remark = if path.exists() { "" } else { " (not in this checkout)" };
        Task::new(format_args!("{}{remark}", path.display()), what)
    };
    let is_new = |cpu: &&ArchInfo| changes.added.contains(&Feature::Arch(cpu.arch));
    let new_cpus: Vec<&ArchInfo> = supported_cpus(model).filter(is_new).collect();

    let mut tasks: Vec<Task> = Vec::new();
    if !new_cpus.is_empty() {
        let arms = new_cpus.iter().map(|cpu| min_ptx_arm(model, cpu)).join("\n");
        let what = "if it maps CPUs to their minimum PTX, add the new ones";
        tasks.push(task(MIN_PTX_FILE, what).with_snippet(arms));
        let rows = cpu_table(model, new_cpus);
        tasks
            .push(task(PLATFORM_PAGE, "if it lists the CPUs, add the new ones").with_snippet(rows));
    }
    if !changes.added.is_empty() || !changes.removed.is_empty() || !changes.restabilised.is_empty()
    {
        let bless = "./x test tests/ui/check-cfg --bless";
        tasks.push(task(CHECK_CFG_TEST, "bless the list of features").with_snippet(bless));
    }
    let run = format!("./x test {IMPLIED_TEST} --bless");
    tasks.push(task(IMPLIED_TEST, "see that it still holds").with_snippet(run));
    tasks
}
