//! The `query`, `needs` and `inspect` command lines that an explanation points to.

use itertools::Itertools;

use crate::advice::answer::{Machine, Question, Request};
use crate::runtime::{Arch, ListSpelling, Spelling};
use crate::support::terminal::shell_word;

/// The `nvptx-featgen query` command line that asks `request`.
pub fn query(request: &Request) -> String {
    let mut words = vec!["nvptx-featgen query".to_owned()];
    match &request.question {
        Question::Each(list) => {
            words.push(flag("arch", list.codes.iter().map(|code| code.arch).join(",")))
        }
        Question::Binary(list) => words.push(flag("code", list.spelled(ListSpelling::Cmake))),
        Question::Search | Question::Mix(_) => {}
    }
    words.extend(request.needs.iter().map(|instruction| flag("needs", instruction)));
    words.extend(request.intrinsics.iter().map(|intrinsic| flag("needs", &intrinsic.name)));
    words.extend(request.ptx.map(|ptx| flag("ptx", ptx)));
    words.extend(request.llvm.map(|llvm| flag("llvm", llvm)));
    words.extend(request.machine.cuda.map(|cuda| flag("cuda", cuda)));
    words.extend(device_flags(&request.machine));
    words.join(" ")
}

/// The `nvptx-featgen inspect` command line that checks a file against `machine`. It adds
/// `--native` if the GPU or the driver is unknown.
pub fn inspect(machine: &Machine) -> String {
    let mut words = device_flags(machine);
    if machine.gpus.is_empty() || machine.driver.is_none() {
        words.push("--native".to_owned());
    }
    format!("nvptx-featgen inspect PATH {}", words.join(" "))
}

/// The `nvptx-featgen needs` command line that compiles a file of IR for the GPUs of `machine`, with
/// the LLVM of the major version `llvm` if that is known.
pub fn needs(machine: &Machine, llvm: Option<u16>) -> String {
    let mut words = vec!["nvptx-featgen needs FILE.ll".to_owned()];
    words.extend(llvm.map(|llvm| flag("llvm", llvm)));
    words.extend(device_flags(&Machine { driver: None, ..machine.clone() }));
    words.join(" ")
}

fn device_flags(machine: &Machine) -> Vec<String> {
    let gpu = |gpu: &Arch| flag("gpu", gpu.spelled(Spelling::Capability));
    machine
        .gpus
        .iter()
        .map(gpu)
        .chain(machine.driver.map(|driver| flag("driver", driver)))
        .collect()
}

fn flag(name: &str, value: impl ToString) -> String {
    format!("--{name} {}", shell_word(&value.to_string()))
}
