//! Writes small files in the shapes that nvcc and linkers give.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

pub const LZ4: u64 = 0x2000;
pub const ZSTD: u64 = 0x8000;

fn put(bytes: &mut [u8], offset: usize, width: usize, value: usize) {
    bytes[offset..offset + width].copy_from_slice(&value.to_le_bytes()[..width]);
}

/// A 64-bit shared library for x86-64, whose sections are all read-only data.
pub fn elf(sections: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut file = vec![0; 64];
    file[..7].copy_from_slice(b"\x7fELF\x02\x01\x01");
    let mut names = b"\0.shstrtab\0".to_vec();
    let mut table = vec![0; 64];
    let mut add = |file: &mut Vec<u8>, name: usize, kind: usize, content: &[u8]| {
        let mut header = [0; 64];
        for (offset, value) in [(0, name), (4, kind), (8, 2), (24, file.len()), (32, content.len())]
        {
            put(&mut header, offset, 4, value);
        }
        table.extend(header);
        file.extend(content);
        file.resize(file.len().next_multiple_of(8), 0);
    };
    for (name, content) in sections {
        add(&mut file, names.len(), 1, content);
        names.extend(name.bytes().chain([0]));
    }
    add(&mut file, 1, 3, &names);
    let table_offset = file.len();
    let count = sections.len() + 2;
    put(&mut file, 40, 8, table_offset);
    for (offset, value) in
        [(16, 3), (18, 62), (20, 1), (52, 64), (58, 64), (60, count), (62, count - 1)]
    {
        put(&mut file, offset, 2, value);
    }
    [file, table].concat()
}

pub fn library(binaries: &[Vec<u8>]) -> Vec<u8> {
    elf(&[(".nv_fatbin", binaries.concat())])
}

/// A COFF object of one section, or with `is_dll` a PE file.
pub fn coff(name: &str, content: &[u8], is_dll: bool) -> Vec<u8> {
    let mut file = Vec::new();
    let mut header = vec![0; 20];
    put(&mut header, 0, 2, 0x8664);
    put(&mut header, 2, 2, 1);
    if is_dll {
        file = [&b"MZ"[..], &[0; 58], &[64, 0, 0, 0], b"PE\0\0"].concat();
        put(&mut header, 16, 2, 112);
        header.extend([0x0b, 0x02].into_iter().chain([0; 110]));
    }
    file.extend(header);
    let mut section = [0; 40];
    section[..name.len()].copy_from_slice(name.as_bytes());
    for (offset, value) in
        [(8, content.len()), (16, content.len()), (20, file.len() + 40), (36, 0x4000_0040)]
    {
        put(&mut section, offset, 4, value);
    }
    [&file, &section[..], content].concat()
}

/// A cubin of the older ABI. `toolkit` is 118 for CUDA 11.8.
pub fn cubin(number: usize, toolkit: usize, section: &str) -> Vec<u8> {
    let mut file = elf(&[(section, vec![7; 16])]);
    file[8] = 7;
    for (offset, value) in [(16, 2), (18, 190), (20, toolkit), (48, number)] {
        put(&mut file, offset, 2, value);
    }
    file
}

/// A cubin as CUDA 13.0 writes it, for an arch such as `100f`.
pub fn new_cubin(arch: &str) -> Vec<u8> {
    let note =
        format!("ptxas\0Cuda compilation tools, release 13.0, V13.0.88\0-arch sm_{arch} -m 64\0");
    let compat = vec![4, 11, 2, 0, 9, 9, 2, 9, u8::from(arch.ends_with('a')), 0];
    let mut file =
        elf(&[(".note.nv.tkinfo", note.into()), (".nv.compat", compat), (".text.k", vec![7; 16])]);
    file[8] = 8;
    for (offset, value) in [(16, 2), (18, 190), (48, number(arch) << 8)] {
        put(&mut file, offset, 2, value);
    }
    file
}

fn number(arch: &str) -> usize {
    arch.trim_end_matches(['a', 'f']).parse().unwrap()
}

pub fn entry(kind: usize, arch: &str, packing: u64, payload: &[u8]) -> Vec<u8> {
    let mut header = vec![0; 64];
    let mut stored = match packing {
        LZ4 => lz4_flex::compress(payload),
        ZSTD => zstd::bulk::compress(payload, 1).unwrap(),
        _ => payload.to_vec(),
    };
    if packing != 0 {
        put(&mut header, 16, 4, stored.len());
        put(&mut header, 56, 8, payload.len());
    }
    stored.resize(stored.len().next_multiple_of(8), 0);
    let suffix = usize::from(arch.ends_with('a')) << 20 | usize::from(arch.ends_with('f')) << 21;
    for (offset, value) in
        [(0, kind), (4, 64), (8, stored.len()), (28, number(arch)), (40, packing as usize | suffix)]
    {
        put(&mut header, offset, 4, value);
    }
    [header, stored].concat()
}

