//! Words the advice of `inspect` for a package that does not load. One list is for the person who
//! installed the package, and one is for the person who builds it.

use itertools::Itertools;

use super::{on_gpus, wrapped};
use crate::advice::answer::{Addition, GpuRow, Package};
use crate::advice::print::answer::capability;
use crate::support::terminal::{Tone, our_command, paint};

pub fn text(package: &Package<'_>) -> String {
    section("If you installed it:", package, for_installer)
        + &section("If you build it:", package, for_builder)
}

/// Lists under `heading` the steps that `steps_for` gives for each GPU of `package`. Returns an empty
/// string if there are none.
fn section(heading: &str, package: &Package<'_>, steps_for: fn(&GpuRow) -> Vec<String>) -> String {
    let mut lines = String::new();
    for row in &package.rows {
        for step in steps_for(row) {
            lines += &wrapped(4, &format!("{}, {step}", on_gpus(&[&row.name])));
        }
    }
    if lines.is_empty() {
        return lines;
    }
    format!("  {}\n{lines}", paint(Tone::Good, heading))
}

fn for_installer(row: &GpuRow) -> Vec<String> {
    let fixes = &row.fixes;
    let mut steps = Vec::new();
    if fixes.needs_other_host {
        steps.push("you need a build for the host's CPU".to_owned());
    }
    if fixes.lacks_code || fixes.is_too_new_for_board {
        steps.push(match fixes.toolkits {
            Some(toolkits) => format!("you need another build: one for this GPU, from {toolkits}"),
            None => "you need a build with PTX, because no known CUDA has this GPU".to_owned(),
        });
    }
    if let Some(driver) = fixes.newer_driver {
        steps.push(format!("update the driver to {driver} or newer"));
    }
    steps
}

fn for_builder(row: &GpuRow) -> Vec<String> {
    let fixes = &row.fixes;
    let mut steps: Vec<String> = fixes.additions.iter().map(addition).collect();
    if fixes.needs_other_host {
        steps.push("build it for the host's CPU".to_owned());
    }
    if fixes.is_too_new_for_board
        && let Some(toolkits) = fixes.toolkits
    {
        steps.push(format!("build it with {toolkits}"));
    }
    if let Some((gpu, driver)) = fixes.older_build_for {
        let command =
            our_command(format_args!("query --gpu {} --driver {driver}", capability(gpu)));
        steps.push(format!("see what this driver loads: `{command}`"));
    }
    steps
}

fn addition(addition: &Addition) -> String {
    let code = addition.code;
    let mut step = format!("add the {} (`{}`)", code.in_words(), code.for_cmake());
    if let Some(toolkits) = addition.needs {
        step += &format!(" with {toolkits}");
    }
    if !addition.unable.is_empty() {
        step += &format!(
            ", in place of the CUDA {} that built this",
            addition.unable.iter().join(" and ")
        );
    }
    step
}
