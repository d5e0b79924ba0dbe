//! Asks an llc whether it accepts calls of intrinsics, thousands at a time.
//!
//! No code is generated, so the llc does not need the back end that an intrinsic belongs to. It is
//! run on two kinds of module:
//!
//! 1. A module of declarations, which llc prints back without verifying it. This shows which
//!    declarations LLVM upgrades as it reads them, and which names it does not know.
//! 2. A module of calls, which ends in a function that is invalid on purpose. LLVM's verifier then
//!    reports each call with wrong types, and llc stops before it generates code.

use std::collections::HashMap;

use itertools::Itertools;

use crate::llvm::signatures::{Scalar, Signature};
use crate::support::diagnostic::{Result, list};
use crate::support::program::Program;

/// The last declaration in a module of the first kind. LLVM puts the declarations that it creates
/// in an upgrade after it.
const LAST_DECLARATION: &str = "declare void @end()";
/// The last instruction in a module of the second kind. It is invalid because it uses its own
/// result. The verifier quotes it, which shows that the whole module was verified.
const LAST_INSTRUCTION: &str = "%end = add i32 %end, 0";

/// The flags that make llc print its module back as IR, before it has generated any code.
pub const PRINT_MODULE: [&str; 3] = ["-stop-after=pre-isel-intrinsic-lowering", "-o", "-"];

/// What an llc does with a call of an intrinsic.
#[derive(Clone, PartialEq)]
pub enum Reply {
    Accepts,
    /// LLVM replaces the call as it reads it, because the name or the types are outdated.
    Upgrades,
    /// LLVM does not know the name, and would compile the call as one of an undefined function.
    Lacks,
    /// LLVM refuses the call with this message.
    Refuses(String),
}

/// The name of an intrinsic, with the types to call it with.
#[derive(Clone, Copy)]
pub struct Call<'c> {
    pub name: &'c str,
    pub signature: &'c Signature,
}

/// What llc made of one declaration when it printed the module back.
#[derive(Clone, Copy, PartialEq)]
enum Printed {
    /// LLVM added attributes such as `nounwind`, which it does for each intrinsic that it knows.
    WithAttributes,
    /// The name is unknown, or the types are wrong.
    Bare,
    Replaced,
}

/// An answer for each of several calls, or llc's message if it failed on them as a whole.
type Together<T> = std::result::Result<Vec<T>, String>;

/// An llc that is known to read and verify modules.
pub struct Verifier<'p> {
    program: &'p Program,
    /// The `-march` flag, which an llc needs if it was built without its default target.
    march: Option<String>,
}

