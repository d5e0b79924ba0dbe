//! Generates the `nvptx-features` crate. Its single source file is the code of the `runtime`
//! module, copied as text, followed by the data tables as Rust constants.

use itertools::Itertools;

use super::instruction_rows::{self, constant_name};
use crate::llvm::extract::Release;
use crate::model::Model;
use crate::runtime::{
    Arch, ArchInfo, CudaInfo, CudaVersion, DriverInfo, DriverVersion, PtxInfo, PtxVersion, Table,
};
use crate::support::diagnostic::list;

const RUST_VERSION: &str = "1.82";

/// The Cargo feature that enables the generated crate's `guide` module. The guide's doc tests
/// import the crate by name, so they would fail in a project that copies `lib.rs` in as a module.
/// Such a project does not define this feature.
const DOCS_FEATURE: &str = "nvptx-features-docs";

const EXAMPLE: &str = include_str!("example.md");
const GUIDE: &str = include_str!("guide.md");

const RUNTIME: &[&str] = &[
    include_str!("../runtime/values/arch.rs"),
    include_str!("../runtime/values/version.rs"),
    include_str!("../runtime/values/driver.rs"),
    include_str!("../runtime/values/feature.rs"),
    include_str!("../runtime/resolver/flags.rs"),
    include_str!("../runtime/facts/table.rs"),
    include_str!("../runtime/facts/order.rs"),
    include_str!("../runtime/facts/fallback.rs"),
    include_str!("../runtime/facts/instruction.rs"),
    include_str!("../runtime/resolver/query.rs"),
    include_str!("../runtime/resolver/target.rs"),
    include_str!("../runtime/resolver/pick.rs"),
    include_str!("../runtime/resolver/check.rs"),
    include_str!("../runtime/resolver/limits.rs"),
    include_str!("../runtime/resolver/needs.rs"),
    include_str!("../runtime/resolver/warnings.rs"),
    include_str!("../runtime/binary/code.rs"),
    include_str!("../runtime/binary/parse.rs"),
    include_str!("../runtime/binary/image.rs"),
    include_str!("../runtime/binary/load.rs"),
    include_str!("../runtime/reasons/reason.rs"),
    include_str!("../runtime/reasons/kind.rs"),
    include_str!("../runtime/reasons/sentence.rs"),
    include_str!("../runtime/values/text.rs"),
];

pub fn manifest() -> String {
    let version = env!("CARGO_PKG_VERSION");
    let license = env!("CARGO_PKG_LICENSE");
    format!(
        r#"[package]
name = "nvptx-features"
version = "{version}"
edition = "2021"
rust-version = "{RUST_VERSION}"
description = "NVIDIA architectures, PTX versions, CUDA toolkits and drivers, and which work together"
license = "{license}"
documentation = "https://docs.rs/nvptx-features"
keywords = ["nvptx", "cuda", "ptx", "gpu", "no_std"]
categories = ["hardware-support", "no-std::no-alloc"]
include = ["/src/lib.rs"]

[features]
default = ["{DOCS_FEATURE}"]
{DOCS_FEATURE} = []

[lints.rust]
missing_docs = "warn"
unsafe_code = "forbid"
"#
    )
}

pub fn library(model: &Model) -> String {
    let guide = GUIDE.lines().map(doc_comment).join("");
    // `pub(crate)` is removed because it is not needed within a single file. It would also expose
    // those items to a project that includes the file as a module.
    let runtime = RUNTIME.iter().copied().map(without_imports).join("").replace("pub(crate) ", "");
    let tables = tables(model);
    format!(
        r##"//! NVIDIA architectures, PTX versions, CUDA toolkits and drivers, and which of them work together.
//!
//! The facts are derived from LLVM's NVPTX.td and NVIDIA's ptxas, and are all in [`TABLE`]. This is
//! `no_std`, has no dependencies, allocates nothing and never panics. The file stands alone: with
//! Rust {RUST_VERSION} and edition 2021 or later, copy it in as a module.

// These let the file be a module of another crate as well as a crate of its own.
#![allow(dead_code, unexpected_cfgs, unused_attributes)]
#![cfg_attr(rustfmt, rustfmt::skip)]
#![no_std]
#![cfg_attr(not(doctest), doc = r#"
{EXAMPLE}"#)]

use core::fmt;
use core::str::FromStr;

{guide}#[cfg(feature = "{DOCS_FEATURE}")]
pub mod guide {{}}
{runtime}
{tables}"##
    )
}

fn doc_comment(line: &str) -> String {
    let comment = format!("/// {line}");
    format!("{}\n", comment.trim_end())
}

fn without_imports(file: &str) -> &str {
    file.split_once("use crate::runtime::*;\n").map_or("", |(_, code)| code)
}

fn tables(model: &Model) -> String {
    let table = &model.table;
    let constants = table.archs.iter().map(|info| arch_constant(info.arch)).join("");
    let clang = model.clang().map_or("no release".to_owned(), Release::title);
    let parts = [
        llvm_constants(table),
        rows("ARCHS", "ArchInfo", table.archs, table),
        rows("PTX", "PtxInfo", table.ptx, table),
        rows("CUDA", "CudaInfo", table.cuda, table),
        rows("DRIVERS", "DriverInfo", table.drivers, table),
        format!("\nconst JETSON_DRIVERS: &[u16] = &[{}];\n", list(table.jetson_drivers)),
        instruction_rows::rust_constants(model),
    ];
    let parts = parts.concat();
    let baseline = table.rustc_baseline.expression(table);
    let tegra = table.tegra_shares_from.expression(table);
    let windows = list(table.windows_cubin_drivers.iter().map(|row| row.expression(table)));
    format!(
        "\
impl Arch {{
{constants}}}

