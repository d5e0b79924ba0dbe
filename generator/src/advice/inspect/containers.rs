//! Reads a file, or each member of a zip, a tar or a compressed file.

use std::env;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use glob::Pattern;
use zip::{SUPPORTED_COMPRESSION_METHODS, ZipArchive};

use super::code;
use super::format::{self, Format, HEAD_BYTES, Packing};
use super::room::{MAX_MEMBER_BYTES, Room};
use crate::advice::answer::{CodeFile, Found};
use crate::advice::fatbin::{Span, damaged};
use crate::support::terminal::{Progress, printable};

const MAX_NESTING: usize = 3;

pub struct Reader<'o> {
    /// If there are patterns, a file must match one.
    pub only: &'o [Pattern],
    pub found: Found,
    pub progress: Progress,
}

/// A file on disk, or a member of a container.
#[derive(Clone, Copy)]
struct Item<'i> {
    name: &'i str,
    /// How many containers are around it. A compressed tar is one.
    nesting: usize,
    room: &'i Room,
}

impl<'i> Item<'i> {
    /// An item inside this one, which is one of `containers`.
    fn inside(self, containers: &str) -> io::Result<Item<'i>> {
        if self.nesting == MAX_NESTING {
            let message = format!("{containers} are nested deeper than the limit of {MAX_NESTING}");
            return Err(io::Error::other(message));
        }
        Ok(Item { nesting: self.nesting + 1, ..self })
    }
}

