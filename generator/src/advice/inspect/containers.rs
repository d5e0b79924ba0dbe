//! Reads one file on disk for `inspect`. If the file is a container (a zip such as a wheel, a tar,
//! or a compressed file), its members are unpacked and searched for GPU code recursively.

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
    /// The glob patterns from `--only`. If the list is not empty, only files whose path matches at
    /// least one pattern are inspected.
    pub only: &'o [Pattern],
    pub found: Found,
    pub progress: Progress,
}

/// A file that is being inspected: either a file on disk, or a member of a zip, tar or compressed
/// file.
#[derive(Clone, Copy)]
struct Item<'i> {
    name: &'i str,
    /// The number of containers (zips, tars or compressed files) that enclose this file; 0 for a
    /// file on disk. A `.tar.gz` counts as one container, not two.
    nesting: usize,
    room: &'i Room,
}

impl<'i> Item<'i> {
    /// Returns this item with its nesting depth increased by one, for reading the members of a
    /// container. Fails if the depth would exceed `MAX_NESTING`. `containers` is the plural noun
    /// for that error message, such as "zips".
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

    /// Records that the file `name` was skipped, and why. If `name` is the very path that the user
    /// gave on the command line, this is an error. A file found inside that path is only listed as
    /// not read.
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

    /// Detects the format of the file `name` from its first bytes, `head`. Returns `None` if the
    /// file should be skipped, because its format is unknown or `--only` excludes it. A zip, tar or
    /// compressed file is never excluded by `--only`, because the patterns may match files inside
    /// it.
    fn wanted_format(&mut self, name: &str, head: &[u8]) -> Option<Format> {
        let format = format::of(head);
        if matches!(format, None | Some(Format::Code(_))) && !self.is_selected(name) {
            return None;
        }
        if format.is_some() {
            // Show only the file name in the progress line, not the whole path. A line that wraps
            // in the terminal cannot be erased afterwards.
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
                // Reading a sparse tar member expands its holes into zeros, so its bytes count
                // toward the decompression limit.
                self.member(Item { name, ..item }, len, &mut item.room.counting(member))
            } else if kind.is_file() || kind.is_contiguous() {
                self.member(Item { name, ..item }, len, &mut member)
            } else {
                Ok(())
            };
            self.keep_error(name, result);
        }
        // Read the stream to its end, so that the decompressor verifies the checksum that follows
        // the tar's last member.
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

    /// Inspects one member of a zip, tar or compressed file. `len` is the member's uncompressed
    /// size, if the container states it.
    ///
    /// Tars and compressed files are read directly from `stream`. Other formats need random access,
    /// so they are copied to an anonymous temporary file. The member's name is never used as a path
    /// on disk.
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
        // Request one byte more than the expected size. That makes the decompressor reach the end
        // of the member, where it verifies the checksum.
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
