//! Detects a file's format from its first bytes. Also recognises files that are named like
//! libraries or wheels but contain something else, such as a Git LFS pointer called `libfoo.so`.

use std::io::{self, BufRead, BufReader, Read};

use memchr::memmem;

use super::names;
use crate::advice::fatbin::cubin::is_cubin;
use crate::advice::fatbin::{self, ptx};

/// The number of bytes that are read from the start of a file to detect its format.
pub const HEAD_BYTES: u64 = 32 << 10;

const ZIP: &[u8] = b"PK\x03\x04";

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Zip,
    Tar,
    /// A file compressed with gzip, bzip2, xz or zstd. The content is usually a tar.
    Packed(Packing),
    Code(CodeFormat),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

#[derive(Clone, Copy, PartialEq)]
pub enum CodeFormat {
    /// A shared library, executable or object file for the host CPU, in ELF, PE or COFF format. GPU
    /// code may be embedded in its sections.
    Host,
    /// A static library: `.a` or `.lib`.
    Archive,
    FatBinaries,
    Cubin,
    Ptx,
}

/// Detects the format of a file from its first bytes, `head`. Returns `None` if `inspect` does not
/// support the format.
pub fn of(head: &[u8]) -> Option<Format> {
    Some(match head {
        // Test for tar first. A tar begins with the file name of its first member, and that name
        // could match the magic number of another format.
        _ if head.get(257..262) == Some(b"ustar") || is_old_tar(head) => Format::Tar,
        _ if head.starts_with(ZIP) => Format::Zip,
        [b'#', b'!', ..] if is_text_then_zip(head) => Format::Zip,
        [0x1f, 0x8b, 8, ..] => Format::Packed(Packing::Gzip),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => Format::Packed(Packing::Bzip2),
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Format::Packed(Packing::Xz),
        // A zstd file may start with a skippable frame, as those of pzstd do.
        [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Format::Packed(Packing::Zstd),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Format::Packed(Packing::Zstd),
        _ => Format::Code(of_code(head)?),
    })
}

/// Whether `head` is text that a zip directly follows, as in a Python zip application. If other
/// binary data comes first, the zip is only one part of what was appended.
fn is_text_then_zip(head: &[u8]) -> bool {
    memmem::find(head, ZIP).is_some_and(|start| !head[..start].contains(&0))
}

/// Whether the file that consists of `head` and then `rest` is a script with an appended archive,
/// such as a makeself `.run` file or conda's installer. The script may be of any length, so it is
/// read up to its first zero byte, which every archive has and no ordinary script has.
pub fn is_installer(head: &[u8], rest: &mut dyn Read) -> io::Result<bool> {
    // makeself can append its archive in base64, which has no zero byte.
    const MAKESELF: &[u8] = b"# This script was generated using Makeself";

    let interpreter = head.strip_prefix(b"#!").unwrap_or_default();
    if !interpreter.trim_ascii_start().starts_with(b"/") {
        return Ok(false);
    }
    let second_line = head.split(|byte| *byte == b'\n').nth(1).unwrap_or_default();
    if second_line.starts_with(MAKESELF) {
        return Ok(true);
    }
    // The added zero byte is reached only if the file has none, and then nothing follows it. If the
    // file has one, at least the added byte follows.
    let mut bytes = BufReader::new(head.chain(rest).chain(&[0][..]));
    bytes.skip_until(0)?;
    Ok(!bytes.fill_buf()?.is_empty())
}

/// Whether `head` starts with a tar header in the v7 format. That format has no magic number, so it
/// is recognised by the header's checksum.
fn is_old_tar(head: &[u8]) -> bool {
    let Some(block) = head.get(..512) else { return false };
    let header = tar::Header::from_byte_slice(block);
    let Ok(stated) = header.cksum() else { return false };
    let mut summed = header.clone();
    summed.set_cksum();
    summed.cksum().is_ok_and(|sum| sum == stated) && header.entry_size().is_ok()
}

pub fn of_code(head: &[u8]) -> Option<CodeFormat> {
    Some(match head {
        _ if is_cubin(head) => CodeFormat::Cubin,
        _ if is_host_code(head) => CodeFormat::Host,
        _ if head.starts_with(DEBIAN) => return None,
        _ if head.starts_with(b"!<arch>\n") || head.starts_with(b"!<thin>\n") => {
            CodeFormat::Archive
        }
        _ if head.starts_with(&fatbin::MAGIC[..4]) => CodeFormat::FatBinaries,
        _ if ptx::may_be_ptx(head, head.len() as u64 == HEAD_BYTES) => CodeFormat::Ptx,
        _ => return None,
    })
}

fn is_host_code(head: &[u8]) -> bool {
    match head {
        [0x7f, b'E', b'L', b'F', ..] => true,
        // A Windows PE file starts with `MZ`. A text file can too, so also require a zero byte in
        // the 64-byte DOS header.
        [b'M', b'Z', rest @ ..] => rest.iter().take(62).any(|byte| *byte == 0),
        // A COFF object file for x86-64 or ARM64. Two bytes could match by chance, so also require
        // that the size of the optional header is 0, as it is in object files.
        [0x64, 0x86 | 0xaa, ..] => head.get(16..18) == Some(&[0, 0]),
        // A COFF object file in the extended format that MSVC writes with `/bigobj`.
        [0, 0, 0xff, 0xff, 2, 0, ..] => object::FileKind::parse(head).is_ok(),
        _ => false,
    }
}

const DEBIAN: &[u8] = b"!<arch>\ndebian-binary";

/// Archive and compression formats that `inspect` recognises but cannot unpack, as pairs of magic
/// bytes and the format's name for the message to the user.
const UNREAD: [(&[u8], &str); 12] = [
    (b"\x04\x22\x4d\x18", "LZ4"),
    (b"LZIP\x01", "lzip"),
    (b"\x89LZO\0", "lzop"),
    (b"7z\xbc\xaf\x27\x1c", "7z"),
    (b"Rar!\x1a\x07", "RAR"),
    (b"MSCF\0\0\0\0", "cab"),
    (b"hsqs", "SquashFS"),
    (b"070701", "cpio"),
    (b"070702", "cpio"),
    (b"070707", "cpio"),
    (b"\xed\xab\xee\xdb", "RPM"),
    (DEBIAN, "deb"),
];

/// The magic bytes of files that are named like libraries or archives, but hold no code that a CUDA
/// driver for Linux or Windows could be given.
const WITHOUT_GPU_CODE: [&[u8]; 5] = [
    // A zip with no members.
    b"PK\x05\x06",
    // Mach-O, for macOS: 64-bit, 32-bit and universal.
    b"\xcf\xfa\xed\xfe",
    b"\xce\xfa\xed\xfe",
    b"\xca\xfe\xba\xbe",
    // WebAssembly.
    b"\0asm",
];

/// Returns the name of the archive or compression format that starts with `head`, if it is one that
/// `inspect` recognises but cannot unpack.
pub fn unread_container(head: &[u8]) -> Option<&'static str> {
    UNREAD.iter().find(|(start, _)| head.starts_with(start)).map(|(_, format)| *format)
}

