//! Reads the fields of a binary file.

use std::io::{BufRead, BufReader, Read};
use std::ops::Range;

use crate::blob::BlobReader;
use crate::{Blob, ErrorKind};

/// Reads little-endian fields in order, and rejects any length that the rest of the file cannot hold.
pub struct BinaryReader {
    reader: BufReader<BlobReader>,
    position: u64,
    len: u64,
}

impl BinaryReader {
    pub fn new(blob: &Blob) -> Self {
        Self { reader: blob.reader(), position: 0, len: blob.len() }
    }

    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn remaining(&self) -> u64 {
        self.len - self.position
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N], ErrorKind> {
        let mut bytes = [0; N];
        self.reader.read_exact(&mut bytes)?;
        self.position += N as u64;
        Ok(bytes)
    }

    pub fn u8(&mut self) -> Result<u8, ErrorKind> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16, ErrorKind> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32, ErrorKind> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64, ErrorKind> {
        self.array().map(u64::from_le_bytes)
    }

    pub fn i32(&mut self) -> Result<i32, ErrorKind> {
        self.array().map(i32::from_le_bytes)
    }

    pub fn f32(&mut self) -> Result<f32, ErrorKind> {
        self.array().map(f32::from_le_bytes)
    }

    /// Reads the number of records that follow, and checks that so many of at least `min_record_bytes` can fit.
    pub fn count(&mut self, min_record_bytes: u64) -> Result<u32, ErrorKind> {
        let count = self.u32()?;
        self.require(u64::from(count) * min_record_bytes)?;
        Ok(count)
    }

    pub fn bytes(&mut self, len: u32) -> Result<Vec<u8>, ErrorKind> {
        self.require(len.into())?;
        let mut bytes = vec![0; len as usize];
        self.reader.read_exact(&mut bytes)?;
        self.position += u64::from(len);
        Ok(bytes)
    }

    /// Reads the bytes before the next NUL, which must come within `max_len` bytes.
    pub fn until_nul(&mut self, max_len: u64) -> Result<Vec<u8>, ErrorKind> {
        let mut bytes = Vec::new();
        self.position += self.reader.by_ref().take(max_len).read_until(0, &mut bytes)? as u64;
        match bytes.pop() {
            Some(0) => Ok(bytes),
            _ => Err(ErrorKind::invalid("a text in it has no end")),
        }
    }

    /// Skips `len` bytes, and returns their range in the blob.
    pub fn skip(&mut self, len: u64) -> Result<Range<u64>, ErrorKind> {
        self.require(len)?;
        self.reader.seek_relative(len as i64)?;
        self.position += len;
        Ok(self.position - len..self.position)
    }

    fn require(&self, len: u64) -> Result<(), ErrorKind> {
        if len > self.remaining() { Err(ErrorKind::truncated()) } else { Ok(()) }
    }
}
