//! Reads one file on disk for `inspect`. If the file is a container (a zip such as a wheel, a tar,
//! or a compressed file), its members are unpacked and searched for GPU code recursively.

use std::collections::HashMap;
use std::env;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::Path;

use itertools::Itertools;
use zip::{SUPPORTED_COMPRESSION_METHODS, ZipArchive};

use super::format::{self, Format, HEAD_BYTES, Packing};
use super::links::{Links, Listing, MAX_PATH_BYTES, too_many_names};
use super::room::{HeaderAllowance, MAX_MEMBER_BYTES, Room};
use super::sparse::Sparse;
use super::streams::Unpacked;
use super::{Selection, code, names};
use crate::advice::answer::{CodeFile, Found, Processor};
use crate::advice::fatbin::{Span, damaged};
use crate::support::terminal::{Progress, printable};

const MAX_NESTING: usize = 3;

/// The most names that links may give one member of an archive, counting those of the archives
/// around it.
const MAX_MEMBER_NAMES: usize = 4096;

pub struct Reader<'o> {
    only: &'o Selection,
    pub found: Found,
    progress: Progress,
    /// The links inside the archives of the current file on disk, by each archive's first name. An
    /// archive is here only if its links can change the answer.
    links: HashMap<String, Links>,
}

/// A file that is being inspected: either a file on disk, or a member of a zip, tar or compressed
/// file.
#[derive(Clone, Copy)]
struct Item<'i> {
    /// The file's path, followed by the other paths that links give it.
    names: &'i [String],
    /// The number of containers (zips, tars or compressed files) that enclose this file; 0 for a
    /// file on disk. A `.tar.gz` counts as one container, not two.
    nesting: usize,
    room: &'i Room,
    /// The processor that the enclosing wheel is for, if its name says so.
    processor: Option<Processor>,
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
        let processor = names::processor_of_wheel(&self.names[0]).or(self.processor);
        Ok(Item { nesting: self.nesting + 1, processor, ..self })
    }
}

impl<'o> Reader<'o> {
    /// Starts the search under `path`, a path of the command line.
    pub fn new(path: String, only: &'o Selection) -> Reader<'o> {
        let found = Found { path, ..Found::default() };
        Reader { only, found, progress: Progress::new("reading".to_owned()), links: HashMap::new() }
    }

    /// Records the error in `result`, if any, for the file with these `names`.
    pub fn keep_error(&mut self, names: &[String], result: io::Result<()>) {
        if let Err(cause) = result {
            let name = self.only.first_match(names).unwrap_or(&names[0]);
            self.found.unreadable.push(printable(&format!("cannot read {name}: {cause}")));
        }
    }

    /// Records that a file cannot be searched, if it might stand for GPU code. `why_suspect` is
    /// given each of the file's `names`, and returns the cause if the file matters under that name.
    /// `is_container` says that the file's content is that of an archive or a compressed file.
    fn leave_out(
        &mut self,
        names: &[String],
        is_container: bool,
        why_suspect: impl Fn(&str) -> Option<String>,
    ) {
        let suspect = names.iter().filter_map(|name| Some((name.clone(), why_suspect(name)?)));
        let (selected, others): (Vec<_>, Vec<_>) =
            suspect.partition(|(name, _)| self.only.matches(name));
        match selected.into_iter().next() {
            // `--only` is no way out for a path that the user gave on the command line.
            Some((name, cause)) if name == self.found.path => {
                self.keep_error(&[name], Err(io::Error::other(cause)));
            }
            Some(selected) => self.found.not_read.push(selected),
            None => self.found.excluded.extend(others.into_iter().find(|(name, _)| {
                (is_container || names::is_archive(name)) && self.only.may_match_inside(name)
            })),
        }
    }

    /// Records a link that leads to nothing, if it is named like a file with GPU code.
    pub fn dangling_link(&mut self, names: &[String]) {
        let cause = "it is a link to nothing";
        self.leave_out(names, false, |name| names::is_code(name).then(|| cause.to_owned()));
    }

    /// Detects the format of a file from its first bytes, `head`. Returns `None` if the file should
    /// be skipped, because its format is unknown or `--only` excludes it. A zip, tar or compressed
    /// file need not match `--only` itself, because the patterns may match files inside it.
    ///
    /// `rest` gives the bytes after `head`. It is read only if the file is skipped.
    fn wanted_format(
        &mut self,
        names: &[String],
        head: &[u8],
        rest: &mut dyn Read,
    ) -> io::Result<Option<Format>> {
        let Some(format) = format::of(head) else {
            if format::is_installer(head, rest)? {
                let cause = "it is a script with an appended archive; unpack or install it first";
                self.leave_out(names, true, |_| Some(cause.to_owned()));
            } else {
                let is_container = format::unread_container(head).is_some();
                self.leave_out(names, is_container, |name| format::why_suspect(name, head));
            }
            return Ok(None);
        };
        let name = match format {
            Format::Code(_) => self.only.first_match(names),
            _ => names.iter().find(|name| self.only.may_match_inside(name)),
        };
        let Some(name) = name else { return Ok(None) };
        // Show only the file name in the progress line, not the whole path. A line that wraps in
        // the terminal cannot be erased afterwards.
        let last = name.rsplit(['/', '\\']).next().unwrap_or(name);
        self.progress.show(format_args!("{:.60}", printable(last)));
        Ok(Some(format))
    }

    /// Searches the file at `path`, which is known by all of `names`.
    pub fn on_disk(&mut self, path: &Path, names: &[String]) -> io::Result<()> {
        if !names.iter().any(|name| self.only.may_match_inside(name)) {
            return Ok(());
        }
        let file = File::open(path)?;
        let span = Span::whole(&file)?;
        let head = span.head(HEAD_BYTES)?;
        let mut rest = span.after(head.len() as u64)?;
        let Some(format) = self.wanted_format(names, &head, &mut rest)? else { return Ok(()) };
        let search = |reader: &mut Reader<'_>| {
            let room = &Room::for_file(span.len);
            reader.file(Item { names, nesting: 0, room, processor: None }, format, &file)
        };
        // A link may come after the member that it names, and a compressed tar cannot be read
        // backwards. So if the first pass finds links that matter, a second pass replaces it.
        self.links.clear();
        let before = self.found.lengths();
        let mut result = search(self);
        if !self.links.is_empty() {
            self.found.truncate(before);
            result = search(self);
        }
        result
    }

