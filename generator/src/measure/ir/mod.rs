//! Builds a module of LLVM IR for one arch and PTX version: llc or clang compiles it to PTX, and
//! ptxas assembles that PTX.

mod messages;
mod triple;

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

pub use self::triple::{is_bitcode, is_text_ir};
use crate::llvm::source::{Backend, Job, TRIPLE, Tag};
use crate::measure::ptx_text::PtxText;
use crate::measure::ptxas::{Ptxas, Trial};
use crate::measure::{Complaint, Module};
use crate::runtime::{Feature, PtxVersion};
use crate::support::diagnostic::{Context, Diagnostic, Result};
use crate::support::input::read_limited;
use crate::support::temporary::Folder;

/// A module of LLVM IR, as text or bitcode, together with the llc or clang that compiles it.
pub struct IrModule<'m> {
    /// The name of the file, for error messages.
    name: &'m str,
    bytes: &'m [u8],
    triple: String,
    backend: Backend,
    /// The version of `backend`.
    pub llvm: Tag,
    /// The functions that the module calls but does not define, in any of the builds so far.
    undefined: Mutex<BTreeSet<String>>,
}

/// Returns the triple for which to compile the module `bytes`, which is from the file `name`. It is
/// an error if the module is for another target than NVPTX.
fn nvptx_triple(name: &str, bytes: &[u8]) -> Result<String> {
    let triple = triple::triple(bytes).unwrap_or_else(|| TRIPLE.to_owned());
    if !triple.starts_with("nvptx") {
        return Err(Diagnostic::error(format!("{name} is for {triple:?}, not NVPTX")));
    }
    Ok(triple)
}

impl<'m> IrModule<'m> {
    pub fn new(name: &'m str, bytes: &'m [u8], backend: Backend) -> Result<IrModule<'m>> {
        let triple = nvptx_triple(name, bytes)?;
        let llvm = backend.version()?;
        Ok(IrModule { name, bytes, triple, backend, llvm, undefined: Mutex::default() })
    }

    /// Removes from `trials` the archs and PTX versions that this LLVM does not have.
    pub fn narrow(&self, trials: &mut Vec<Trial>) -> Result<()> {
        let help = self.backend.help()?;
        let features = help.features.iter().filter_map(|row| row.name.parse().ok());
        let features: BTreeSet<Feature> = features.collect();
        for trial in trials.iter_mut() {
            trial.versions.retain(|version| features.contains(&Feature::Ptx(*version)));
        }
        trials.retain(|trial| {
            let is_listed = help.cpus.iter().any(|row| row.name == trial.arch.to_string());
            is_listed && !trial.versions.is_empty()
        });
        Ok(())
    }

    /// Compiles the module to PTX. The inner error is LLVM's reason for refusing the module on this
    /// arch and version. The outer error is one that no other arch or version would mend.
    fn compile(
        &self,
        trial: &Trial,
        version: PtxVersion,
    ) -> Result<std::result::Result<String, Complaint>> {
        let folder = Folder::new()?;
        let output = folder.path().join("k.ptx");
        let job = Job {
            ir: self.bytes,
            triple: &self.triple,
            arch: trial.arch,
            version,
            output: &output,
        };
        let answer = self.backend.compile_to_file(&job)?;
        if answer.success {
            let name = self.backend.program.path.display();
            let ptx = std::fs::File::open(&output).and_then(read_limited);
            let ptx = ptx.context(format_args!("cannot read the PTX that {name} was to write"))?;
            return Ok(Ok(String::from_utf8_lossy(&ptx).into_owned()));
        }
        if let Some(cause) = messages::why_unreadable(&answer.text, self.name) {
            let message = format!("LLVM {} cannot read {}:\n  {cause}", self.llvm.major, self.name);
            return Err(Diagnostic::error(message).help(
                "mend the file; or, if a newer LLVM wrote it, name one with --llc or --clang",
            ));
        }
        if let Some(name) = messages::unknown_intrinsic(&answer.text) {
            return Err(self.unknown_intrinsic(name));
        }
        Ok(Err(messages::of_llvm(&answer)))
    }

    /// The error for a call of `intrinsic`, whose name starts with `llvm.` but is unknown to LLVM.
    fn unknown_intrinsic(&self, intrinsic: &str) -> Diagnostic {
        let IrModule { name, llvm, .. } = self;
        let major = llvm.major;
        Diagnostic::error(format!(
            "{name} calls {intrinsic}, which is no intrinsic of LLVM {major}"
        ))
        .help(
            "if only NVIDIA's libNVVM has it, compile the file with that, and give `needs` the \
                 PTX; if a newer LLVM has it, name one with --llc or --clang",
        )
    }
}

/// Splits the PTX that LLVM `emitted` after the statement that follows its `.target` or its last
/// `.extern`. Only the first part needs editing, and scanning the rest on every run would be slow.
fn split_after_declarations(emitted: &str) -> (&str, &str) {
    let last = emitted.rfind(".extern").max(emitted.find("\n.target")).unwrap_or(0);
    let end = emitted[last..].find(';').map_or(emitted.len(), |offset| last + offset + 1);
    emitted.split_at(end)
}

impl Module for IrModule<'_> {
    fn errors(
        &self,
        ptxas: &Ptxas<'_>,
        trial: &Trial,
        version: PtxVersion,
    ) -> Result<Vec<Complaint>> {
        let emitted = match self.compile(trial, version)? {
            Ok(emitted) => emitted,
            Err(refusal) => return Ok(vec![refusal]),
        };
        let (declarations, code) = split_after_declarations(&emitted);
        let ptx = PtxText::new(declarations);
        // Before LLVM 23, a call of an unknown intrinsic becomes a call of an external function.
        if let Some(intrinsic) = ptx.undefined.iter().find(|name| name.starts_with("llvm.")) {
            return Err(self.unknown_intrinsic(intrinsic));
        }
        if !emitted.contains(".entry") && !emitted.contains(".func") {
            return Err(Diagnostic::error(format!("{} defines no function", self.name)));
        }
        // Some releases of LLVM raise a PTX version that they find too old for the arch.
        if ptx.target != Some(trial.arch.to_string()) || ptx.version != Some(version.to_string()) {
            let message = "LLVM writes another `.target` or `.version` than it is asked for";
            return Ok(vec![Complaint { line: None, message: message.to_owned() }]);
        }
        let source = ptx.source(trial.arch, version) + code;
        let errors = ptxas.errors(source.as_bytes(), trial)?;
        self.undefined.lock().unwrap_or_else(PoisonError::into_inner).extend(ptx.undefined);
        Ok(messages::of_ptxas(errors, &emitted))
    }

    fn undefined_functions(&self) -> BTreeSet<String> {
        self.undefined.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
