//! Reads the kinds of field that a `.mdl` file is made of, within the scene's memory budget.

use glam::{Affine3A, Mat4};
use walld_base::memory::MemoryBudget;

use crate::binary::BinaryReader;
use crate::{Blob, ErrorKind};

const MAX_TEXT_BYTES: u64 = 1 << 16;

pub(super) struct MdlReader<'a> {
    pub binary: BinaryReader,
    pub memory: &'a MemoryBudget,
}

impl<'a> MdlReader<'a> {
    pub fn new(blob: &Blob, memory: &'a MemoryBudget) -> Self {
        Self { binary: BinaryReader::new(blob), memory }
    }

    /// Counts the memory of `count` values against the budget.
    pub fn charge<T>(&self, count: usize) -> Result<(), ErrorKind> {
        Ok(self.memory.charge(count as u64 * size_of::<T>() as u64)?)
    }

    pub fn text(&mut self) -> Result<String, ErrorKind> {
        let bytes = self.binary.until_nul(MAX_TEXT_BYTES)?;
        self.charge::<u8>(bytes.len())?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }

    pub fn number(&mut self) -> Result<f32, ErrorKind> {
        self.binary.array().map(finite_number)
    }

    pub fn index(&mut self) -> Result<usize, ErrorKind> {
        Ok(self.binary.u32()? as usize)
    }

    pub fn matrix(&mut self) -> Result<Affine3A, ErrorKind> {
        let bytes: [u8; 64] = self.binary.array()?;
        Ok(Affine3A::from_mat4(Mat4::from_cols_array(&numbers(&bytes))))
    }

    /// Reads a count of 32 bits. `what` is named in the error if the count is over `limit`.
    pub fn count(&mut self, what: &str, limit: usize) -> Result<usize, ErrorKind> {
        within_limit(self.binary.count(1)? as usize, what, limit)
    }

    /// Reads a count of 16 bits.
    pub fn short_count(&mut self) -> Result<usize, ErrorKind> {
        self.binary.u16().map(usize::from)
    }

    /// Reads the byte that says whether an optional field follows.
    pub fn is_present(&mut self) -> Result<bool, ErrorKind> {
        Ok(self.binary.u8()? != 0)
    }

    pub fn repeat<T>(
        &mut self,
        count: usize,
        mut read: impl FnMut(&mut Self) -> Result<T, ErrorKind>,
    ) -> Result<Vec<T>, ErrorKind> {
        self.charge::<T>(count)?;
        (0..count).map(|_| read(self)).collect()
    }

    /// Reads a length in bytes, and then records of `record_bytes` each that fill it.
    pub fn records<T>(
        &mut self,
        record_bytes: usize,
        (what, limit): (&str, usize),
        decode: impl FnMut(&[u8]) -> T,
    ) -> Result<Vec<T>, ErrorKind> {
        let length = self.binary.count(1)?;
        if !(length as usize).is_multiple_of(record_bytes) {
            return Err(ErrorKind::invalid(format!("its {what} do not fill the space that they have")));
        }
        self.charge::<T>(within_limit(length as usize / record_bytes, what, limit)?)?;
        let _temporary = self.memory.reserve(length.into())?;
        Ok(self.binary.bytes(length)?.chunks_exact(record_bytes).map(decode).collect())
    }

    /// Skips a count of 32 bits, and that many records.
    pub fn skip_list(&mut self, record_bytes: u64) -> Result<usize, ErrorKind> {
        let count = self.binary.u32()?;
        self.binary.skip(u64::from(count) * record_bytes)?;
        Ok(count as usize)
    }
}

pub(super) fn within_limit(count: usize, what: &str, limit: usize) -> Result<usize, ErrorKind> {
    if count > limit { Err(ErrorKind::limit(format!("its count of {what}"), limit)) } else { Ok(count) }
}

/// A number that is not finite becomes 0. Exporters write such tangents where a triangle has no area.
fn finite_number(bytes: [u8; 4]) -> f32 {
    Some(f32::from_le_bytes(bytes)).filter(|number| number.is_finite()).unwrap_or(0.0)
}

/// Decodes the first numbers in `bytes`, which must hold that many.
pub(super) fn numbers<const N: usize>(bytes: &[u8]) -> [f32; N] {
    std::array::from_fn(|index| finite_number(bytes.as_chunks().0[index]))
}

/// Decodes the first integers in `bytes`, which must hold that many.
pub(super) fn integers<const N: usize>(bytes: &[u8]) -> [u32; N] {
    std::array::from_fn(|index| u32::from_le_bytes(bytes.as_chunks().0[index]))
}