    fn file(&mut self, item: Item<'_>, format: Format, file: &File) -> io::Result<()> {
        let span = Span::whole(file)?;
        match format {
            Format::Code(format) => {
                let name = self.only.first_match(item.names).unwrap_or(&item.names[0]);
                let binaries = code::read(format, span)?;
                self.found.files.extend(CodeFile::new(name, binaries, item.processor));
                Ok(())
            }
            Format::Zip => self.zip(item.inside("zips")?, file),
            Format::Tar => self.tar(item.inside("tarballs")?, &mut BufReader::new(span)),
            Format::Packed(packing) => self.packed(item, packing, &mut BufReader::new(span)),
        }
    }

    /// Returns every path of the member that the `archive` calls `member`.
    fn names_of(&self, archive: Item<'_>, member: &str) -> io::Result<Vec<String>> {
        let links = self.links.get(&archive.names[0]);
        let others = links.map_or(&[][..], |links| links.other_names(member));
        // Without `--only`, the other paths of the archive itself cannot change the answer.
        let outer = if self.only.is_everything() { &archive.names[..1] } else { archive.names };
        if outer.len() * (others.len() + 1) > MAX_MEMBER_NAMES {
            let message =
                format!("links give a member more than the limit of {MAX_MEMBER_NAMES} names");
            return Err(io::Error::other(message));
        }
        let inner = [member].into_iter().chain(others.iter().map(String::as_str));
        Ok(inner
            .cartesian_product(outer)
            .map(|(inner, outer)| format!("{outer}/{inner}"))
            .collect())
    }

    /// Resolves the links of an `archive` that has been read to its end. Reports those that lead
    /// nowhere, and keeps the others for a second pass if they can change the answer.
    fn follow_links(&mut self, archive: Item<'_>, listing: &Listing) -> io::Result<()> {
        let links = listing.links(!self.only.is_everything());
        for link in &links.dangling {
            self.dangling_link(&self.names_of(archive, link)?);
        }
        for link in &links.past_limit {
            self.keep_error(&self.names_of(archive, link)?, Err(too_many_names()));
        }
        let matters = |(path, link): (&String, &String)| {
            !self.only.is_everything() || (names::is_code(link) && !names::is_code(path))
        };
        if links.pairs().any(matters) {
            self.links.insert(archive.names[0].clone(), links);
        }
        Ok(())
    }

    fn zip(&mut self, item: Item<'_>, file: &File) -> io::Result<()> {
        let mut zip = ZipArchive::new(BufReader::new(file)).map_err(damaged)?;
        let mut listing = Listing::default();
        for index in 0..zip.len() {
            let inside = zip.name_for_index(index).transpose().map_err(damaged)?;
            let inside = inside.unwrap_or_default().to_string();
            let names = &self.names_of(item, &inside)?;
            let is_unread = zip.by_index_raw(index).is_ok_and(|member| {
                member.encrypted() || !SUPPORTED_COMPRESSION_METHODS.contains(&member.compression())
            });
            let result = match zip.by_index(index) {
                _ if inside.ends_with('/') => Ok(()),
                _ if is_unread => {
                    let cause = "it is encrypted, or not packed with deflate, bzip2 or zstd; \
                                 unpack it first";
                    listing.add_file(&inside);
                    self.leave_out(names, false, |name| {
                        (!names::is_data(name)).then(|| cause.to_owned())
                    });
                    Ok(())
                }
                Ok(member) if member.is_symlink() => {
                    let mut target = Vec::new();
                    let read = member.take(MAX_PATH_BYTES as u64 + 1).read_to_end(&mut target);
                    listing.add_symbolic_link(&inside, text(&target));
                    read.map(drop).map_err(damaged)
                }
                Ok(member) => {
                    listing.add_file(&inside);
                    let len = Some(member.size());
                    self.member(Item { names, ..item }, len, &mut item.room.counting(member))
                }
                Err(error) => Err(io::Error::other(error)),
            };
            self.keep_error(names, result);
        }
        self.follow_links(item, &listing)
    }