impl<'p> Verifier<'p> {
    /// `marches` are the values of `-march` to try if the llc does not work without that flag.
    pub fn new(program: &'p Program, marches: &[&str]) -> Result<Verifier<'p>> {
        let flags = marches.iter().map(|march| Some(format!("-march={march}")));
        let mut complaint = String::new();
        for march in itertools::chain([None], flags) {
            let verifier = Verifier { program, march };
            match verifier.print(&[])?.and(verifier.verify(&[])?) {
                Ok(_) => return Ok(verifier),
                Err(message) => complaint = message,
            }
        }
        Err(program.error(format_args!("cannot check stdarch's intrinsics: {complaint}")))
    }

    /// Returns llc's reply to each of `calls`, which must have different names.
    pub fn ask(&self, calls: &[Call<'_>]) -> Result<Vec<Reply>> {
        let printed = isolating_failures(calls, &|calls| self.print(calls))?;
        let having = |is_wanted: fn(Printed) -> bool| {
            let pairs = calls.iter().zip(&printed);
            let wanted = pairs.filter(|(_, printed)| printed.as_ref().is_ok_and(|p| is_wanted(*p)));
            wanted.map(|(call, _)| *call).collect_vec()
        };
        let kept = having(|printed| printed != Printed::Replaced);
        let replaced = having(|printed| printed == Printed::Replaced);
        let mut of_kept = isolating_failures(&kept, &|calls| self.type_errors(calls))?.into_iter();
        let mut of_replaced =
            isolating_failures(&replaced, &|calls| self.upgrade_errors(calls))?.into_iter();

        let reply = |printed| {
            let (verified, if_valid) = match printed {
                Ok(Printed::WithAttributes) => (of_kept.next(), Reply::Accepts),
                Ok(Printed::Bare) => (of_kept.next(), Reply::Lacks),
                Ok(Printed::Replaced) => (of_replaced.next(), Reply::Upgrades),
                Err(message) => return Reply::Refuses(message),
            };
            match verified.expect("each call was verified") {
                Ok(None) => if_valid,
                Ok(Some(message)) | Err(message) => Reply::Refuses(message),
            }
        };
        Ok(printed.into_iter().map(reply).collect())
    }

    fn print(&self, calls: &[Call<'_>]) -> Result<Together<Printed>> {
        let module = calls.iter().map(Call::declaration).join("") + LAST_DECLARATION;
        let mut arguments = vec!["-disable-verify"];
        arguments.extend(PRINT_MODULE.into_iter().chain(self.march.as_deref()));
        let answer = self.program.run(&arguments, &module)?;
        let Some((kept, _)) = answer.text.split_once(LAST_DECLARATION).filter(|_| answer.success)
        else {
            return Ok(Err(answer.complaint().to_owned()));
        };
        let lines: HashMap<&str, &str> =
            kept.lines().filter_map(|line| Some((function_named(line.trim())?, line))).collect();
        let printed = |call: &Call<'_>| match lines.get(call.name) {
            Some(line) if line.contains(" #") => Printed::WithAttributes,
            Some(_) => Printed::Bare,
            None => Printed::Replaced,
        };
        Ok(Ok(calls.iter().map(printed).collect()))
    }

    /// Returns the verifier's message about the types of each of `calls`, if it has one. An error
    /// about a call instruction is ignored, because it concerns the made-up arguments.
    fn type_errors(&self, calls: &[Call<'_>]) -> Result<Together<Option<String>>> {
        Ok(self.verify(calls)?.map(|errors| {
            let by_name: HashMap<&str, &String> = errors
                .iter()
                .filter_map(|error| Some((function_named(&error.subject)?, &error.message)))
                .collect();
            calls.iter().map(|call| by_name.get(call.name).map(ToString::to_string)).collect()
        }))
    }

    /// Checks that LLVM upgrades `calls` to valid IR. An error does not name the call that it comes
    /// from, since that call has been replaced, so any error fails the whole group.
    fn upgrade_errors(&self, calls: &[Call<'_>]) -> Result<Together<Option<String>>> {
        Ok(self.verify(calls)?.and_then(|errors| {
            // The constant arguments are made up, so it is no fault if one is out of range.
            match errors.into_iter().find(|error| !error.message.contains("out of range")) {
                Some(error) => Err(error.message),
                None => Ok(vec![None; calls.len()]),
            }
        }))
    }

    fn verify(&self, calls: &[Call<'_>]) -> Result<Together<VerifierError>> {
        let mut module: String = calls.iter().map(Call::declaration).collect();
        module.extend(calls.iter().enumerate().map(|(index, call)| call.caller(index)));
        module += &format!("define void @end() {{\n  {LAST_INSTRUCTION}\n  ret void\n}}\n");
        let mut arguments = vec!["-filetype=null"];
        arguments.extend(self.march.as_deref());
        let answer = self.program.run(&arguments, &module)?;
        let Some((report, _)) = answer.text.split_once(LAST_INSTRUCTION) else {
            return Ok(Err(answer.complaint().to_owned()));
        };
        let is_subject = |line: &str| line.starts_with("  ") || function_named(line).is_some();
        let pairs = report.trim_end().lines().tuple_windows();
        let errors = pairs.filter(|(message, subject)| !is_subject(message) && is_subject(subject));
        let error = |(message, subject): (&str, &str)| VerifierError {
            message: message.to_owned(),
            subject: subject.to_owned(),
        };
        Ok(Ok(errors.map(error).collect()))
    }
}

/// One error of LLVM's verifier, which prints a message and then the IR that it is about.
struct VerifierError {
    message: String,
    subject: String,
}

/// Returns the function that `line` of llc's output stands for, if it is a declaration or has the
/// form `ptr @name`.
fn function_named(line: &str) -> Option<&str> {
    if !line.starts_with("declare ") && !line.starts_with("ptr ") {
        return None;
    }
    line.split_once('@')?.1.split('(').next()
}

/// Runs `attempt` on all of `calls`. If llc fails on them as a whole, for example by crashing, the
/// calls are split in halves until each failure belongs to one call.
fn isolating_failures<T>(
    calls: &[Call<'_>],
    attempt: &dyn Fn(&[Call<'_>]) -> Result<Together<T>>,
) -> Result<Vec<std::result::Result<T, String>>> {
    if calls.is_empty() {
        return Ok(Vec::new());
    }
    match attempt(calls)? {
        Ok(answers) => Ok(answers.into_iter().map(Ok).collect()),
        Err(message) if calls.len() == 1 => Ok(vec![Err(message)]),
        Err(_) => {
            let (first, second) = calls.split_at(calls.len() / 2);
            let mut answers = isolating_failures(first, attempt)?;
            answers.extend(isolating_failures(second, attempt)?);
            Ok(answers)
        }
    }
}

impl Call<'_> {
    fn declaration(&self) -> String {
        let parameters = list(&self.signature.parameters);
        format!("declare {} @{}({parameters})\n", self.signature.return_type(), self.name)
    }

    /// Defines a function that makes this call. `index` makes the function's name unique.
    fn caller(&self, index: usize) -> String {
        let mut body = String::new();
        let mut arguments = Vec::new();
        for (number, ty) in self.signature.parameters.iter().enumerate() {
            if ty.lanes.is_some() {
                // An upgrade would fold a constant vector, and so hide an invalid conversion.
                body += &format!("  %a{number} = freeze {ty} poison\n");
                arguments.push(format!("{ty} %a{number}"));
            } else if let Scalar::Int(_) = ty.element {
                // Many intrinsics require a constant here.
                arguments.push(format!("{ty} 0"));
            } else {
                arguments.push(format!("{ty} poison"));
            }
        }
        let result = self.signature.return_type();
        body += &format!("  call {result} @{}({})\n", self.name, list(arguments));
        format!("define void @f{index}() {{\n{body}  ret void\n}}\n")
    }
}
