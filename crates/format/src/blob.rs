//! The bytes of one file, wherever they are stored.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::Arc;

use rustix::fs::{MemfdFlags, memfd_create};
use walld_base::cancel::CancelToken;
use walld_base::{limits, text};

use crate::{Error, ErrorKind, InFile};

/// A named range of bytes that is read on demand: a file, an entry of a `.pkg`, or bundled data.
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
}

impl Blob {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let open = || {
            // Opening a FIFO would block until a writer appears.
            if !path.metadata()?.is_file() {
                return Err(ErrorKind::invalid("this is not a regular file"));
            }
            let file = File::open(path)?;
            let len = file.metadata()?.len();
            Ok(Self::new(&path.to_string_lossy(), Storage::File(file.into()), len))
        };
        open().in_file(path.display())
    }

    pub fn from_static(name: &str, bytes: &'static [u8]) -> Self {
        Self::new(name, Storage::Static(bytes), bytes.len() as u64)
    }

    pub fn from_bytes(name: &str, bytes: &[u8]) -> Self {
        Self::new(name, Storage::Memory(bytes.into()), bytes.len() as u64)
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
        if let Storage::File(file) = &self.storage {
            return Ok((file.clone(), self.start));
        }
        let mut file = create_memfd()?;
        io::copy(&mut self.reader(), &mut file)?;
        Ok((file.into(), 0))
    }

    pub fn reader(&self) -> BufReader<BlobReader> {
        BufReader::with_capacity(32 * 1024, BlobReader { blob: self.clone(), position: 0 })
    }

    pub fn bytes(&self) -> Result<Vec<u8>, ErrorKind> {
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

fn create_memfd() -> io::Result<File> {
    Ok(memfd_create("walld-blob", MemfdFlags::CLOEXEC)?.into())
}

/// Reads a [`Blob`] at a position of its own, so that several readers can share one file.
pub struct BlobReader {
    blob: Blob,
    position: u64,
}

impl Read for BlobReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.blob.cancel.as_ref().is_some_and(CancelToken::is_cancelled) {
            return Err(io::Error::other(ErrorKind::Cancelled));
        }
        let position = self.position.min(self.blob.len);
        let wanted = (self.blob.len - position).min(buffer.len() as u64) as usize;
        let buffer = &mut buffer[..wanted];
        let offset = self.blob.start + position;
        let count = match &self.blob.storage {
            Storage::File(file) => file.read_at(buffer, offset)?,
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
