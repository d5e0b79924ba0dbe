//! Detects a file's format from its first bytes. Also recognises files that are named like
//! libraries or wheels but contain something else, such as a Git LFS pointer called `libfoo.so`.

use memchr::memmem;

use crate::advice::fatbin::cubin::is_cubin;
use crate::advice::fatbin::{self, ptx};

/// The number of bytes that are read from the start of a file to detect its format.
pub const HEAD_BYTES: u64 = 32 << 10;

/// The file name extensions of files that may contain GPU code. A version number may follow the
/// extension, as in `libfoo.so.12`.
const ENDINGS: [&str; 17] = [
    "a", "conda", "cubin", "dll", "egg", "exe", "fatbin", "lib", "o", "ptx", "pyd", "so", "tar",
    "tbz2", "tgz", "whl", "zip",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Zip,
    Tar,
    /// A file compressed with gzip, bzip2 or zstd. The content is usually a tar, as in `.tar.gz`.
    Packed(Packing),
    Code(CodeFormat),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    Gzip,
    Bzip2,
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
    const ZIP: &[u8] = b"PK\x03\x04";

    Some(match head {
        // Test for tar first. A tar begins with the file name of its first member, and that name
        // could match the magic number of another format.
        _ if head.get(257..262) == Some(b"ustar") => Format::Tar,
        _ if head.starts_with(ZIP) => Format::Zip,
        [b'#', b'!', ..] if memmem::find(head, ZIP).is_some() => Format::Zip,
        [0x1f, 0x8b, 8, ..] => Format::Packed(Packing::Gzip),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => Format::Packed(Packing::Bzip2),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Format::Packed(Packing::Zstd),
        _ => Format::Code(of_code(head)?),
    })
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
const UNREAD: [(&[u8], &str); 6] = [
    (b"\xfd7zXZ\0", "xz"),
    (b"\x04\x22\x4d\x18", "LZ4"),
    (b"7z\xbc\xaf\x27\x1c", "7z"),
    (b"Rar!\x1a\x07", "RAR"),
    (b"\xed\xab\xee\xdb", "RPM"),
    (DEBIAN, "deb"),
];

/// Returns whether the extension of `name` is that of a file type that can contain GPU code.
/// Version numbers and compression suffixes are ignored, so `libfoo.so.12` and `foo.tar.gz` both
/// qualify.
pub fn is_named_as_code(name: &str) -> bool {
    let file = name.rsplit(['/', '\\']).next().unwrap_or(name).to_lowercase();
    let is_skipped =
        |part: &&str| ["gz", "bz2", "zst"].contains(part) || part.parse::<u32>().is_ok();
    let endings: Vec<&str> = file.split('.').skip(1).collect();
    endings.into_iter().rfind(|part| !is_skipped(part)).is_some_and(|last| ENDINGS.contains(&last))
}

/// For a file whose format `inspect` cannot read, returns the reason why skipping it might hide GPU
/// code. For example, the file is an xz archive, or it is named `libfoo.so` but is empty. Returns
/// `None` for a file that is safe to skip silently, such as a README.
pub fn why_suspect(name: &str, head: &[u8]) -> Option<String> {
    if let Some((_, kind)) = UNREAD.iter().find(|(start, _)| head.starts_with(start)) {
        return Some(format!("it is in the format {kind}; unpack it first"));
    }
    if !is_named_as_code(name) {
        return None;
    }
    let has = |words: &&str| memmem::find(head, words.as_bytes()).is_some();
    let cause = match head.trim_ascii_start() {
        [] => "it is empty",
        [b'<', ..] => "it is an HTML or XML page, as a failed download leaves",
        _ if head.starts_with(b"version https://git-lfs") => {
            "it is a Git LFS pointer; run `git lfs pull`"
        }
        // A `.so` or `.a` file may be a text linker script. Such a script only refers to other
        // libraries and has no code, so it needs no warning.
        _ if ["INPUT(", "INPUT (", "GROUP(", "GROUP ("].iter().any(has) => return None,
        _ => "its content is not what its name says",
    };
    Some(cause.to_owned())
}
