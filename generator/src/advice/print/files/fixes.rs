//! Words the advice of `inspect` for a package that does not load. One list is for the person who
//! installed the package, and one is for the person who builds it.

use itertools::Itertools;

use super::{file_name, grouped, on_gpus, wrapped};
use crate::advice::answer::{Addition, GpuRow, Package};
use crate::advice::print::answer::capability;
use crate::runtime::Arch;
use crate::support::diagnostic::{first_few, list};
use crate::support::terminal::{Tone, our_command, paint};

/// The maximum number of files that one step names. The others are counted.
const MOST_NAMED: usize = 3;

/// The advice for `package`, which is called `name` in the answer.
pub fn text(name: &str, package: &Package<'_>) -> String {
    let mut to_build = for_each_gpu(package, |row| for_builder(name, package, row));
    to_build.extend(files_for_other_gpus(name, package));
    section("If you installed it:", &for_each_gpu(package, for_installer))
        + &section("If you build it:", &to_build)
}

/// The steps that `steps_for` gives for each GPU of `package`, each after the name of its GPU.
fn for_each_gpu(package: &Package<'_>, steps_for: impl Fn(&GpuRow) -> Vec<String>) -> Vec<String> {
    let mut steps = Vec::new();
    for row in &package.rows {
        for step in steps_for(row) {
            steps.push(format!("{}, {step}", on_gpus(&[&row.name])));
        }
    }
    steps
}

/// Lists `steps` under `heading`. Returns an empty string if there are none.
fn section(heading: &str, steps: &[String]) -> String {
    if steps.is_empty() {
        return String::new();
    }
    let lines: String = steps.iter().map(|step| wrapped(4, step)).collect();
    format!("  {}\n{lines}", paint(Tone::Good, heading))
}

fn for_installer(row: &GpuRow) -> Vec<String> {
    let fixes = &row.fixes;
    let mut steps = Vec::new();
    if fixes.needs_other_host {
        steps.push("you need a build for the host's CPU".to_owned());
    }
    if fixes.is_rest_covered && !fixes.is_too_new_for_board {
        let step = "you need another build only if the package uses its files for other GPUs there";
        steps.push(step.to_owned());
    } else if fixes.lacks_code || fixes.is_too_new_for_board {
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

fn for_builder(name: &str, package: &Package<'_>, row: &GpuRow) -> Vec<String> {
    let fixes = &row.fixes;
    let mut steps = fixes.additions.iter().map(|it| addition(name, package, it)).collect_vec();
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

fn addition(name: &str, package: &Package<'_>, addition: &Addition) -> String {
    let code = addition.code;
    let mut step = format!("add the {} (`{}`)", code.in_words(), code.for_cmake());
    if addition.files.len() < package.files.len() {
        step += &format!(" to {}", file_names(name, package, &addition.files));
    }
    if let Some(toolkits) = addition.needs {
        step += &format!(" with {toolkits}");
    }
    if !addition.unable.is_empty() {
        step += &format!(
            ", in place of the CUDA {} that built this",
            addition.unable.iter().join(" and ")
        );
    }
    if addition.needs_porting {
        step += "; the code has only `a` or `f` archs, so it is written for other GPUs and \
                 probably must be ported first";
    }
    step
}

/// Says which files of `package` are written for other GPUs than some that the user named. Files
/// with the same archs share a sentence.
fn files_for_other_gpus(name: &str, package: &Package<'_>) -> Vec<String> {
    let mut unused: Vec<(&str, usize, &[Arch])> = Vec::new();
    for row in &package.rows {
        for (file, archs) in &row.fixes.for_other_gpus {
            unused.push((&row.name, *file, archs));
        }
    }
    let mut sentences = Vec::new();
    for alike in grouped(unused, |(_, _, archs)| archs) {
        let gpus = alike.iter().map(|(gpu, ..)| *gpu).unique().collect_vec();
        let files = alike.iter().map(|(_, file, _)| *file).unique().collect_vec();
        let (_, _, archs) = alike[0];
        let verb = if files.len() == 1 { "is" } else { "are" };
        let them = if files.len() == 1 { "it" } else { "them" };
        sentences.push(format!(
            "{} {verb} written for {}, so the package probably picks {them} only there; {}, \
             `--only` can leave {them} out of this check",
            file_names(name, package, &files),
            list(archs),
            on_gpus(&gpus),
        ));
    }
    sentences
}

/// Names the first few of `files`, which are indices into `package.files`, and counts the others.
fn file_names(name: &str, package: &Package<'_>, files: &[usize]) -> String {
    first_few(files.iter().map(|index| file_name(name, package, *index)), MOST_NAMED)
}
