//! Lists the NVVM intrinsics and compiles IR to PTX, through the C API of a libLLVM that is loaded
//! at run time.
//!
//! LLVM checks the preconditions of these functions only if it was built with assertions. In other
//! builds, breaking one is undefined behaviour. Each `SAFETY` comment names those that apply.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::path::Path;
use std::sync::OnceLock;
use std::{ptr, slice};

use crate::measure::intrinsics::call::{PREFIX, TRIPLE};
use crate::measure::intrinsics::declaration::MARKER_SPACES;

/// An intrinsic that every LLVM has. LLVM numbers intrinsics by target and then by name, so the
/// other NVVM intrinsics have the IDs just below and above this one's.
const AN_NVVM_INTRINSIC: &str = "llvm.nvvm.read.ptx.sreg.tid.x";

/// An intrinsic of a target that sorts after NVVM. The C API does not say how many intrinsics there
/// are, but every ID from 1 up to this one's is valid.
const A_LATER_INTRINSIC: &str = "llvm.x86.rdtsc";

/// The start of LLVM's error message for an intrinsic that the arch or PTX version does not have.
pub const CANNOT_SELECT: &str = "Cannot select";

/// An opaque handle of LLVM's C API, such as `LLVMModuleRef` or `LLVMTypeRef`.
type Ref = *mut c_void;

/// The text that LLVM produced, such as PTX, or else its error message.
pub type Reply = Result<String, String>;