/// For a file whose format `inspect` cannot read, returns the reason why skipping it might hide GPU
/// code. For example, the file is a 7z archive, or it is named `libfoo.so` but is empty. Returns
/// `None` for a file that is safe to skip silently, such as a README.
pub fn why_suspect(name: &str, head: &[u8]) -> Option<String> {
    if let Some(format) = unread_container(head).filter(|_| !names::is_data(name)) {
        return Some(format!("it is in the format {format}; unpack it first"));
    }
    if !names::is_code(name) {
        return None;
    }
    let cause = match head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head).trim_ascii_start() {
        [] => "it is empty",
        [b'<', ..] => "it is an HTML or XML page, as a failed download leaves",
        text if text.starts_with(b"version https://git-lfs") => {
            "it is a Git LFS pointer; run `git lfs pull`"
        }
        _ if is_harmless(name, head) => return None,
        _ => "its content is not what its name says",
    };
    Some(cause.to_owned())
}

/// Whether a file that is named like a library or an archive, and starts with `head`, is something
/// else that goes by that name and cannot hold GPU code.
fn is_harmless(name: &str, head: &[u8]) -> bool {
    // A shorter text may be a server's error message, such as `404: Not Found`.
    const MIN_TEXT_BYTES: usize = 512;
    // A tar with no members is one record of zeros, which has at most this size by default.
    const RECORD_BYTES: usize = 10240;

    let has = |words: &&str| memmem::find(head, words.as_bytes()).is_some();
    // A linker script only refers to other libraries.
    let is_linker_script = ["INPUT(", "INPUT (", "GROUP(", "GROUP ("].iter().any(has);
    let is_text = head.len() >= MIN_TEXT_BYTES && !head.contains(&0) && !head.starts_with(b"{");
    let is_empty_tar = head.len() <= RECORD_BYTES && head.iter().all(|byte| *byte == 0);
    is_linker_script
        || (is_text && names::may_be_text(name))
        || (is_empty_tar && names::is_tarball(name))
        || WITHOUT_GPU_CODE.iter().any(|start| head.starts_with(start))
}