    fn tar(&mut self, item: Item<'_>, stream: &mut dyn Read) -> io::Result<()> {
        let allowance = HeaderAllowance::new();
        let mut tar = tar::Archive::new(allowance.guarding(NoEnd(&mut *stream)));
        let mut listing = Listing::default();
        for member in tar.entries()? {
            let mut member = member?;
            allowance.renew_after(&member)?;
            let kind = member.header().entry_type();
            let inside = text(&member.path_bytes());
            let target = text(&member.link_name_bytes().unwrap_or_default());
            if kind.is_symlink() {
                listing.add_symbolic_link(&inside, target);
            } else if kind.is_hard_link() {
                listing.add_hard_link(&inside, &target);
            } else if kind.is_file() || kind.is_contiguous() || kind.is_gnu_sparse() {
                let mut sparse = Sparse::of(&mut member)?;
                let inside =
                    sparse.as_mut().and_then(|sparse| sparse.name.take()).unwrap_or(inside);
                // The oldest tars store a directory as a file whose name ends in a slash.
                if inside.ends_with('/') && member.size() == 0 {
                    continue;
                }
                listing.add_file(&inside);
                let names = &self.names_of(item, &inside)?;
                let result = self.tar_member(Item { names, ..item }, member, sparse);
                self.keep_error(names, result);
            }
        }
        // Read the stream to its end, so that the decompressor verifies the checksum that follows
        // the tar's last member.
        io::copy(stream, &mut io::sink())?;
        self.follow_links(item, &listing)
    }

    /// Inspects one file in a tar. The holes of a sparse file are read as zeros, so its bytes count
    /// toward the decompression limit.
    fn tar_member(
        &mut self,
        item: Item<'_>,
        mut member: tar::Entry<'_, impl Read>,
        sparse: Option<Sparse>,
    ) -> io::Result<()> {
        let len = Some(sparse.as_ref().map_or(member.size(), |sparse| sparse.len));
        if let Some(sparse) = sparse {
            self.member(item, len, &mut item.room.counting(sparse.expand(member)?))
        } else if member.header().entry_type().is_gnu_sparse() {
            self.member(item, len, &mut item.room.counting(member))
        } else {
            self.member(item, len, &mut member)
        }
    }

    fn packed(
        &mut self,
        item: Item<'_>,
        packing: Packing,
        stream: &mut dyn Read,
    ) -> io::Result<()> {
        let item = item.inside("tarballs")?;
        let mut unpacked = item.room.counting(Unpacked::new(packing, stream)?);
        let head = match head_of(&mut unpacked) {
            // Packages ship damaged data files for their own tests.
            Err(_) if item.names.iter().all(|name| names::is_data(name)) => return Ok(()),
            head => head?,
        };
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
        let Some(format) = self.wanted_format(item.names, &head, stream)? else { return Ok(()) };
        let mut whole = head.chain(stream);
        match format {
            Format::Tar => return self.tar(item.inside("tarballs")?, &mut whole),
            Format::Packed(packing) => return self.packed(item, packing, &mut whole),
            Format::Zip | Format::Code(_) => {}
        }
        item.room.check(len.unwrap_or(0))?;
        let file = tempfile::tempfile().map_err(blame_temporary_folder)?;
        let mut writer = BufWriter::with_capacity(1 << 20, Temporary(&file));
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

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The bytes of a tar, for which reaching the end is an error. A whole tar ends with a block of
/// zeros, at which the `tar` crate stops reading. Without this, the crate would take a tar that was
/// cut between two members for a whole one.
struct NoEnd<'s>(&'s mut dyn Read);

impl Read for NoEnd<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.read(buffer)? {
            0 if !buffer.is_empty() => Err(damaged("the tar ends before its end marker")),
            count => Ok(count),
        }
    }
}

/// A temporary file whose write errors, such as a full disk, name the temporary folder.
struct Temporary<'f>(&'f File);

impl Write for Temporary<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).map_err(blame_temporary_folder)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush().map_err(blame_temporary_folder)
    }
}

fn blame_temporary_folder(cause: io::Error) -> io::Error {
    let folder = env::temp_dir();
    io::Error::other(format!("the temporary folder {} is at fault: {cause}", folder.display()))
}
