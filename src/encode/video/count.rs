//! Counts the frames in an MP4, a MOV or a WebM from its structure, and so finds one that was cut short.
//!
//! All are trees of parts that state their sizes. In a whole file the parts fill their
//! parent exactly, which a demuxer, being made to play damaged files, does not insist on.

use super::Container;
use std::{
    io::{self, BufReader, ErrorKind::InvalidData, Read, Seek, SeekFrom},
    ops::Range,
};

/// An MP4 box or an EBML element.
struct Part {
    id: u64,
    body: Range<u64>,
}

const fn four_cc(name: &[u8; 4]) -> u64 {
    u32::from_be_bytes(*name) as u64
}

const MEDIA_DATA: u64 = four_cc(b"mdat");
const PATH_TO_SAMPLE_SIZES: [&[u8; 4]; 6] = [b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsz"];

const SEGMENT: u64 = 0x1853_8067;
const CLUSTER: u64 = 0x1f43_b675;
/// A frame is a SimpleBlock, or with alpha a BlockGroup.
const SIMPLE_BLOCK: u64 = 0xa3;
const BLOCK_GROUP: u64 = 0xa0;
const BLOCK: u64 = 0xa1;
/// The first byte of a block of the second track.
const SOUND: u64 = 0x82;

/// The frames of a file with its sound, if any, second. A broken one is `InvalidData` or `UnexpectedEof`.
pub(super) fn frames(file: impl Read + Seek, container: Container) -> io::Result<u64> {
    let mut tree = Tree { file: BufReader::new(file), container };
    let size = tree.file.seek(SeekFrom::End(0))?;
    match container {
        Container::Mp4 | Container::Mov => {
            tree.find(0..size, MEDIA_DATA)?;
            let mut path = PATH_TO_SAMPLE_SIZES.into_iter().map(four_cc);
            let sizes = path.try_fold(0..size, |parent, id| tree.find(parent, id))?;
            // The count follows the flags and the size that all samples may share.
            tree.file.seek(SeekFrom::Start(sizes.start + 8))?;
            tree.number(4)
        }
        Container::WebM => {
            let (segment, mut count) = (tree.find(0..size, SEGMENT)?, 0);
            for cluster in tree.parts(segment)?.into_iter().filter(|part| part.id == CLUSTER) {
                for part in tree.parts(cluster.body)? {
                    let block = match part.id {
                        SIMPLE_BLOCK => part.body,
                        BLOCK_GROUP => tree.find(part.body, BLOCK)?,
                        _ => continue,
                    };
                    tree.file.seek(SeekFrom::Start(block.start))?;
                    count += u64::from(tree.number(1)? != SOUND);
                }
            }
            Ok(count)
        }
    }
}

struct Tree<R> {
    file: BufReader<R>,
    container: Container,
}

impl<R: Read + Seek> Tree<R> {
    fn find(&mut self, parent: Range<u64>, id: u64) -> io::Result<Range<u64>> {
        let found = self.parts(parent)?.into_iter().find(|part| part.id == id);
        Ok(found.ok_or(InvalidData)?.body)
    }

    /// A size that the muxer never came back to fill in is 0 in MP4 and all ones in EBML, and so
    /// fails here like one that passes the end.
    fn parts(&mut self, parent: Range<u64>) -> io::Result<Vec<Part>> {
        let (mut parts, mut start) = (Vec::new(), parent.start);
        while start < parent.end {
            self.file.seek(SeekFrom::Start(start))?;
            let part = match self.container {
                Container::Mp4 | Container::Mov => self.mp4_box(start)?,
                Container::WebM => self.element()?,
            };
            if part.body.end < part.body.start || part.body.end > parent.end {
                return Err(InvalidData.into());
            }
            start = part.body.end;
            parts.push(part);
        }
        Ok(parts)
    }

    fn mp4_box(&mut self, start: u64) -> io::Result<Part> {
        let (size, id) = (self.number(4)?, self.number(4)?);
        let size = if size == 1 { self.number(8)? } else { size };
        Ok(Part { id, body: self.file.stream_position()?..start.saturating_add(size) })
    }

    fn element(&mut self) -> io::Result<Part> {
        let (id, size) = (self.marked_number()?, self.marked_number()?);
        let start = self.file.stream_position()?;
        Ok(Part { id, body: start..start + (size ^ (1 << size.ilog2())) })
    }

    /// A number whose highest set bit tells its length. An ID keeps that bit, and a size does not.
    fn marked_number(&mut self) -> io::Result<u64> {
        let first = self.number(1)?;
        let more = 7 - first.checked_ilog2().ok_or(InvalidData)?;
        Ok(first << (8 * more) | self.number(more as usize)?)
    }

    fn number(&mut self, length: usize) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.file.read_exact(&mut bytes[8 - length..])?;
        Ok(u64::from_be_bytes(bytes))
    }
}