impl Reader<'_> {
    pub fn keep_error(&mut self, name: &str, result: io::Result<()>) {
        if let Err(cause) = result {
            self.found.unreadable.push(printable(&format!("cannot read {name}: {cause}")));
        }
    }

    /// Records that `name` was not read. That is an error for the path that was asked about itself.
    pub fn leave_out(&mut self, name: &str, cause: String) {
        if name == self.found.path {
            self.keep_error(name, Err(io::Error::other(cause)));
        } else {
            self.found.not_read.push((name.to_owned(), cause));
        }
    }

    pub fn is_selected(&self, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|pattern| pattern.matches(name))
    }

    /// The format of the file `name`, if the file is worth reading. A container always is, as
    /// `--only` may select its members.
    fn wanted_format(&mut self, name: &str, head: &[u8]) -> Option<Format> {
        let format = format::of(head);
        if matches!(format, None | Some(Format::Code(_))) && !self.is_selected(name) {
            return None;
        }
        if format.is_some() {
            // Only the last part of the name, as a line that wraps cannot be wiped.
            let last = name.rsplit(['/', '\\']).next().unwrap_or(name);
            self.progress.show(format_args!("{:.60}", printable(last)));
        } else if let Some(cause) = format::why_suspect(name, head) {
            self.leave_out(name, cause);
        }
        format
    }

    pub fn on_disk(&mut self, path: &Path, name: &str) -> io::Result<()> {
        let file = File::open(path)?;
        let span = Span::whole(&file)?;
        let Some(format) = self.wanted_format(name, &span.head(HEAD_BYTES)?) else { return Ok(()) };
        self.file(Item { name, nesting: 0, room: &Room::for_file(span.len) }, format, &file)
    }

    fn file(&mut self, item: Item<'_>, format: Format, file: &File) -> io::Result<()> {
        let span = Span::whole(file)?;
        match format {
            Format::Code(format) => {
                self.found.files.extend(CodeFile::new(item.name, code::read(format, span)?));
                Ok(())
            }
            Format::Zip => self.zip(item.inside("zips")?, file),
            Format::Tar => self.tar(item.inside("tarballs")?, &mut BufReader::new(span)),
            Format::Packed(packing) => self.packed(item, packing, &mut BufReader::new(span)),
        }
    }

    fn zip(&mut self, item: Item<'_>, file: &File) -> io::Result<()> {
        let mut zip = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
        for index in 0..zip.len() {
            let inside = zip.name_for_index(index).transpose().map_err(damaged)?;
            let name = &format!("{}/{}", item.name, inside.unwrap_or_default());
            let method = zip.by_index_raw(index).map(|member| member.compression());
            let result = match (method, zip.by_index(index)) {
                (Ok(method), _) if !SUPPORTED_COMPRESSION_METHODS.contains(&method) => {
                    Err(io::Error::other(
                        "only deflate, bzip2 and zstd are read in a zip; unpack it first",
                    ))
                }
                (_, Ok(member)) if member.is_symlink() || member.is_dir() => Ok(()),
                (_, Ok(member)) => {
                    let len = Some(member.size());
                    self.member(Item { name, ..item }, len, &mut item.room.counting(member))
                }
                (_, Err(error)) => Err(io::Error::other(error)),
            };
            self.keep_error(name, result);
        }
        Ok(())
    }

    fn tar(&mut self, item: Item<'_>, stream: &mut dyn Read) -> io::Result<()> {
        let mut tar = tar::Archive::new(stream);
        for member in tar.entries()? {
            let mut member = member?;
            let kind = member.header().entry_type();
            let name = &format!("{}/{}", item.name, String::from_utf8_lossy(&member.path_bytes()));
            let len = Some(member.size());
            let result = if kind.is_gnu_sparse() {
                // Its holes are filled as it is read, which is unpacking too.
                self.member(Item { name, ..item }, len, &mut item.room.counting(member))
            } else if kind.is_file() || kind.is_contiguous() {
                self.member(Item { name, ..item }, len, &mut member)
            } else {
                Ok(())
            };
            self.keep_error(name, result);
        }
        // A checksum of the compressed stream comes after the last member.
        io::copy(&mut tar.into_inner(), &mut io::sink()).map(drop)
    }

    fn packed(
        &mut self,
        item: Item<'_>,
        packing: Packing,
        stream: &mut dyn Read,
    ) -> io::Result<()> {
        let item = item.inside("tarballs")?;
        let unpacked: Box<dyn Read + '_> = match packing {
            Packing::Gzip => Box::new(flate2::read::MultiGzDecoder::new(stream)),
            Packing::Bzip2 => Box::new(bzip2::read::MultiBzDecoder::new(stream)),
            Packing::Zstd => Box::new(zstd::Decoder::new(stream)?),
        };
        let mut unpacked = item.room.counting(unpacked);
        let head = head_of(&mut unpacked)?;
        let mut whole = head.chain(unpacked);
        match format::of(&head) {
            Some(Format::Tar) => self.tar(item, &mut whole),
            _ => self.member(item, None, &mut whole),
        }
    }

    /// Reads a member of `len` bytes, if that is known. One that cannot be read as a stream is
    /// unpacked into a file with no name, so the member's own name is never used as a path.
    fn member(
        &mut self,
        item: Item<'_>,
        len: Option<u64>,
        stream: &mut dyn Read,
    ) -> io::Result<()> {
        let head = head_of(stream)?;
        let Some(format) = self.wanted_format(item.name, &head) else { return Ok(()) };
        let mut whole = head.chain(stream);
        match format {
            Format::Tar => return self.tar(item.inside("tarballs")?, &mut whole),
            Format::Packed(packing) => return self.packed(item, packing, &mut whole),
            Format::Zip | Format::Code(_) => {}
        }
        item.room.check(len.unwrap_or(0))?;
        let file = tempfile::tempfile().map_err(|cause| {
            let folder = env::temp_dir();
            io::Error::other(format!(
                "the temporary folder {} is at fault: {cause}",
                folder.display()
            ))
        })?;
        let mut writer = BufWriter::with_capacity(1 << 20, &file);
        // Asking for one more byte makes the reader verify the member's checksum.
        let copied = io::copy(&mut whole.take(len.unwrap_or(MAX_MEMBER_BYTES) + 1), &mut writer)?;
        match len {
            Some(len) if copied != len => {
                return Err(damaged("its size is not what its container says"));
            }
            None if copied > MAX_MEMBER_BYTES => item.room.check(copied)?,
            _ => writer.flush()?,
        }
        self.file(item, format, &file)
    }
}

fn head_of(stream: &mut dyn Read) -> io::Result<Vec<u8>> {
    let mut head = Vec::new();
    stream.take(HEAD_BYTES).read_to_end(&mut head)?;
    Ok(head)
}
