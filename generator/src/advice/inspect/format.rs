//! Tells a file's format from its first bytes, and notices a file that is not what its name says.

use memchr::memmem;

use crate::advice::fatbin::cubin::is_cubin;
use crate::advice::fatbin::{self, ptx};

/// How many bytes at the start of a file decide its format.
pub const HEAD_BYTES: u64 = 32 << 10;

/// The endings of the names of files that may hold GPU code. A library may have numbers after `so`.
const ENDINGS: [&str; 17] = [
    "a", "conda", "cubin", "dll", "egg", "exe", "fatbin", "lib", "o", "ptx", "pyd", "so", "tar",
    "tbz2", "tgz", "whl", "zip",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Zip,
    Tar,
    /// One compressed file, which is mostly a tar.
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
    /// A library, program or object: ELF, PE or COFF.
    Host,
    /// A static library: `.a` or `.lib`.
    Archive,
    FatBinaries,
    Cubin,
    Ptx,
}

/// The format of the file that starts with `head`. `None` for a file that we do not read.
pub fn of(head: &[u8]) -> Option<Format> {
    const ZIP: &[u8] = b"PK\x03\x04";

    Some(match head {
        // A tar starts with its first member's name, which may look like any other format.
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
        // Text may start with MZ too, but it has no zeros.
        [b'M', b'Z', rest @ ..] => rest.iter().take(62).any(|byte| *byte == 0),
        // COFF for x86-64 or ARM64. Its magic number is short, but it has no optional header.
        [0x64, 0x86 | 0xaa, ..] => head.get(16..18) == Some(&[0, 0]),
        // COFF with /bigobj.
        [0, 0, 0xff, 0xff, 2, 0, ..] => object::FileKind::parse(head).is_ok(),
        _ => false,
    }
}

const DEBIAN: &[u8] = b"!<arch>\ndebian-binary";

/// The starts of the containers that are not read, each with its name.
const UNREAD: [(&[u8], &str); 6] = [
    (b"\xfd7zXZ\0", "xz"),
    (b"\x04\x22\x4d\x18", "LZ4"),
    (b"7z\xbc\xaf\x27\x1c", "7z"),
    (b"Rar!\x1a\x07", "RAR"),
    (b"\xed\xab\xee\xdb", "RPM"),
    (DEBIAN, "deb"),
];

/// Whether a file called `name` would hold GPU code, if any did.
pub fn is_named_as_code(name: &str) -> bool {
    let file = name.rsplit(['/', '\\']).next().unwrap_or(name).to_lowercase();
    let is_skipped =
        |part: &&str| ["gz", "bz2", "zst"].contains(part) || part.parse::<u32>().is_ok();
    let endings: Vec<&str> = file.split('.').skip(1).collect();
    endings.into_iter().rfind(|part| !is_skipped(part)).is_some_and(|last| ENDINGS.contains(&last))
}

/// Why a file of no format of ours may yet stand for GPU code. `None` for any ordinary other file.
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
        // A linker script only names other libraries.
        _ if ["INPUT(", "INPUT (", "GROUP(", "GROUP ("].iter().any(has) => return None,
        _ => "its content is not what its name says",
    };
    Some(cause.to_owned())
}
