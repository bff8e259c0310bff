//! Unpacks one compressed file of a zip archive into a memfd, only as far as it is read.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::sync::Arc;

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use parking_lot::Mutex;
use walld_base::memory::{MemoryBudget, Reservation};

use crate::blob::create_memfd;
use crate::{Blob, BlobReader, ErrorKind};

const STEP_BYTES: u64 = 256 * 1024;

#[derive(Debug)]
pub struct Inflated {
    compressed: Blob,
    pub len: u64,
    checksum: u32,
    memory: Reservation,
    /// This is `None` until the first read.
    progress: Mutex<Option<Progress>>,
}

#[derive(Debug)]
struct Progress {
    decoder: CrcReader<DeflateDecoder<BufReader<BlobReader>>>,
    file: Arc<File>,
    len: u64,
    is_damaged: bool,
}

impl Inflated {
    pub fn new(compressed: Blob, len: u64, checksum: u32, memory: &MemoryBudget) -> Self {
        Self { compressed, len, checksum, memory: memory.empty_reservation(), progress: Mutex::default() }
    }

    /// Returns a file that holds the bytes up to `end` at least. `reader` is checked for a cancel along the way.
    pub fn file_up_to(&self, end: u64, reader: &Blob) -> io::Result<Arc<File>> {
        // The whole length is counted before the first byte, so that a file that is too large is refused at once.
        let mut guard = self.progress.lock();
        self.memory.resize(self.len).map_err(|refusal| io::Error::other(ErrorKind::from(refusal)))?;
        let progress = match &mut *guard {
            Some(progress) => progress,
            None => {
                let decoder = CrcReader::new(DeflateDecoder::new(self.compressed.reader()));
                guard.insert(Progress { decoder, file: create_memfd()?.into(), len: 0, is_damaged: false })
            }
        };
        while progress.len < end.min(self.len) && !progress.is_damaged {
            reader.check_cancelled()?;
            let mut bytes = vec![0; STEP_BYTES.min(self.len - progress.len) as usize];
            progress.is_damaged =
                progress.decoder.read_exact(&mut bytes).and_then(|()| progress.file.write_all(&bytes)).is_err();
            progress.len += bytes.len() as u64;
            progress.is_damaged |= progress.len == self.len && progress.decoder.crc().sum() != self.checksum;
        }
        if progress.is_damaged {
            return Err(io::Error::other("its zip file is damaged; download that again"));
        }
        Ok(progress.file.clone())
    }
}
