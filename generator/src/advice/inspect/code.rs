//! Lists the GPU code in a single file, which may be a shared library, an executable, an object
//! file, a static library, a fat binary, a cubin or a PTX file.

use std::io::{self, BufReader};

use object::read::archive::ArchiveFile;
use object::{Architecture, Object, ObjectSection, ReadCache, SectionKind};

use super::bitcode;
use super::format::{CodeFormat, HEAD_BYTES, of_code};
use crate::advice::answer::{FatBinary, FatBinaryEntry, Processor};
use crate::advice::fatbin::cubin::Cubin;
use crate::advice::fatbin::{self, Span, damaged, ptx};
use crate::runtime::{Code, Image};

/// The names of the object file section in which nvcc stores GPU code that is ready for the driver
/// to load. The second name is the Windows form, because PE truncates section names to 8 bytes.
const LOADABLE: [&str; 2] = [".nv_fatbin", ".nv_fatb"];
/// The names of the object file section in which nvcc stores GPU code that is not linked yet (from
/// `nvcc -dc`). The second name is the Windows form, truncated to 8 bytes.
const RELOCATABLE: [&str; 2] = ["__nv_relfatbin", "__nv_rel"];
/// The section in which clang stores the device code of OpenMP, and of CUDA that is not linked yet.
/// It has a format of its own, which is not read.
const OFFLOADING: &str = ".llvm.offloading";

pub fn read(format: CodeFormat, span: Span<'_>) -> io::Result<Vec<FatBinary>> {
    let alone = |image: Image, is_relocatable: bool| FatBinary {
        entries: vec![FatBinaryEntry::Image(image)],
        is_relocatable,
        ..FatBinary::default()
    };
    Ok(match format {
        CodeFormat::Host => with_leftovers(host(span)?),
        CodeFormat::Archive => archive(span)?,
        CodeFormat::FatBinaries => with_leftovers(fatbin::read_all(span)?),
        CodeFormat::Cubin => {
            let cubin = Cubin::read(&ReadCache::new(span))?;
            vec![alone(Image::new(Code::cubin(cubin.arch), cubin.toolkit), cubin.is_relocatable)]
        }
        CodeFormat::Ptx => {
            Vec::from_iter(ptx::image(BufReader::new(span))?.map(|image| alone(image, false)))
        }
    })
}

/// Takes all the fat binaries of one file, and sets `is_leftover` on the relocatable ones if the
/// file also has linked GPU code.
///
/// Relocatable code (from `nvcc -dc`) is not linked yet. A linked library may keep a copy of it,
/// which the driver never loads, so `inspect` ignores that copy.
fn with_leftovers(mut all: Vec<FatBinary>) -> Vec<FatBinary> {
    let is_linked = all.iter().any(|binary| !binary.is_relocatable && !binary.is_empty);
    all.iter_mut().for_each(|binary| binary.is_leftover = is_linked && binary.is_relocatable);
    all
}

fn host(span: Span<'_>) -> io::Result<Vec<FatBinary>> {
    let cache = ReadCache::new(span);
    let file = object::File::parse(&cache).map_err(damaged)?;
    let mut all = if file.sections().next().is_none() { fatbin::search(span)? } else { Vec::new() };
    for section in file.sections() {
        let Some((offset, len)) = section.file_range() else { continue };
        let bytes = span.part(offset, len)?;
        let name = section.name().map_err(damaged)?;
        if LOADABLE.contains(&name) {
            all.extend(fatbin::read_all(bytes)?);
        } else if RELOCATABLE.contains(&name) {
            let found = fatbin::read_all(bytes)?.into_iter();
            all.extend(found.map(|binary| FatBinary { is_relocatable: true, ..binary }));
        } else if name == OFFLOADING && bitcode::may_be_for_nvptx(bytes)? {
            return Err(io::Error::other(format!(
                "its GPU code is in clang's section {OFFLOADING}, which `llvm-objdump --offloading` lists"
            )));
        } else if matches!(section.kind(), SectionKind::Data | SectionKind::ReadOnlyData) {
            all.extend(fatbin::search(bytes)?);
        }
    }
    let processor = match file.architecture() {
        Architecture::X86_64 | Architecture::I386 => Some(Processor::X86),
        Architecture::Aarch64 | Architecture::Arm => Some(Processor::Arm),
        Architecture::PowerPc64 => Some(Processor::Power),
        _ => None,
    };
    all.iter_mut().for_each(|binary| binary.processor = processor);
    Ok(all)
}

/// Returns the fat binaries of every object file in a static library.
///
/// A static library has not been linked yet, so each member is judged separately: linked GPU code
/// in one member does not cause the relocatable code (from `nvcc -dc`) of another member to be
/// ignored. It is an error if a member is LLVM bitcode that may hold GPU code, which is not read.
fn archive(span: Span<'_>) -> io::Result<Vec<FatBinary>> {
    let cache = ReadCache::new(span);
    let archive = ArchiveFile::parse(&cache).map_err(damaged)?;
    if archive.is_thin() {
        return Err(io::Error::other("it is a thin archive, which only names its objects"));
    }
    // Bitcode for NVPTX in a Rust `.rlib` is only an input of rustc, as libdevice is of nvcc.
    let is_rlib = archive.members().flatten().any(|member| member.name() == b"lib.rmeta");
    let mut all = Vec::new();
    for member in archive.members() {
        let member = member.map_err(damaged)?;
        let name = String::from_utf8_lossy(member.name());
        let (offset, len) = member.file_range();
        let member = span.part(offset, len)?;
        let head = member.head(HEAD_BYTES)?;
        if bitcode::is_bitcode(&head)
            && (bitcode::may_embed_fat_binary(member)?
                || (!is_rlib && bitcode::may_be_for_nvptx(member)?))
        {
            return Err(io::Error::other(format!(
                "its member {name} is LLVM bitcode that may hold GPU code; inspect the library or \
                 program that is linked from it"
            )));
        }
        match of_code(&head) {
            // Skip members of unknown format. Also skip an archive nested in this archive, because
            // linkers do not read nested archives.
            None | Some(CodeFormat::Archive) => {}
            Some(format) => all.extend(read(format, member)?),
        }
    }
    Ok(all)
}
