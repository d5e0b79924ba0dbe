//! libLLVM's C API, as far as it lists intrinsics and compiles IR. This is all of our unsafe code.
//!
//! It runs only in a worker process, as LLVM ends the process when it cannot select an intrinsic.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::path::{Path, PathBuf};
use std::{env, fs, ptr, slice};

use super::call::PREFIX;

/// An overloaded type is declared as a pointer of one of `MARKERS` address spaces from this one on.
pub const FIRST_MARKER: c_uint = 100;
pub const MARKERS: usize = 4;

/// An intrinsic that every LLVM has. The others are its neighbours, as they are numbered by name.
const ANCHOR: &str = "llvm.nvvm.read.ptx.sreg.tid.x";

/// How LLVM's complaint starts when an arch or version lacks an intrinsic.
pub const CANNOT_SELECT: &str = "Cannot select";

type Ref = *mut c_void;
type Chars = *const c_char;

/// An answer, or LLVM's complaint.
pub type Reply = Result<String, String>;

pub struct Library(libloading::Library);

/// Calls a function of llvm-c/ by name, with the types of its arguments and of its result.
macro_rules! call {
    ($library:expr, $name:ident($($argument:expr => $ty:ty),*) $(-> $result:ty)?) => {
        $library.0.get::<unsafe extern "C" fn($($ty),*) $(-> $result)?>(stringify!($name))
            .expect(concat!("libLLVM has ", stringify!($name)))($($argument),*)
    };
}

/// The libLLVM of the installation that `program`, an llc or a clang, belongs to.
pub fn beside(program: &Path, major: u16) -> Option<PathBuf> {
    let on_path = env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .map(|folder| folder.join(program))
        .find(|path| program.components().count() == 1 && path.is_file());
    let program = fs::canonicalize(on_path.as_deref().unwrap_or(program)).ok()?;
    let names = [
        format!("../lib/libLLVM-{major}.so"),
        format!("../lib/libLLVM-{major}.dylib"),
        "../lib/libLLVM.so".to_owned(),
        "../lib/libLLVM.dylib".to_owned(),
        "LLVM-C.dll".to_owned(),
    ];
    names.iter().map(|name| program.with_file_name(name)).find(|path| path.is_file())
}

fn c_text(text: &str) -> Result<CString, String> {
    CString::new(text).map_err(|error| error.to_string())
}

/// # Safety
/// `text` must point to a string that ends in a zero.
pub unsafe fn owned(text: Chars) -> String {
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}

/// Whether LLVM has reported an error in one context. After some errors it goes on, and writes PTX
/// without the call.
struct Errors<'l> {
    library: &'l Library,
    has_any: Cell<bool>,
}

extern "C" fn note_error(diagnostic: Ref, errors: &Errors<'_>) {
    const ERROR: c_int = 0;

    // SAFETY: LLVM passes a live diagnostic, and the signature is that of llvm-c/.
    let severity =
        unsafe { call!(errors.library, LLVMGetDiagInfoSeverity(diagnostic => Ref) -> c_int) };
    errors.has_any.set(errors.has_any.get() || severity == ERROR);
}

