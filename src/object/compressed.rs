//! The bundles that `--offload-compress` writes: a header, and a zlib or zstd stream.

use std::io::{self, Read, Write};
use std::ops::Range;

use super::container::{ObjectFault, integer};

pub const COMPRESSED_MAGIC: &[u8] = b"CCOB";

/// The most that one bundle may unpack to. Only one is held at a time.
const MAX_UNPACKED_BYTES: u64 = 4 << 30;
/// The header ends with so much of the MD5 sum of the unpacked bundle.
const HASH_BYTES: usize = 8;
/// Clang's default is 3. The later ones are tried only if the earlier do not fit, as they are slow.
const ZSTD_LEVELS: [i32; 3] = [7, 19, 22];
/// Opens a zstd frame that decoders pass over. Its length follows.
const SKIPPABLE_FRAME: [u8; 4] = 0x184d_2a50_u32.to_le_bytes();
const SKIPPABLE_HEADER_BYTES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Packing {
    Zlib,
    Zstd,
}

/// What the header says. Places count from the start of the file.
struct Compressed {
    packing: Packing,
    unpacked_bytes: u64,
    stream_start: usize,
    /// Version 1 does not state it.
    end: Option<usize>,
}

impl Compressed {
    /// Version 2 adds the packed size, and version 3 widens both sizes.
    fn read(file: &[u8], start: usize) -> Result<Compressed, ObjectFault> {
        let mut rest = &file[start + COMPRESSED_MAGIC.len()..];
        let mut field = |width| integer(&mut rest, width).ok_or_else(|| damaged(start));
        let unsupported = |what: &str| Err(ObjectFault::Unsupported(about(start, what)));
        let version = field(2)?;
        if version > 3 {
            return unsupported(&format!("is of the unknown version {version}"));
        }
        let packing = match field(2)? {
            0 => Packing::Zlib,
            1 => Packing::Zstd,
            _ => return unsupported("is packed with neither zlib nor zstd"),
        };
        let width = if version < 3 { 4 } else { 8 };
        let packed_bytes = if version > 1 { Some(field(width)?) } else { None };
        let unpacked_bytes = field(width)?;
        field(HASH_BYTES)?;
        let end = packed_bytes.map(|bytes| start.saturating_add(bytes as usize));
        Ok(Compressed { packing, unpacked_bytes, stream_start: file.len() - rest.len(), end })
    }

    /// The bytes that a new stream may take.
    fn room(&self, file: &[u8]) -> Option<Range<usize>> {
        let stream = &file[self.stream_start..];
        let length = match (self.end, self.packing) {
            (Some(end), _) => end.checked_sub(self.stream_start)?,
            (None, Packing::Zstd) => zstd::zstd_safe::find_frame_compressed_size(stream).ok()?,
            (None, Packing::Zlib) => {
                let mut decoder = flate2::bufread::ZlibDecoder::new(stream);
                io::copy(&mut decoder, &mut io::sink()).ok()?;
                decoder.total_in() as usize
            }
        };
        (length <= stream.len()).then(|| self.stream_start..self.stream_start + length)
    }
}

fn about(start: usize, what: &str) -> String {
    format!("the compressed bundle at byte {start} {what}")
}

fn damaged(start: usize) -> ObjectFault {
    ObjectFault::Damaged(about(start, "is cut off or damaged"))
}

/// The contents of the bundle whose magic lies at `start`.
pub fn unpack(file: &[u8], start: usize) -> Result<Vec<u8>, ObjectFault> {
    let Compressed { packing, unpacked_bytes, stream_start, .. } = Compressed::read(file, start)?;
    if unpacked_bytes > MAX_UNPACKED_BYTES {
        let limit = MAX_UNPACKED_BYTES >> 30;
        let message = about(start, &format!("unpacks to over the limit of {limit} GiB"));
        return Err(ObjectFault::Damaged(message));
    }
    let stream = &file[stream_start..];
    let decoder: Box<dyn Read> = match packing {
        Packing::Zlib => Box::new(flate2::bufread::ZlibDecoder::new(stream)),
        Packing::Zstd => {
            Box::new(zstd::Decoder::with_buffer(stream).map_err(|_| damaged(start))?.single_frame())
        }
    };
    let mut bundle = Vec::new();
    match decoder.take(unpacked_bytes + 1).read_to_end(&mut bundle) {
        Ok(size) if size as u64 == unpacked_bytes => Ok(bundle),
        _ => Err(damaged(start)),
    }
}

/// Where the bundle at `start` ends in the file.
pub fn packed_end(file: &[u8], start: usize) -> Option<usize> {
    Some(Compressed::read(file, start).ok()?.room(file)?.end)
}

/// Gives the bundle at `start` new contents of the same size. It keeps its packed size too, since
/// tools find the next bundle by that.
pub fn repack(file: &mut [u8], start: usize, bundle: &[u8]) -> Result<(), ObjectFault> {
    let header = Compressed::read(file, start)?;
    let room = header.room(file).ok_or_else(|| damaged(start))?;
    let stream = match header.packing {
        Packing::Zlib => zlib_stream(bundle, room.len()),
        Packing::Zstd => ZSTD_LEVELS.iter().find_map(|&it| zstd_stream(bundle, it, room.len())),
    };
    let mut stream =
        stream.ok_or_else(|| ObjectFault::Unsupported(about(start, "would no longer fit")))?;
    stream.resize(room.len(), 0);
    file[room.start - HASH_BYTES..room.start].copy_from_slice(&md5::compute(bundle)[..HASH_BYTES]);
    file[room].copy_from_slice(&stream);
    Ok(())
}

/// A decoder stops at its end, so zeros may follow it.
fn zlib_stream(bundle: &[u8], room: usize) -> Option<Vec<u8>> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(bundle).ok()?;
    encoder.finish().ok().filter(|stream| stream.len() <= room)
}

/// LLVM's decoder reads all of the room, so what is left over opens as a frame to be skipped.
fn zstd_stream(bundle: &[u8], level: i32, room: usize) -> Option<Vec<u8>> {
    let mut encoder = zstd::bulk::Compressor::new(level).ok()?;
    // The code objects of one bundle are much alike, but lie far apart.
    encoder.long_distance_matching(true).ok()?;
    let mut stream = encoder.compress(bundle).ok()?;
    let spare = room.checked_sub(stream.len())?;
    if spare > 0 {
        let skipped = u32::try_from(spare.checked_sub(SKIPPABLE_HEADER_BYTES)?).ok()?;
        stream.extend([SKIPPABLE_FRAME, skipped.to_le_bytes()].concat());
    }
    Some(stream)
}
