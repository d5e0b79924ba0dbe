//! Tells whether an object file of LLVM bitcode, as `-flto` writes it, may hold GPU code.
//!
//! The bitcode is not parsed. It is a stream of bits that is never compressed, so it is searched
//! for the bits with which LLVM writes a fat binary, the name of its section, or an NVPTX triple.

use std::io;

use memchr::memmem::Finder;

use crate::advice::fatbin::{MAGIC, Span, number_at};

/// The size of the chunks in which the bitcode is searched.
const WINDOW_BYTES: u64 = 256 << 10;

/// Whether `head` starts with the magic number of LLVM bitcode, or of the wrapper around it.
pub fn is_bitcode(head: &[u8]) -> bool {
    head.starts_with(b"BC\xc0\xde") || head.starts_with(b"\xde\xc0\x17\x0b")
}

/// Whether the bitcode in `span` may be host code that embeds a fat binary.
pub fn may_embed_fat_binary(span: Span<'_>) -> io::Result<bool> {
    let word = |offset| number_at::<4>(&MAGIC, offset);
    let signs = [
        // The fat binary as an array of 8-bit, 32-bit or 64-bit integers.
        as_string(&MAGIC),
        as_record(MAGIC.map(u64::from)),
        as_record([word(0), word(4)]),
        as_record([u64::from_le_bytes(MAGIC)]),
        // `.nv_fatbin` or `__nv_relfatbin`, as the section of a global or in inline assembly.
        as_record(b"fatbin".map(u64::from)),
    ];
    contains_any(span, &signs)
}

/// Whether the bitcode in `span` may be a module for NVPTX, or embed one for offloading.
pub fn may_be_for_nvptx(span: Span<'_>) -> io::Result<bool> {
    contains_any(span, &[as_record(b"nvptx".map(u64::from)), as_string(b"nvptx64-nvidia")])
}

/// Returns the bits of `bytes` in a constant string, which has 8 bits for each byte.
fn as_string(bytes: &[u8]) -> Vec<bool> {
    bytes.iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 == 1)).collect()
}

/// Returns the bits of `values` in a record that has no abbreviation, such as a module's triple.
/// Each value is cut into groups of 5 bits, and a sixth bit says whether another group follows.
fn as_record(values: impl IntoIterator<Item = u64>) -> Vec<bool> {
    let mut bits = Vec::new();
    for mut value in values {
        loop {
            bits.extend((0..5).map(|bit| value >> bit & 1 == 1));
            value >>= 5;
            bits.push(value != 0);
            if value == 0 {
                break;
            }
        }
    }
    bits
}

/// Whether `span` contains one of the sequences of bits in `signs`, starting at any bit of a byte.
/// Only the whole bytes that a sequence covers are compared.
fn contains_any(span: Span<'_>, signs: &[Vec<bool>]) -> io::Result<bool> {
    let byte = |bits: &[bool]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | u8::from(*bit));
    let mut finders: Vec<Finder<'_>> = Vec::new();
    for sign in signs {
        for skipped in 0..8 {
            let bytes: Vec<u8> = sign[skipped..].chunks_exact(8).map(byte).collect();
            finders.push(Finder::new(&bytes).into_owned());
        }
    }
    let overlap = finders.iter().map(|finder| finder.needle().len()).max().unwrap_or(0);
    for start in (0..span.len).step_by(WINDOW_BYTES as usize) {
        let window = span.after(start)?.head(WINDOW_BYTES + overlap as u64)?;
        if finders.iter().any(|finder| finder.find(&window).is_some()) {
            return Ok(true);
        }
    }
    Ok(false)
}
