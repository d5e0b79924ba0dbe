//! Prints searches as `const fn`s of Rust. Functions are built with `quote!` and formatted by
//! prettyplease. The rows are printed as text, so that each keeps its own line and its comment.

use itertools::Itertools;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::search::{ARCHS_DOC, Callee, Lookups, NUMBER_DOC, Search, Test, Type, names};
use crate::measure::instructions::constant_for;

pub fn code(lookups: &Lookups) -> String {
    let mut parts: Vec<String> = Vec::new();
    if lookups.has_open_end() {
        parts.push(printed(quote! {
            #[doc = " The open end of a range."]
            const NEWER: u32 = u32::MAX;
        }));
    }
    parts.extend(lookups.instructions.iter().map(|name| instruction(name)));
    for search in &lookups.searches {
        parts.extend([printed(function(search)), rows(search)]);
    }
    parts.extend(lookups.archs.iter().flat_map(|archs| arch_items(archs)));
    let mut tests = lookups.searches.iter().flat_map(|search| &search.tests);
    if tests.any(|test| matches!(test, Test::Is(..))) {
        parts.push(printed(same_text()));
    }
    if lookups.reads_numbers() {
        parts.push(printed(arch_number()));
    }
    parts.join("\n")
}

/// Formats one item, and marks it so that rustfmt leaves it alone in a project with any style. The
/// attribute for a whole file is unstable, and would not work with `include!`.
fn printed(item: TokenStream) -> String {
    let text = prettyplease::unparse(&syn::parse2(item).expect("our own items are Rust"));
    let doc_lines = text.split_inclusive('\n').take_while(|line| line.starts_with("///"));
    let (doc, code) = text.split_at(doc_lines.map(str::len).sum());
    format!("{doc}#[rustfmt::skip]\n{code}")
}

fn ident(name: &str) -> Ident {
    format_ident!("{name}")
}

fn instruction(name: &str) -> String {
    let doc = format!(" The instruction `{name}`.");
    let constant = ident(&constant_for(name));
    printed(quote! {
        #[doc = #doc]
        #[allow(dead_code)]
        pub const #constant: &str = #name;
    })
}

fn rows(search: &Search) -> String {
    let type_name = |ty: Type| if ty.is_text() { "&str" } else { "u32" };
    let types = search.tuple(search.columns().iter().map(|column| type_name(column.ty)).join(", "));
    let rows = search.row_lines("NEWER", " //", |cells| format!("    {},", search.tuple(cells)));
    let names = search.column_names();
    let constant = search.constant();
    format!("/// `({names})`\n#[rustfmt::skip]\nconst {constant}: &[{types}] = &[\n{rows}];\n")
}

