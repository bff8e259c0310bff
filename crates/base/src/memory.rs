//! Counts the memory that one scene causes against its budget. Whoever is about to allocate asks first.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::limits::{self, MIB};

/// All clones of a budget share one count.
#[derive(Debug, Clone)]
pub struct MemoryBudget(Arc<Account>);

#[derive(Debug)]
struct Account {
    limit: u64,
    used: AtomicU64,
}

/// A part of a budget, which is given back when this is dropped.
#[derive(Debug, Default)]
pub struct Reservation {
    budget: MemoryBudget,
    bytes: AtomicU64,
}

/// A request that did not fit. Both numbers are bytes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct OverBudget {
    /// What the scene would have used in all.
    needed: u64,
    limit: u64,
}

impl MemoryBudget {
    pub fn new(limit: u64) -> Self {
        Self(Arc::new(Account { limit, used: AtomicU64::new(0) }))
    }

    pub fn unlimited() -> Self {
        Self::new(u64::MAX)
    }

    pub fn used(&self) -> u64 {
        self.0.used.load(Relaxed)
    }

    pub fn available(&self) -> u64 {
        self.0.limit.saturating_sub(self.used())
    }

    /// Counts memory that stays for as long as the scene does. A refusal counts nothing.
    pub fn charge(&self, bytes: u64) -> Result<(), OverBudget> {
        let limit = self.0.limit;
        let add = |used: u64| used.checked_add(bytes).filter(|&total| total <= limit || bytes == 0);
        match self.0.used.fetch_update(Relaxed, Relaxed, add) {
            Ok(_) => Ok(()),
            Err(used) => Err(OverBudget { needed: used.saturating_add(bytes), limit }),
        }
    }

    /// Counts memory that is freed before the scene is.
    pub fn reserve(&self, bytes: u64) -> Result<Reservation, OverBudget> {
        self.charge(bytes)?;
        Ok(Reservation { budget: self.clone(), bytes: bytes.into() })
    }

    pub fn empty_reservation(&self) -> Reservation {
        Reservation { budget: self.clone(), bytes: AtomicU64::new(0) }
    }
}

impl Default for MemoryBudget {
    fn default() -> Self {
        Self::new(limits::MEMORY_BUDGET)
    }
}

impl Reservation {
    pub fn bytes(&self) -> u64 {
        self.bytes.load(Relaxed)
    }

    /// Returns the largest size that the reservation could take now.
    pub fn max_bytes(&self) -> u64 {
        self.bytes().saturating_add(self.budget.available())
    }

    /// Changes the size. A refusal changes nothing.
    pub fn resize(&self, bytes: u64) -> Result<(), OverBudget> {
        match bytes.checked_sub(self.bytes()) {
            Some(growth) => {
                self.budget.charge(growth)?;
                self.bytes.fetch_add(growth, Relaxed);
            }
            None => self.record(bytes),
        }
        Ok(())
    }

    /// Changes the size without a check, for a caller that has kept within [`max_bytes`](Self::max_bytes) by itself.
    pub fn record(&self, bytes: u64) {
        let before = self.bytes.swap(bytes, Relaxed);
        // The addition wraps, so it also subtracts.
        self.budget.0.used.fetch_add(bytes.wrapping_sub(before), Relaxed);
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.record(0);
    }
}

impl OverBudget {
    /// Returns the subject of the message.
    pub fn what(self) -> String {
        format!("with it the scene's memory, {} MiB,", self.needed.div_ceil(MIB))
    }

    /// Returns the limit as the message gives it.
    pub fn limit(self) -> String {
        format!("{} MiB (memory_budget in the config)", self.limit / MIB)
    }
}

impl fmt::Display for OverBudget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is over the limit of {}", self.what(), self.limit())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_counts_nothing_and_a_reservation_is_given_back() {
        let budget = MemoryBudget::new(10 * MIB);
        budget.charge(4 * MIB).unwrap();
        let reservation = budget.reserve(5 * MIB).unwrap();
        let refusal = reservation.resize(7 * MIB).unwrap_err().to_string();
        assert!(refusal.contains("11 MiB, is over the limit of 10 MiB"), "{refusal}");
        assert!(budget.charge(u64::MAX).is_err());
        assert_eq!((budget.available(), reservation.max_bytes()), (MIB, 6 * MIB));
        reservation.resize(MIB).unwrap();
        assert_eq!(budget.used(), 5 * MIB);
        drop(reservation);
        assert_eq!(budget.used(), 4 * MIB);
    }
}