/// Defines the struct `Api`, with a pointer to each listed C function, and `Api::load`.
macro_rules! c_functions {
    ($(fn $name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        struct Api {
            $($name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Api {
            /// Looks up every function in `library`, and fails if one is missing.
            ///
            /// # Safety
            /// `library` must be a libLLVM, so that each function has the declared signature.
            unsafe fn load(library: &'static libloading::Library) -> Result<Api, libloading::Error> {
                // SAFETY: The caller vouches for the signatures, and the library is never unloaded.
                unsafe { Ok(Api { $($name: *library.get(stringify!($name))?,)* }) }
            }
        }
    };
}

// These signatures are those of the headers in llvm-c/. `LLVMBool` and the enums are `c_int`.
c_functions! {
    fn LLVMInitializeNVPTXTargetInfo();
    fn LLVMInitializeNVPTXTarget();
    fn LLVMInitializeNVPTXTargetMC();
    fn LLVMInitializeNVPTXAsmPrinter();
    fn LLVMInstallFatalErrorHandler(unsafe extern "C" fn(*const c_char));
    fn LLVMGetVersion(*mut c_uint, *mut c_uint, *mut c_uint);
    fn LLVMDisposeMessage(*mut c_char);

    fn LLVMContextCreate() -> Ref;
    fn LLVMContextDispose(Ref);
    fn LLVMContextSetDiagnosticHandler(Ref, unsafe extern "C" fn(Ref, *mut c_void), *mut c_void);
    fn LLVMGetDiagInfoSeverity(Ref) -> c_int;
    fn LLVMModuleCreateWithNameInContext(*const c_char, Ref) -> Ref;
    fn LLVMPointerTypeInContext(Ref, c_uint) -> Ref;
    fn LLVMPrintValueToString(Ref) -> *mut c_char;

    fn LLVMLookupIntrinsicID(*const u8, usize) -> c_uint;
    fn LLVMIntrinsicIsOverloaded(c_uint) -> c_int;
    fn LLVMIntrinsicCopyOverloadedName2(Ref, c_uint, *mut Ref, usize, *mut usize) -> *mut c_char;
    fn LLVMGetIntrinsicDeclaration(Ref, c_uint, *mut Ref, usize) -> Ref;

    fn LLVMCreateMemoryBufferWithMemoryRangeCopy(*const u8, usize, *const c_char) -> Ref;
    fn LLVMGetBufferStart(Ref) -> *const u8;
    fn LLVMGetBufferSize(Ref) -> usize;
    fn LLVMDisposeMemoryBuffer(Ref);
    fn LLVMParseIRInContext(Ref, Ref, *mut Ref, *mut *mut c_char) -> c_int;
    fn LLVMVerifyModule(Ref, c_int, *mut *mut c_char) -> c_int;

    fn LLVMGetTargetFromName(*const c_char) -> Ref;
    fn LLVMCreateTargetMachine(
        Ref, *const c_char, *const c_char, *const c_char, c_int, c_int, c_int
    ) -> Ref;
    fn LLVMDisposeTargetMachine(Ref);
    fn LLVMCreateTargetDataLayout(Ref) -> Ref;
    fn LLVMCopyStringRepOfTargetData(Ref) -> *mut c_char;
    fn LLVMDisposeTargetData(Ref);
    fn LLVMTargetMachineEmitToMemoryBuffer(Ref, Ref, c_int, *mut *mut c_char, *mut Ref) -> c_int;
}

/// A loaded libLLVM whose NVPTX back end is initialised. It cannot be shared between threads.
pub struct Library {
    api: Api,
    /// The `LLVMTargetRef` of nvptx64. It is not null, and it is valid until the process ends.
    target: Ref,
}

/// The function that gets the message of a fatal error in LLVM, and ends the process.
static ON_FATAL_ERROR: OnceLock<fn(String) -> !> = OnceLock::new();

/// The fatal-error handler that LLVM calls. It passes the message to `ON_FATAL_ERROR`.
///
/// # Safety
/// `message` must point to a NUL-terminated string.
unsafe extern "C" fn handle_fatal_error(message: *const c_char) {
    // SAFETY: The caller vouches for `message`.
    let message = unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned();
    if let Some(on_fatal_error) = ON_FATAL_ERROR.get() {
        on_fatal_error(message);
    }
}

/// Records whether LLVM has reported a non-fatal error in one `LLVMContext`. After such an error
/// LLVM goes on, and writes PTX that lacks the call which it could not compile.
struct ErrorFlag<'l> {
    api: &'l Api,
    is_set: Cell<bool>,
}

/// The diagnostic handler that LLVM calls. It sets `flag` if the diagnostic is an error.
///
/// # Safety
/// `diagnostic` must be a live `LLVMDiagnosticInfoRef`, and `flag` must point to a live `ErrorFlag`.
unsafe extern "C" fn handle_diagnostic(diagnostic: Ref, flag: *mut c_void) {
    const SEVERITY_ERROR: c_int = 0;

    // SAFETY: The caller vouches for both pointers.
    unsafe {
        let flag = &*flag.cast::<ErrorFlag<'_>>();
        if (flag.api.LLVMGetDiagInfoSeverity)(diagnostic) == SEVERITY_ERROR {
            flag.is_set.set(true);
        }
    }
}

fn c_string(text: &str) -> Result<CString, String> {
    CString::new(text).map_err(|error| error.to_string())
}

impl Library {
    /// Loads the libLLVM at `path`. When LLVM later hits a fatal error, such as "Cannot select",
    /// `on_fatal_error` gets the message and must end the process. A process can call this once.
    pub fn open(path: &Path, on_fatal_error: fn(String) -> !) -> Result<Library, String> {
        if ON_FATAL_ERROR.set(on_fatal_error).is_err() {
            return Err("this process has loaded a libLLVM already".to_owned());
        }
        let describe = |error: libloading::Error| match std::error::Error::source(&error) {
            Some(cause) => cause.to_string(),
            None => error.to_string(),
        };
        // SAFETY: We trust the file that the user names as libLLVM, as we trust their llc. LLVM
        // allows only one fatal-error handler, and the check above lets us get here only once.
        unsafe {
            let library = libloading::Library::new(path).map_err(describe)?;
            let api = Api::load(Box::leak(Box::new(library))).map_err(describe)?;
            (api.LLVMInitializeNVPTXTargetInfo)();
            (api.LLVMInitializeNVPTXTarget)();
            (api.LLVMInitializeNVPTXTargetMC)();
            (api.LLVMInitializeNVPTXAsmPrinter)();
            (api.LLVMInstallFatalErrorHandler)(handle_fatal_error);
            let target = (api.LLVMGetTargetFromName)(c"nvptx64".as_ptr());
            if target.is_null() {
                return Err("it has no nvptx64 target".to_owned());
            }
            Ok(Library { api, target })
        }
    }

    /// The version of this LLVM, such as `21.1.0`.
    pub fn version(&self) -> String {
        let mut major = 0;
        let mut minor = 0;
        let mut patch = 0;
        // SAFETY: LLVM writes one integer through each pointer.
        unsafe { (self.api.LLVMGetVersion)(&mut major, &mut minor, &mut patch) };
        format!("{major}.{minor}.{patch}")
    }

    /// Lists every NVVM intrinsic, one on each line: its name, a tab, and its `declare` line of IR.
    /// An overloaded type appears in the declaration as a pointer into one of `MARKER_SPACES`.
    pub fn declarations(&self) -> Reply {
        let api = &self.api;
        let known_id = self.intrinsic_id(AN_NVVM_INTRINSIC)?;
        let last_id = self.intrinsic_id(A_LATER_INTRINSIC)?;
        let mut lines = String::new();
        // SAFETY: Each ID is at least 1 and at most an ID that LLVM returned, so it is valid. The
        // module and the marker types belong to `context`, which is disposed of last.
        unsafe {
            let context = (api.LLVMContextCreate)();
            let module = (api.LLVMModuleCreateWithNameInContext)(c"".as_ptr(), context);
            let marker = |space: c_uint| (api.LLVMPointerTypeInContext)(context, space);
            let mut markers: Vec<Ref> = MARKER_SPACES.map(marker).collect();

            let is_nvvm = |id: &c_uint| self.base_name(module, *id).starts_with(PREFIX);
            let first_id = (1..=known_id).rev().take_while(is_nvvm).last().unwrap_or(known_id);
            for id in (first_id..=last_id).take_while(is_nvvm) {
                let name = self.base_name(module, id);
                let declaration = self.declaration(module, id, &mut markers);
                lines += &format!("{name}\t{declaration}\n");
            }
            (api.LLVMContextDispose)(context);
        }
        // LLVM appends each marker to the name of an overloaded intrinsic, even an unused one.
        let suffix: String = MARKER_SPACES.map(|space| format!(".p{space}")).collect();
        Ok(lines.replace(&suffix, ""))
    }

    /// LLVM's ID for the intrinsic `name`, or an error if it has no such intrinsic.
    fn intrinsic_id(&self, name: &'static str) -> Result<c_uint, String> {
        // SAFETY: LLVM requires the name to start with `llvm.`, as both of our constants do.
        match unsafe { (self.api.LLVMLookupIntrinsicID)(name.as_ptr(), name.len()) } {
            0 => Err(format!("it does not know {name}")),
            id => Ok(id),
        }
    }

    /// The name of the intrinsic `id` without a suffix of types, such as `llvm.nvvm.fabs`.
    ///
    /// # Safety
    /// `module` must be a live module, and `id` must be a valid intrinsic ID.
    unsafe fn base_name(&self, module: Ref, id: c_uint) -> String {
        let mut length = 0;
        // SAFETY: `LLVMIntrinsicGetName` must not be given an overloaded intrinsic. This function
        // accepts any intrinsic if the list of types is empty, and returns a string from `strdup`.
        unsafe {
            let copy_name = self.api.LLVMIntrinsicCopyOverloadedName2;
            self.take_string(copy_name(module, id, ptr::null_mut(), 0, &mut length))
        }
    }

    /// Declares the intrinsic `id` in `module`, and returns its `declare` line. If the intrinsic is
    /// overloaded, `markers` stand in for its overloaded types.
    ///
    /// # Safety
    /// `module` must be a live module, and `id` must be the ID of an NVVM intrinsic. `markers` must
    /// hold a type of the module's context for each of `MARKER_SPACES`.
    unsafe fn declaration(&self, module: Ref, id: c_uint, markers: &mut [Ref]) -> String {
        let api = &self.api;
        // SAFETY: An intrinsic that is not overloaded must get no types. An overloaded one must get
        // at least as many as it uses, and there are as many markers as LLVM can index. A pointer
        // can stand for any type, because NVVM's signatures only repeat an overloaded type
        // (`LLVMMatchType`), and never derive a type from it, such as a vector's element type.
        let text = unsafe {
            let count = if (api.LLVMIntrinsicIsOverloaded)(id) != 0 { markers.len() } else { 0 };
            let function =
                (api.LLVMGetIntrinsicDeclaration)(module, id, markers.as_mut_ptr(), count);
            self.take_string((api.LLVMPrintValueToString)(function))
        };
        text.lines().find(|line| line.starts_with("declare")).unwrap_or_default().to_owned()
    }

    /// Parses the module `ir` and runs LLVM's verifier on it. A valid module gives an empty string.
    pub fn verify(&self, ir: &str) -> Reply {
        self.with_valid_module(ir, |_| Ok(String::new()))
    }

    /// Compiles the module `ir` to PTX, as `llc -mcpu=CPU -mattr=FEATURES` does.
    pub fn compile(&self, ir: &str, cpu: &str, features: &str) -> Reply {
        // These are llc's defaults: -O2, and the relocation and code models that the target picks.
        const OPT_LEVEL: c_int = 2;
        const DEFAULT_MODEL: c_int = 0;

        let api = &self.api;
        let triple = c_string(TRIPLE)?;
        let cpu = c_string(cpu)?;
        let features = c_string(features)?;
        // SAFETY: The target is initialised, so LLVM returns a machine, and it copies the strings.
        // The code generator gets only a verified module that has the machine's data layout.
        unsafe {
            let machine = (api.LLVMCreateTargetMachine)(
                self.target,
                triple.as_ptr(),
                cpu.as_ptr(),
                features.as_ptr(),
                OPT_LEVEL,
                DEFAULT_MODEL,
                DEFAULT_MODEL,
            );
            let data = (api.LLVMCreateTargetDataLayout)(machine);
            let layout = self.take_string((api.LLVMCopyStringRepOfTargetData)(data));
            (api.LLVMDisposeTargetData)(data);
            // The parser takes the alignment of each load and store from the data layout.
            let ir = format!("target datalayout = {layout:?} target triple = {TRIPLE:?} {ir}");
            let reply = self.with_valid_module(&ir, |module| self.emit_ptx(module, machine));
            (api.LLVMDisposeTargetMachine)(machine);
            reply
        }
    }

    /// Parses and verifies `ir` in a new `LLVMContext`, and calls `work` with the `LLVMModuleRef`.
    /// The result is an error if the IR is invalid, or if LLVM reports an error during `work`.
    fn with_valid_module(&self, ir: &str, work: impl FnOnce(Ref) -> Reply) -> Reply {
        // This makes the verifier return a status. Its other actions print, or abort the process.
        const RETURN_STATUS: c_int = 2;

        let api = &self.api;
        let flag = ErrorFlag { api, is_set: Cell::new(false) };
        let mut module: Ref = ptr::null_mut();
        let mut message: *mut c_char = ptr::null_mut();
        // SAFETY: `flag` outlives the context that points to it. The copy of `ir` ends in the NUL
        // that LLVM's lexer needs, and the parser frees it. `module` is used only if parsing
        // succeeded, and the context frees it. Either the parser or the verifier sets `message`.
        let reply = unsafe {
            let context = (api.LLVMContextCreate)();
            let flag_pointer = ptr::from_ref(&flag).cast_mut().cast();
            (api.LLVMContextSetDiagnosticHandler)(context, handle_diagnostic, flag_pointer);
            let copy = api.LLVMCreateMemoryBufferWithMemoryRangeCopy;
            let buffer = copy(ir.as_ptr(), ir.len(), c"".as_ptr());
            let is_valid = (api.LLVMParseIRInContext)(context, buffer, &mut module, &mut message)
                == 0
                && (api.LLVMVerifyModule)(module, RETURN_STATUS, &mut message) == 0;
            let message = self.take_string(message);
            let reply = if is_valid { work(module) } else { Err(message) };
            (api.LLVMContextDispose)(context);
            reply
        };
        if flag.is_set.get() {
            return Err(format!("{CANNOT_SELECT}: LLVM reports an error"));
        }
        reply
    }

    /// Runs the code generator of `machine` on `module`, and returns the PTX.
    ///
    /// # Safety
    /// `module` must be a live module that has passed the verifier, and `machine` must be a live
    /// target machine.
    unsafe fn emit_ptx(&self, module: Ref, machine: Ref) -> Reply {
        const ASSEMBLY_FILE: c_int = 0;

        let api = &self.api;
        let mut buffer: Ref = ptr::null_mut();
        let mut message: *mut c_char = ptr::null_mut();
        // SAFETY: LLVM sets `buffer` even if it fails, and we copy the bytes before we free it.
        unsafe {
            let emit = api.LLVMTargetMachineEmitToMemoryBuffer;
            let has_failed = emit(machine, module, ASSEMBLY_FILE, &mut message, &mut buffer) != 0;
            let start = (api.LLVMGetBufferStart)(buffer);
            let bytes = slice::from_raw_parts(start, (api.LLVMGetBufferSize)(buffer));
            let ptx = String::from_utf8_lossy(bytes).into_owned();
            (api.LLVMDisposeMemoryBuffer)(buffer);
            if has_failed { Err(self.take_string(message)) } else { Ok(ptx) }
        }
    }

    /// Copies a string that LLVM has allocated, and frees it. A null pointer gives an empty string.
    ///
    /// # Safety
    /// `text` must be null, or a string from LLVM's `strdup` that nothing uses afterwards.
    unsafe fn take_string(&self, text: *mut c_char) -> String {
        if text.is_null() {
            return String::new();
        }
        // SAFETY: The caller vouches for `text`, and `LLVMDisposeMessage` calls LLVM's `free`.
        unsafe {
            let copy = CStr::from_ptr(text).to_string_lossy().into_owned();
            (self.api.LLVMDisposeMessage)(text);
            copy
        }
    }
}