// SAFETY, for this whole block: each signature is that of llvm-c/, which is stable across releases.
// Each handle comes from LLVM, and is used only until the context that owns it is disposed of.
impl Library {
    /// Loads the library. `on_fatal` gets the message of each fatal error, and must not return.
    pub fn open(path: &Path, on_fatal: extern "C" fn(Chars)) -> Result<Library, libloading::Error> {
        unsafe {
            let library = Library(libloading::Library::new(path)?);
            for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter"] {
                let name = format!("LLVMInitializeNVPTX{part}");
                library.0.get::<unsafe extern "C" fn()>(name.as_str())?();
            }
            call!(library, LLVMInstallFatalErrorHandler(on_fatal => extern "C" fn(Chars)));
            Ok(library)
        }
    }

    pub fn version(&self) -> String {
        let [mut major, mut minor, mut patch]: [c_uint; 3] = [0; 3];
        unsafe {
            call!(self, LLVMGetVersion(
                &mut major => *mut c_uint, &mut minor => *mut c_uint, &mut patch => *mut c_uint
            ));
        }
        format!("{major}.{minor}.{patch}")
    }

    fn name(&self, id: c_uint) -> String {
        let mut len: usize = 0;
        unsafe {
            let start = call!(self, LLVMIntrinsicGetName(id => c_uint, &mut len => *mut usize) -> *const u8);
            String::from_utf8_lossy(slice::from_raw_parts(start, len)).into_owned()
        }
    }

    /// A line for each NVVM intrinsic: its name, a tab, and its declaration.
    pub fn declarations(&self) -> Reply {
        let mut lines = String::new();
        unsafe {
            let anchor = call!(self, LLVMLookupIntrinsicID(
                ANCHOR.as_ptr() => *const u8, ANCHOR.len() => usize
            ) -> c_uint);
            // The intrinsics of other targets lie on both sides, so no number is out of range.
            let is_ours = |id: &c_uint| self.name(*id).starts_with(PREFIX);
            let first = (1..=anchor).rev().take_while(is_ours).last();

            let context = call!(self, LLVMContextCreate() -> Ref);
            let module = call!(self, LLVMModuleCreateWithNameInContext(
                c"".as_ptr() => Chars, context => Ref
            ) -> Ref);
            let marker = |space: c_uint| call!(self, LLVMPointerTypeInContext(context => Ref, space => c_uint) -> Ref);
            let markers: Vec<Ref> = (FIRST_MARKER..).take(MARKERS).map(marker).collect();
            for id in (first.ok_or("it has no NVVM intrinsic")?..).take_while(is_ours) {
                let is_overloaded = call!(self, LLVMIntrinsicIsOverloaded(id => c_uint) -> c_int);
                let count = if is_overloaded != 0 { MARKERS } else { 0 };
                let function = call!(self, LLVMGetIntrinsicDeclaration(
                    module => Ref, id => c_uint, markers.as_ptr() => *const Ref, count => usize
                ) -> Ref);
                let text = owned(call!(self, LLVMPrintValueToString(function => Ref) -> Chars));
                let line = text.lines().find(|line| line.starts_with("declare"));
                lines += &format!("{}\t{}\n", self.name(id), line.unwrap_or_default());
            }
        }
        Ok(lines)
    }

    /// Parses and verifies `ir`. With a `machine`, which is a triple, a CPU and its features, this
    /// also compiles the module to PTX, as llc does.
    pub fn compile(&self, ir: &str, machine: Option<&[String; 3]>) -> Reply {
        // llc's defaults: -O2, and the target's own relocation and code models.
        const LEVEL: c_int = 2;
        const DEFAULT: c_int = 0;

        let Some([triple, cpu, features]) = machine else {
            return self.with_module(ir, |_| Ok(String::new()));
        };
        let [c_triple, cpu, features] = [c_text(triple)?, c_text(cpu)?, c_text(features)?];
        unsafe {
            let target = call!(self, LLVMGetTargetFromName(c"nvptx64".as_ptr() => Chars) -> Ref);
            let machine = call!(self, LLVMCreateTargetMachine(
                target => Ref, c_triple.as_ptr() => Chars, cpu.as_ptr() => Chars,
                features.as_ptr() => Chars, LEVEL => c_int, DEFAULT => c_int, DEFAULT => c_int
            ) -> Ref);
            // The parser needs the layout, for the alignment of each load.
            let data = call!(self, LLVMCreateTargetDataLayout(machine => Ref) -> Ref);
            let layout = owned(call!(self, LLVMCopyStringRepOfTargetData(data => Ref) -> Chars));
            let ir = format!("target datalayout = {layout:?} target triple = {triple:?} {ir}");
            let reply = self.with_module(&ir, |module| self.emit(module, machine));
            call!(self, LLVMDisposeTargetData(data => Ref));
            call!(self, LLVMDisposeTargetMachine(machine => Ref));
            reply
        }
    }

    /// Hands `work` the module that `ir` is, if it is valid.
    fn with_module(&self, ir: &str, work: impl FnOnce(Ref) -> Reply) -> Reply {
        const RETURN_STATUS: c_int = 2;

        let mut module: Ref = ptr::null_mut();
        let mut message: Chars = ptr::null();
        unsafe {
            let context = call!(self, LLVMContextCreate() -> Ref);
            let errors = Errors { library: self, has_any: Cell::new(false) };
            call!(self, LLVMContextSetDiagnosticHandler(
                context => Ref, note_error => extern "C" fn(Ref, &Errors<'_>), &errors => &Errors<'_>
            ));
            let buffer = call!(self, LLVMCreateMemoryBufferWithMemoryRangeCopy(
                ir.as_ptr() => *const u8, ir.len() => usize, c"".as_ptr() => Chars
            ) -> Ref);
            let unparsed = call!(self, LLVMParseIRInContext(
                context => Ref, buffer => Ref, &mut module => *mut Ref, &mut message => *mut Chars
            ) -> c_int);
            let is_invalid = unparsed != 0
                || call!(self, LLVMVerifyModule(
                    module => Ref, RETURN_STATUS => c_int, &mut message => *mut Chars
                ) -> c_int)
                    != 0;
            let reply = if is_invalid { Err(owned(message)) } else { work(module) };
            call!(self, LLVMContextDispose(context => Ref));
            if errors.has_any.get() {
                Err(format!("{CANNOT_SELECT}: LLVM reports an error"))
            } else {
                reply
            }
        }
    }

    /// # Safety
    /// Neither `module` nor `machine` may be disposed of.
    unsafe fn emit(&self, module: Ref, machine: Ref) -> Reply {
        const ASSEMBLY: c_int = 0;

        let mut buffer: Ref = ptr::null_mut();
        let mut message: Chars = ptr::null();
        unsafe {
            let failed = call!(self, LLVMTargetMachineEmitToMemoryBuffer(
                machine => Ref, module => Ref, ASSEMBLY => c_int,
                &mut message => *mut Chars, &mut buffer => *mut Ref
            ) -> c_int);
            if failed != 0 {
                return Err(owned(message));
            }
            let start = call!(self, LLVMGetBufferStart(buffer => Ref) -> *const u8);
            let len = call!(self, LLVMGetBufferSize(buffer => Ref) -> usize);
            let ptx = String::from_utf8_lossy(slice::from_raw_parts(start, len)).into_owned();
            call!(self, LLVMDisposeMemoryBuffer(buffer => Ref));
            Ok(ptx)
        }
    }
}
