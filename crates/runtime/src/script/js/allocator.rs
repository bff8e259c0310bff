//! The allocator of QuickJS, which counts every block and refuses those that the budget does not allow.

use std::ptr::null_mut;

use rquickjs::allocator::{Allocator, RustAllocator};

use super::budget::Budget;

pub struct LimitedAllocator(pub Budget);

impl LimitedAllocator {
    /// Counts a block, and returns it.
    ///
    /// # Safety
    ///
    /// `block` must be null, or a live block of `RustAllocator`.
    unsafe fn record(&self, block: *mut u8) -> *mut u8 {
        if !block.is_null() {
            // SAFETY: the caller promises that the block is live.
            self.0.record_allocated(unsafe { RustAllocator::usable_size(block) });
        }
        block
    }
}

// SAFETY: every block comes from `RustAllocator` and goes back to it. This type only counts them, and refuses some.
unsafe impl Allocator for LimitedAllocator {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        if !self.0.may_allocate(size) {
            return null_mut();
        }
        // SAFETY: the block has just come from `RustAllocator`.
        unsafe { self.record(RustAllocator.alloc(size)) }
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        if !self.0.may_allocate(count.saturating_mul(size)) {
            return null_mut();
        }
        // SAFETY: the block has just come from `RustAllocator`.
        unsafe { self.record(RustAllocator.calloc(count, size)) }
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        // SAFETY: QuickJS passes only live blocks of this allocator.
        unsafe {
            self.0.record_freed(Self::usable_size(block));
            RustAllocator.dealloc(block);
        }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        // SAFETY: QuickJS passes only live blocks of this allocator.
        let old_size = unsafe { Self::usable_size(block) };
        if size > old_size && !self.0.may_allocate(size - old_size) {
            return null_mut();
        }
        // SAFETY: the old block is live, and the new one has just come from `RustAllocator`.
        let new_block = unsafe { self.record(RustAllocator.realloc(block, size)) };
        if !new_block.is_null() {
            self.0.record_freed(old_size);
        }
        new_block
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        // SAFETY: QuickJS passes only live blocks of this allocator.
        unsafe { RustAllocator::usable_size(block) }
    }
}