/// The entry of a cubin with a kernel, by CUDA 12.8.
pub fn real(arch: &str) -> Vec<u8> {
    entry(2, arch, 0, &cubin(number(arch), 128, ".text.k"))
}

pub fn ptx_text(arch: &str, version: usize) -> String {
    let major = version / 10;
    let minor = version % 10;
    format!("// .target sm_1\n.version {major}.{minor}\n.target sm_{arch}\n.entry k() {{ ret; }}\n")
}

pub fn ptx(arch: &str, version: usize) -> Vec<u8> {
    let mut entry = entry(1, arch, LZ4, ptx_text(arch, version).as_bytes());
    put(&mut entry, 24, 2, version % 10);
    put(&mut entry, 26, 2, version / 10);
    entry
}

/// What `nvcc --concat` makes of plain entries.
pub fn group(members: &[Vec<u8>]) -> Vec<u8> {
    let mut list = vec![0; 8];
    let mut joint: Vec<u8> = Vec::new();
    for member in members {
        let mut header = [&member[..64], b"k.cu\0\0\0\0"].concat();
        for (offset, value) in [(4, joint.len()), (32, 64), (36, 4)] {
            put(&mut header, offset, 4, value);
        }
        list.extend(header);
        joint.extend(&member[64..]);
    }
    let len = list.len();
    put(&mut list, 0, 4, members.len());
    put(&mut list, 4, 4, len);
    let mut group = entry(0x100, "0", ZSTD, &joint);
    put(&mut group, 4, 4, 64 + len);
    put(&mut group, 20, 4, 64);
    group.splice(64..64, list);
    group
}

pub fn fatbin(entries: &[Vec<u8>]) -> Vec<u8> {
    let entries = entries.concat();
    [&[0x50, 0xED, 0x55, 0xBA, 1, 0, 16, 0], &entries.len().to_le_bytes(), &entries[..]].concat()
}

pub fn archive(members: &[Vec<u8>]) -> Vec<u8> {
    let mut file = b"!<arch>\n".to_vec();
    for member in members {
        file.extend(format!("{:16}{:32}{:<10}`\n", "k.o/", 0, member.len()).bytes());
        file.extend(member);
        file.resize(file.len().next_multiple_of(2), b'\n');
    }
    file
}

pub fn zip(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn tar(members: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, content) in members {
        let mut header = tar::Header::new_ustar();
        header.set_size(content.len() as u64);
        tar.append_data(&mut header, name, &content[..]).unwrap();
    }
    tar.into_inner().unwrap()
}

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(content).unwrap();
    gzip.finish().unwrap()
}

/// An xz file with one chunk, in which `content` is stored without compression. `dictionary` is the
/// format's code for the dictionary's size: 0 for 4 KiB, and 36 for 1 GiB.
pub fn xz_with_dictionary(content: &[u8], dictionary: u8) -> Vec<u8> {
    let checksum = |bytes: &[u8]| {
        let mut crc = flate2::Crc::new();
        crc.update(bytes);
        crc.sum().to_le_bytes()
    };
    let padded = |mut bytes: Vec<u8>| {
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        bytes
    };
    let checked = |bytes: &[u8]| [bytes, &checksum(bytes)].concat();
    let two_bytes = |number: usize| match number {
        ..128 => vec![number as u8],
        _ => vec![number as u8 | 0x80, u8::try_from(number >> 7).unwrap()],
    };
    let flags = [0, 1];
    let chunk = [&[1], &(content.len() as u16 - 1).to_be_bytes()[..], content, &[0]].concat();
    let block = [checked(&[2, 0, 0x21, 1, dictionary, 0, 0, 0]), chunk].concat();
    let index = [vec![0, 1], two_bytes(block.len() + 4), two_bytes(content.len())].concat();
    let index = checked(&padded(index));
    let footer = [&(index.len() as u32 / 4 - 1).to_le_bytes()[..], &flags].concat();
    let start = [&b"\xfd7zXZ\0"[..], &checked(&flags), &padded(block), &checksum(content)].concat();
    [&start[..], &index, &checksum(&footer), &footer, b"YZ"].concat()
}

pub fn xz(content: &[u8]) -> Vec<u8> {
    xz_with_dictionary(content, 0)
}
