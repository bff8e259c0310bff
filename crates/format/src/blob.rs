//! The bytes of one file, wherever they are stored.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use rustix::fs::{MemfdFlags, memfd_create};
use walld_base::cancel::CancelToken;
use walld_base::{limits, text};

use crate::zip::Inflated;
use crate::{Error, ErrorKind, InFile};

/// A named range of bytes that is read on demand: a file, an entry of an archive, or bundled data.
#[derive(Debug, Clone)]
pub struct Blob {
    name: Arc<str>,
    storage: Storage,
    start: u64,
    len: u64,
    /// Once this is cancelled every read fails, which stops any decoder that reads as it goes.
    cancel: Option<CancelToken>,
}

#[derive(Debug, Clone)]
enum Storage {
    File(Arc<File>),
    Static(&'static [u8]),
    Memory(Arc<[u8]>),
    Inflated(Arc<Inflated>),
}

impl Blob {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let open = || {
            // Opening a FIFO would block until a writer appears.
            if !path.metadata()?.is_file() {
                return Err(ErrorKind::invalid("this is not a regular file"));
            }
            Ok(Self::from_file(&path.to_string_lossy(), File::open(path)?)?)
        };
        open().in_file(path.display())
    }

    pub fn from_file(name: &str, file: File) -> io::Result<Self> {
        let len = file.metadata()?.len();
        Ok(Self::new(name, Storage::File(file.into()), len))
    }

    pub fn from_static(name: &str, bytes: &'static [u8]) -> Self {
        Self::new(name, Storage::Static(bytes), bytes.len() as u64)
    }

    pub fn from_bytes(name: &str, bytes: &[u8]) -> Self {
        Self::new(name, Storage::Memory(bytes.into()), bytes.len() as u64)
    }

    pub(crate) fn from_inflated(name: &str, inflated: Arc<Inflated>) -> Self {
        let len = inflated.len;
        Self::new(name, Storage::Inflated(inflated), len)
    }

    /// Copies the bytes to a memfd, which [`to_file`](Self::to_file) can then hand out without another copy.
    pub(crate) fn in_memfd(name: &str, bytes: &[u8]) -> io::Result<Self> {
        let mut file = create_memfd()?;
        file.write_all(bytes)?;
        Ok(Self::new(name, Storage::File(file.into()), bytes.len() as u64))
    }

    fn new(name: &str, storage: Storage, len: u64) -> Self {
        Self { name: name.into(), storage, start: 0, len, cancel: None }
    }

    /// Makes the reads of this blob, and of its slices and clones, fail once `cancel` is cancelled.
    pub fn with_cancel(self, cancel: CancelToken) -> Self {
        Self { cancel: Some(cancel), ..self }
    }

    pub(crate) fn check_cancelled(&self) -> io::Result<()> {
        let is_cancelled = self.cancel.as_ref().is_some_and(CancelToken::is_cancelled);
        if is_cancelled { Err(io::Error::other(ErrorKind::Cancelled)) } else { Ok(()) }
    }

    /// Returns a copy in memory, with more bytes at its end.
    pub(crate) fn with_suffix(&self, suffix: &[u8]) -> Result<Self, ErrorKind> {
        let mut bytes = self.bytes()?;
        bytes.extend_from_slice(suffix);
        Ok(Self { start: 0, len: bytes.len() as u64, storage: Storage::Memory(bytes.into()), ..self.clone() })
    }

    /// Returns the name that messages use for the file.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn with_name(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Returns a part of the blob, without reading it.
    pub fn slice(&self, start: u64, len: u64) -> Result<Self, ErrorKind> {
        if start.checked_add(len).is_none_or(|end| end > self.len) {
            return Err(ErrorKind::truncated());
        }
        Ok(Self { start: self.start + start, len, ..self.clone() })
    }

    /// Returns a file that holds the bytes, and their offset in it. Bytes in memory are copied to a memfd.
    pub fn to_file(&self) -> io::Result<(Arc<File>, u64)> {
        match &self.storage {
            Storage::File(file) => return Ok((file.clone(), self.start)),
            Storage::Inflated(inflated) => return Ok((inflated.file_up_to(self.start + self.len, self)?, self.start)),
            Storage::Static(_) | Storage::Memory(_) => {}
        }
        let mut file = create_memfd()?;
        io::copy(&mut self.reader(), &mut file)?;
        Ok((file.into(), 0))
    }

    pub fn reader(&self) -> BufReader<BlobReader> {
        BufReader::with_capacity(32 * 1024, BlobReader { blob: self.clone(), position: 0 })
    }

    pub fn bytes(&self) -> Result<Vec<u8>, ErrorKind> {
        if let Storage::Inflated(inflated) = &self.storage {
            // A compressed file can claim any length, so the budget is asked before that is allocated.
            inflated.file_up_to(0, self)?;
        }
        let mut bytes = vec![0; self.len as usize];
        self.reader().read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// Reads the blob as a text file, unless it is over the size limit for those.
    pub fn text(&self) -> Result<String, Error> {
        if self.len > limits::TEXT_FILE_BYTES {
            let mib = |bytes: u64| format!("{} MiB", bytes.div_ceil(limits::MIB));
            let too_large = ErrorKind::limit(format!("its size, {},", mib(self.len)), mib(limits::TEXT_FILE_BYTES));
            return Err(too_large).in_file(self.name());
        }
        Ok(text::decode(&self.bytes().in_file(self.name())?))
    }
}

pub(crate) fn create_memfd() -> io::Result<File> {
    Ok(memfd_create("walld-blob", MemfdFlags::CLOEXEC)?.into())
}

/// Reads a [`Blob`] at a position of its own, so that several readers can share one file.
#[derive(Debug)]
pub struct BlobReader {
    blob: Blob,
    position: u64,
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.blob.check_cancelled()?;
        let position = self.position.min(self.blob.len);
        let wanted = (self.blob.len - position).min(buffer.len() as u64) as usize;
        let buffer = &mut buffer[..wanted];
        let offset = self.blob.start + position;
        let count = match &self.blob.storage {
            Storage::File(file) => file.read_at(buffer, offset)?,
            Storage::Inflated(inflated) => {
                inflated.file_up_to(offset + wanted as u64, &self.blob)?.read_at(buffer, offset)?
            }
            Storage::Static(bytes) => (&bytes[offset as usize..]).read(buffer)?,
            Storage::Memory(bytes) => (&bytes[offset as usize..]).read(buffer)?,
        };
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
            SeekFrom::End(offset) => self.blob.len.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
