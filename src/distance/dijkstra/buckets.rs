//! Dial's buckets: a priority queue for keys that only rise, and by little, as a ring of lists.

pub(super) struct Buckets {
    ring: Vec<Vec<u32>>,
    /// Of the bucket that was last taken.
    key: u64,
}

impl Buckets {
    /// No key may be more than `rise` over the last that was taken.
    pub(super) fn new(rise: usize) -> Self {
        Self { ring: vec![Vec::new(); (rise + 1).next_power_of_two()], key: 0 }
    }

    /// Empties the queue, for keys from `key` on.
    pub(super) fn restart(&mut self, key: u64) {
        self.ring.iter_mut().for_each(Vec::clear);
        self.key = key;
    }

    #[inline(always)]
    pub(super) fn push(&mut self, key: u64, node: u32) {
        let slot = self.slot(key);
        self.ring[slot].push(node);
    }

    /// Replaces `nodes` with all that have the least key, and returns that.
    pub(super) fn take_least(&mut self, nodes: &mut Vec<u32>) -> Option<u64> {
        let mut keys = self.key..self.key + self.ring.len() as u64;
        self.key = keys.find(|&key| !self.ring[self.slot(key)].is_empty())?;
        self.take_again(nodes);
        Some(self.key)
    }

    /// Replaces `nodes` with those that have come since with the same key.
    pub(super) fn take_again(&mut self, nodes: &mut Vec<u32>) {
        let slot = self.slot(self.key);
        nodes.clear();
        std::mem::swap(nodes, &mut self.ring[slot]);
    }

    /// In nodes. A list's header takes as much as two, three times over.
    pub(super) fn capacity(&self) -> usize {
        self.ring.iter().map(|list| list.capacity() + 2).sum()
    }

    #[inline(always)]
    fn slot(&self, key: u64) -> usize {
        key as usize & (self.ring.len() - 1)
    }
}
