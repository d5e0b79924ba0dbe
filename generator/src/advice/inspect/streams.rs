//! Decompresses gzip, bzip2, xz and zstd. A file may hold several compressed streams in a row, as
//! pzstd and pbzip2 write them, and may be padded with zeros, as tar does when it writes to a pipe.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

use bzip2::bufread::BzDecoder;
use flate2::bufread::GzDecoder;
use lzma_rust2::XzReader;

use super::format::Packing;
use super::room::past_limit;

/// The base-2 logarithm of the largest zstd window or xz dictionary, which is 1 GiB. The
/// decompressor keeps that much of its output in memory.
const MAX_WINDOW_LOG: u32 = 30;

/// The decompressor of one stream. It reads no byte past the end of that stream.
enum Decoder<R: BufRead> {
    Gzip(Box<GzDecoder<R>>),
    Bzip2(BzDecoder<R>),
    Xz(Box<XzReader<R>>),
    Zstd(zstd::Decoder<'static, R>),
}

impl<R: BufRead> Decoder<R> {
    fn new(packing: Packing, input: R) -> io::Result<Decoder<R>> {
        Ok(match packing {
            Packing::Gzip => Decoder::Gzip(Box::new(GzDecoder::new(input))),
            Packing::Bzip2 => Decoder::Bzip2(BzDecoder::new(input)),
            Packing::Xz => {
                // The limit is in KiB, and also covers the decompressor's small buffers.
                let limit = (1 << (MAX_WINDOW_LOG - 10)) + 1024;
                Decoder::Xz(Box::new(XzReader::new_mem_limit(input, false, limit)))
            }
            Packing::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(input)?.single_frame();
                decoder.window_log_max(MAX_WINDOW_LOG)?;
                Decoder::Zstd(decoder)
            }
        })
    }

    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let too_large = |what: &str| {
            let gib = 1 << (MAX_WINDOW_LOG - 30);
            past_limit(format!("its {what} is larger than the limit of {gib} GiB; unpack it first"))
        };
        match self {
            Decoder::Gzip(decoder) => decoder.read(buffer),
            Decoder::Bzip2(decoder) => decoder.read(buffer),
            Decoder::Xz(decoder) => decoder.read(buffer).map_err(|error| match error.kind() {
                ErrorKind::OutOfMemory => too_large("xz dictionary"),
                _ => error,
            }),
            // The zstd crate gives only the text of an error, not its code.
            Decoder::Zstd(decoder) => decoder.read(buffer).map_err(|error| {
                let is_window = error.to_string().contains("requires too much memory");
                if is_window { too_large("zstd window") } else { error }
            }),
        }
    }

    fn into_input(self) -> R {
        match self {
            Decoder::Gzip(decoder) => decoder.into_inner(),
            Decoder::Bzip2(decoder) => decoder.into_inner(),
            Decoder::Xz(decoder) => decoder.into_inner(),
            Decoder::Zstd(decoder) => decoder.finish(),
        }
    }
}

/// The decompressed contents of all the streams of one file.
pub struct Unpacked<R: Read> {
    packing: Packing,
    /// `None` after the last stream.
    decoder: Option<Decoder<BufReader<R>>>,
}

impl<R: Read> Unpacked<R> {
    pub fn new(packing: Packing, input: R) -> io::Result<Unpacked<R>> {
        let input = BufReader::with_capacity(128 << 10, input);
        Ok(Unpacked { packing, decoder: Some(Decoder::new(packing, input)?) })
    }
}

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = self.decoder.as_mut().filter(|_| !buffer.is_empty()) {
            let count = decoder.read(buffer)?;
            if count > 0 {
                return Ok(count);
            }
            if let Some(mut input) = self.decoder.take().map(Decoder::into_input)
                && skip_zeros(&mut input)?
            {
                self.decoder = Some(Decoder::new(self.packing, input)?);
            }
        }
        Ok(0)
    }
}

/// Skips the zero bytes at the start of `input`. Returns whether anything follows them.
fn skip_zeros(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let available = input.fill_buf()?;
        let zeros = available.iter().take_while(|byte| **byte == 0).count();
        if zeros == 0 {
            return Ok(!available.is_empty());
        }
        input.consume(zeros);
    }
}
