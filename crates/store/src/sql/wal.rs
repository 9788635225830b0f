//! Finding damage in SQLite's write-ahead log.
//!
//! SQLite takes the first frame that fails its checksum for the end of the log, and drops all later commits without a
//! word. A crash can tear only the last transaction, since each is synced before the next begins. So a frame that
//! continues a commit, past a frame that fails, proves damage.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use super::sqlite::PAGE;

const HEADER: usize = 32;
const FRAME_HEADER: usize = 24;
/// A longer log is a bulk load under way, which is not worth reading at every start.
const LONGEST: u64 = 16 << 20;

pub fn is_damaged(path: &Path) -> bool {
    // A writer that overtakes the reading looks like damage, but not twice in the same place.
    break_before_commits(path).is_some_and(|found| break_before_commits(path) == Some(found))
}

/// The log's header and the number of its sound frames, if commits are stranded behind them.
fn break_before_commits(path: &Path) -> Option<([u8; HEADER], usize)> {
    let mut log = BufReader::with_capacity(1 << 16, File::open(path).ok()?.take(LONGEST));
    let (mut header, mut frame) = ([0; HEADER], [0; FRAME_HEADER + PAGE]);
    log.read_exact(&mut header).ok()?;
    let big_endian = header[3] & 1 == 1;
    let mut previous = stored(&header[24..]);
    let mut end = (checksum([0, 0], &header[..24], big_endian) != previous).then_some(0);
    let mut follows_commit = false;
    for number in 0.. {
        log.read_exact(&mut frame).ok()?;
        // Frames from before the log last started over have other salts. Damage may have hit one of the two.
        let salts = [8, 12].map(|at| frame[at..at + 4] == header[at + 8..at + 12]);
        let sum = stored(&frame[16..]);
        let sum_of_frame =
            || checksum(checksum(previous, &frame[..8], big_endian), &frame[FRAME_HEADER..], big_endian);
        let continues = salts.contains(&true) && sum_of_frame() == sum;
        match end {
            Some(end) if continues && follows_commit => return Some((header, end)),
            None if !continues || salts.contains(&false) => end = Some(number),
            _ => {}
        }
        (previous, follows_commit) = (sum, frame[4..8] != [0; 4]);
    }
    None
}

fn stored(bytes: &[u8]) -> [u32; 2] {
    let (words, _) = bytes.as_chunks();
    [words[0], words[1]].map(u32::from_be_bytes)
}

fn checksum(start: [u32; 2], bytes: &[u8], big_endian: bool) -> [u32; 2] {
    let word = |bytes| if big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) };
    bytes.as_chunks().0.as_chunks().0.iter().fold(start, |[first, second], &[low, high]| {
        let first = first.wrapping_add(word(low)).wrapping_add(second);
        [first, second.wrapping_add(word(high)).wrapping_add(first)]
    })
}
