//! Safe wrappers around C functions. This is the only module in which unsafe code is allowed.
//!
//! `library` calls libLLVM's C API, and `process` calls the operating system. Both run only in the
//! worker process that `measure` starts, because LLVM ends the process when it cannot select an
//! intrinsic.

#![allow(unsafe_code)]

pub mod library;
pub mod process;