fn function(search: &Search) -> TokenStream {
    let doc = search.doc_lines("`None`").into_iter().map(|line| format!(" {line}"));
    let name = ident(&search.name);
    let constant = ident(&search.constant());
    let parameters = search.parameters.iter().map(|parameter| {
        let name = ident(parameter.name);
        if parameter.ty.is_text() { quote!(#name: &str) } else { quote!(#name: u32) }
    });
    let columns: TokenStream = search.tuple(search.column_names()).parse().expect("they are names");
    let tests = search.tests.iter().map(|test| condition_for(test, &name));
    let (result, found, mut otherwise) = match search.answer {
        None => (quote!(bool), quote!(true), quote!(false)),
        Some(answer) => {
            let column = ident(answer.name);
            let ty = if answer.ty.is_text() { quote!(&'static str) } else { quote!(u32) };
            (quote!(Option<#ty>), quote!(Some(#column)), quote!(None))
        }
    };
    if let Some(name) = search.otherwise.clone() {
        otherwise = call(&Callee { name, ..search.callee() });
    }
    let public = (!search.is_private).then(|| quote!(#[allow(dead_code)] pub));
    quote! {
        #(#[doc = #doc])*
        #public const fn #name(#(#parameters),*) -> #result {
            let mut i = 0;
            while i < #constant.len() {
                let #columns = #constant[i];
                if #(#tests)&&* {
                    return #found;
                }
                i += 1;
            }
            #otherwise
        }
    }
}

fn call(callee: &Callee) -> TokenStream {
    let name = ident(&callee.name);
    let arguments = names(callee.parameters).into_iter().map(ident);
    quote!(#name(#(#arguments),*))
}

/// The test as a Rust expression. `function` is the name of the function that contains it.
fn condition_for(test: &Test, function: &Ident) -> TokenStream {
    match test {
        Test::Is(parameter, column) => {
            let [parameter, column] = [parameter.name, column].map(ident);
            quote!(same_text(#parameter, #column))
        }
        Test::FromCuda => quote!(cuda >= from_cuda),
        Test::CudaBetween => quote!(from_cuda <= cuda && cuda < before_cuda),
        Test::Within(variable) => {
            let [from, number, to] =
                ["from_", "", "to_"].map(|end| format_ident!("{end}{}", variable.name));
            quote!(#from <= #number && #number <= #to)
        }
        Test::ArchWithin => {
            quote!(from_sm <= arch_number(arch, suffix) && arch_number(arch, suffix) <= to_sm)
        }
        Test::Reaches => quote!((same_text(other, arch) || #function(below, other))),
        Test::Finds(callee) => call(callee),
    }
}

fn same_text() -> TokenStream {
    quote! {
        #[doc = " `a == b`, for a `const fn`."]
        const fn same_text(a: &str, b: &str) -> bool {
            let a = a.as_bytes();
            let b = b.as_bytes();
            let mut i = 0;
            while i < a.len() && i < b.len() && a[i] == b[i] {
                i += 1;
            }
            i == a.len() && i == b.len()
        }
    }
}

fn arch_number() -> TokenStream {
    let doc = format!(" {NUMBER_DOC}");
    quote! {
        #[doc = #doc]
        const fn arch_number(arch: &str, suffix: &str) -> u32 {
            let mut rest = match arch.as_bytes() {
                [b's', b'm', b'_', rest @ ..] if !matches!(rest, [b'0', ..]) => rest,
                _ => return 0,
            };
            let mut number = 0;
            while let ([digit @ b'0'..=b'9', later @ ..], 0..=999) = (rest, number) {
                number = number * 10 + (*digit - b'0') as u32;
                rest = later;
            }
            match (rest, suffix.as_bytes()) {
                ([], []) => number,
                ([letter], [wanted]) if *letter == *wanted => number,
                _ => 0,
            }
        }
    }
}

fn arch_items(archs: &[String]) -> Vec<String> {
    let variants: Vec<Ident> = archs.iter().map(|arch| ident(&arch.replace("sm_", "Sm"))).collect();
    let names: String = archs.iter().map(|arch| format!("    {arch:?},\n")).collect();
    let all: String = variants.iter().map(|variant| format!("    Arch::{variant},\n")).collect();
    let start = "#[allow(dead_code)]\n#[rustfmt::skip]";
    vec![
        format!("/// {ARCHS_DOC}\n{start}\npub const ARCHS: &[&str] = &[\n{names}];\n"),
        printed(quote! {
            #[doc = " An arch of [`ARCHS`]. Their order is by age, and says nothing of what runs where."]
            #[allow(dead_code, missing_docs)]
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub enum Arch { #(#variants),* }
        }),
        format!(
            "/// Every [`Arch`], in the order of [`ARCHS`].\n{start}\npub const ALL_ARCHS: &[Arch] = &[\n{all}];\n"
        ),
        printed(quote! {
            impl Arch {
                #[doc = " Its name, such as `sm_90a`."]
                #[allow(dead_code)]
                pub const fn name(self) -> &'static str {
                    ARCHS[self as usize]
                }
            }
        }),
        printed(quote! {
            impl core::str::FromStr for Arch {
                type Err = &'static str;
                fn from_str(name: &str) -> Result<Self, Self::Err> {
                    let found = ALL_ARCHS.iter().find(|arch| arch.name() == name);
                    found.copied().ok_or("expected an arch such as sm_90a")
                }
            }
        }),
    ]
}
