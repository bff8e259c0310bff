//! A list of scenes, and the order in which each round plays them.

use std::cell::{Ref, RefCell};

use walld_base::noise::stable_hash;

#[derive(Debug)]
pub struct Sequence {
    pub items: Vec<String>,
    shuffle: bool,
    /// The daemon asks for the position after every event, which must not sort a large folder each time.
    last_order: RefCell<Order>,
}

#[derive(Debug, Default)]
struct Order {
    round: Option<u32>,
    /// Indices into the items.
    indices: Vec<usize>,
}

impl Sequence {
    pub fn new(items: Vec<String>, shuffle: bool) -> Self {
        Self { items, shuffle, last_order: RefCell::default() }
    }

    /// Finds an item in a round. It was at `last_index`, but files come and go.
    pub fn find(&self, item: &str, round: u32, last_index: usize) -> Option<usize> {
        let order = self.order(round);
        let is_the_item = |&index: &usize| self.items[index] == item;
        if order.get(last_index).is_some_and(is_the_item) {
            return Some(last_index);
        }
        order.iter().position(is_the_item)
    }

    /// Returns the indices of the items in the order of a round.
    pub fn order(&self, round: u32) -> Ref<'_, [usize]> {
        if self.last_order.borrow().round != Some(round) {
            self.last_order.replace(Order { round: Some(round), indices: self.sort(round) });
        }
        Ref::map(self.last_order.borrow(), |order| order.indices.as_slice())
    }

    /// A shuffle sorts by a hash of the names, so that a file that comes or goes leaves the others in their order.
    fn sort(&self, round: u32) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.items.len());
        if self.shuffle && order.len() > 2 {
            order.sort_by_cached_key(|&index| shuffle_key(round, &self.items[index]));
            // No item plays twice in a row.
            let last_of_previous_round = self.items.iter().max_by_key(|item| shuffle_key(round.wrapping_sub(1), item));
            if last_of_previous_round == Some(&self.items[order[0]]) {
                order.swap(0, 1);
            }
        }
        order
    }
}

/// Hashes twice, since FNV gives names that differ only at their ends hashes that lie close together.
pub fn shuffle_key(round: u32, item: &str) -> u64 {
    stable_hash(&format!("{:x}", stable_hash(&format!("{round} {item}"))))
}