/// All the facts. clang's choices are those of {clang}.
#[rustfmt::skip]
pub const TABLE: Table = Table {{ archs: ARCHS, ptx: PTX, cuda: CUDA, drivers: DRIVERS, jetson_drivers: JETSON_DRIVERS, llvm: LLVM, instructions: INSTRUCTIONS, measured: MEASURED, tegra_shares_from: {tegra}, windows_cubin_drivers: &[{windows}], rustc_baseline: {baseline} }};
{parts}"
    )
}

/// Generates the constant `LLVM`, which lists the known major versions, and a constant such as
/// `LLVM_21_AND_NEWER` for each of them. Table rows use these names, so adding an LLVM release does
/// not change every row.
fn llvm_constants(table: &Table) -> String {
    let mut text = format!("\nconst LLVM: &[u16] = &[{}];\n", list(table.llvm));
    for major in table.llvm {
        text += &format!("const LLVM_{major}_AND_NEWER: &[u16] = releases_from(LLVM, {major});\n");
    }
    text
}

fn arch_constant(arch: Arch) -> String {
    let name = constant_name(arch);
    let Arch { number, suffix } = arch;
    format!(
        "    /// `{arch}`\n    pub const {name}: Arch = Arch::new({number}, Suffix::{suffix:?});\n"
    )
}

/// Generates the constant `name`, a slice of `row_type` with one of `rows` on each line. It is
/// marked `#[rustfmt::skip]` to keep that layout.
fn rows(name: &str, row_type: &str, rows: &[impl Expression], table: &Table) -> String {
    let lines = rows.iter().map(|row| format!("    {},\n", row.expression(table))).join("");
    format!("\n#[rustfmt::skip]\nconst {name}: &[{row_type}] = &[\n{lines}];\n")
}

/// A value that can be written as Rust source code for the generated crate. The code may use
/// constants that are generated from `table`, such as `Arch::SM_90` and `LLVM_21_AND_NEWER`.
trait Expression {
    fn expression(&self, table: &Table) -> String;
}

/// Writes a list of LLVM major versions. A list that runs up to the newest version is written as a
/// constant such as `LLVM_21_AND_NEWER`.
impl Expression for &[u16] {
    fn expression(&self, table: &Table) -> String {
        match self.first() {
            Some(first) if table.llvm.ends_with(self) => format!("LLVM_{first}_AND_NEWER"),
            _ => format!("&[{}]", list(*self)),
        }
    }
}

impl Expression for u16 {
    fn expression(&self, _: &Table) -> String {
        self.to_string()
    }
}

impl Expression for bool {
    fn expression(&self, _: &Table) -> String {
        self.to_string()
    }
}

impl<T: Expression> Expression for Option<T> {
    fn expression(&self, table: &Table) -> String {
        match self {
            Some(value) => format!("Some({})", value.expression(table)),
            None => "None".to_owned(),
        }
    }
}

impl<A: Expression, B: Expression> Expression for (A, B) {
    fn expression(&self, table: &Table) -> String {
        format!("({}, {})", self.0.expression(table), self.1.expression(table))
    }
}

impl Expression for &[Arch] {
    fn expression(&self, table: &Table) -> String {
        format!("&[{}]", list(self.iter().map(|arch| arch.expression(table))))
    }
}

impl Expression for Arch {
    fn expression(&self, _: &Table) -> String {
        format!("Arch::{}", constant_name(*self))
    }
}

impl Expression for PtxVersion {
    fn expression(&self, _: &Table) -> String {
        format!("PtxVersion::new({})", self.number())
    }
}

impl Expression for CudaVersion {
    fn expression(&self, _: &Table) -> String {
        format!("CudaVersion::new({}, {})", self.major, self.minor)
    }
}

impl Expression for DriverVersion {
    fn expression(&self, _: &Table) -> String {
        let DriverVersion { branch, minor, patch } = self;
        format!("DriverVersion::new({branch}, {minor:?}, {patch:?})")
    }
}

/// Implements [`Expression`] for a struct, which is written as a struct literal. Every field must
/// be listed, so a field that is added to the struct cannot be forgotten here.
macro_rules! row_expression {
    ($row:ident { $($field:ident),* $(,)? }) => {
        impl Expression for $row {
            fn expression(&self, table: &Table) -> String {
                let $row { $($field),* } = self;
                let fields = [$(format!("{}: {}", stringify!($field), $field.expression(table))),*];
                format!("{} {{ {} }}", stringify!($row), list(fields))
            }
        }
    };
}

row_expression! {
    ArchInfo {
        arch, min_ptx, min_cuda, max_cuda, min_driver, last_driver, family, renamed_to, tegra, includes, llvm,
    }
}
row_expression! { PtxInfo { version, min_cuda, min_driver, llvm } }
row_expression! { CudaInfo { version, max_ptx, clang_ptx, driver, cubin_driver } }
row_expression! { DriverInfo { branch, cuda, max_ptx, linux, windows } }
