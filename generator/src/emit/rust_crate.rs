//! The crate `nvptx-features`: the text of `runtime`, then the tables.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

use crate::diagnostic::{Context, Result};
use crate::model::Model;
use crate::runtime::{Arch, CudaVersion, DriverVersion, PtxVersion, Suffix};

const RUST_VERSION: &str = "1.82";

/// Doc tests name the crate, so they would fail in a copy; a feature that no copy has holds them.
const DOCS_FEATURE: &str = "nvptx-features-docs";

const GUIDE: &str = include_str!("guide.md");

const RUNTIME: [&str; 6] = [
    include_str!("../runtime/arch.rs"),
    include_str!("../runtime/version.rs"),
    include_str!("../runtime/feature.rs"),
    include_str!("../runtime/table.rs"),
    include_str!("../runtime/resolve.rs"),
    include_str!("../runtime/reason.rs"),
];

pub fn manifest() -> String {
    let (version, license) = (env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_LICENSE"));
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

pub fn library(model: &Model) -> Result<String> {
    let runtime = RUNTIME
        .map(|file| file.split_once("use super::*;\n").map_or(file, |(_, code)| code))
        .concat();
    let tables = prettyplease::unparse(
        &syn::parse2(tables(model)).context("the generated tables are not Rust")?,
    );
    let guide: String =
        GUIDE.lines().map(|line| format!("/// {line}").trim_end().to_owned() + "\n").collect();
    Ok(format!(
        r##"//! NVIDIA architectures, PTX versions, CUDA toolkits and drivers, and which of them work together.
//!
//! The facts are derived from LLVM's NVPTX.td and NVIDIA's ptxas, and are all in [`TABLE`]; start at
//! the module `guide`. This is `no_std`, has no dependencies, allocates nothing and never panics.
//! The file stands alone: with Rust {RUST_VERSION} and edition 2021 or later, copy it in as a module.

// These let the file be a module of another crate as well as a crate of its own.
#![allow(dead_code, unexpected_cfgs, unused_attributes)]
#![no_std]

use core::fmt;
use core::str::FromStr;

{guide}#[cfg(feature = "{DOCS_FEATURE}")]
pub mod guide {{}}
{runtime}
{tables}"##
    ))
}

/// A value as the expression that makes it.
trait Expression {
    fn tokens(&self) -> TokenStream;
}

impl Expression for u16 {
    fn tokens(&self) -> TokenStream {
        let number = Literal::u16_unsuffixed(*self);
        quote!(#number)
    }
}

impl<T: Expression> Expression for Option<T> {
    fn tokens(&self) -> TokenStream {
        self.as_ref().map(T::tokens).map_or(quote!(None), |value| quote!(Some(#value)))
    }
}

impl<T: Expression> Expression for &[T] {
    fn tokens(&self) -> TokenStream {
        let items = self.iter().map(T::tokens);
        quote!(&[#(#items),*])
    }
}

impl Expression for bool {
    fn tokens(&self) -> TokenStream {
        quote!(#self)
    }
}

impl Expression for Arch {
    fn tokens(&self) -> TokenStream {
        let name = constant(*self);
        quote!(Arch::#name)
    }
}

impl Expression for PtxVersion {
    fn tokens(&self) -> TokenStream {
        let number = self.number().tokens();
        quote!(PtxVersion::new(#number))
    }
}

impl Expression for CudaVersion {
    fn tokens(&self) -> TokenStream {
        let [major, minor] = [self.major, self.minor].map(Literal::u8_unsuffixed);
        quote!(CudaVersion::new(#major, #minor))
    }
}

impl Expression for DriverVersion {
    fn tokens(&self) -> TokenStream {
        let (branch, minor, patch) =
            (self.branch.tokens(), self.minor.tokens(), self.patch.tokens());
        quote!(DriverVersion::new(#branch, #minor, #patch))
    }
}

fn constant(arch: Arch) -> Ident {
    Ident::new(&arch.to_string().to_uppercase(), Span::call_site())
}

/// One struct expression for each of `$rows`.
macro_rules! rows {
    ($rows:expr, $ty:ident { $($field:ident),* }) => {
        $rows.iter().map(|row| {
            $(let $field = row.$field.tokens();)*
            quote!($ty { $($field: #$field),* })
        })
    };
}

fn tables(model: &Model) -> TokenStream {
    let table = &model.table;
    let constants = table.archs.iter().map(|info| {
        let (name, doc, number) =
            (constant(info.arch), format!(" `{}`", info.arch), info.arch.number.tokens());
        let suffix = match info.arch.suffix {
            Suffix::Plain => quote!(Plain),
            Suffix::A => quote!(A),
            Suffix::F => quote!(F),
        };
        quote!(#[doc = #doc] pub const #name: Arch = Arch::new(#number, Suffix::#suffix);)
    });
    let archs = rows!(
        table.archs,
        ArchInfo {
            arch,
            min_ptx,
            min_cuda,
            max_cuda,
            min_driver,
            family,
            renamed_to,
            tegra,
            includes,
            llvm
        }
    );
    let ptx = rows!(table.ptx, PtxInfo { version, min_cuda, min_driver, llvm });
    let cuda = rows!(table.cuda, CudaInfo { version, max_ptx, clang_ptx, driver });
    let llvm = table.llvm.tokens();
    let clang = format!(
        " All the facts. clang's choices are those of {}.",
        model.clang().map_or("no release".to_owned(), super::title)
    );
    quote! {
        impl Arch { #(#constants)* }
        #[doc = #clang]
        pub const TABLE: Table = Table { archs: ARCHS, ptx: PTX, cuda: CUDA, llvm: #llvm };
        const ARCHS: &[ArchInfo] = &[#(#archs),*];
        const PTX: &[PtxInfo] = &[#(#ptx),*];
        const CUDA: &[CudaInfo] = &[#(#cuda),*];
    }
}
