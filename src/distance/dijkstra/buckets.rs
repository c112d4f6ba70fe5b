//! Dial's buckets: a priority queue for keys that only rise, and by little, as a ring of lists.

pub(super) struct Buckets {
    ring: Vec<Vec<u32>>,
    /// Of the bucket that was last taken.
    key: u64,
    /// In nodes. With heavy weights the ring is too long to go round for these.
    len: usize,
    capacity: usize,
}

impl Buckets {
    /// No key may be more than `rise` over the last that was taken.
    pub(super) fn new(rise: usize) -> Self {
        let ring = vec![Vec::new(); (rise + 1).next_power_of_two()];
        // A list's header takes as much as two nodes, three times over.
        Self { capacity: 2 * ring.len(), ring, key: 0, len: 0 }
    }

    /// Empties the queue, for keys from `key` on.
    pub(super) fn restart(&mut self, key: u64) {
        while self.len > 0 {
            let slot = self.slot(self.key);
            self.len -= self.ring[slot].drain(..).len();
            self.key += 1;
        }
        self.key = key;
    }

    #[inline(always)]
    pub(super) fn push(&mut self, key: u64, node: u32) {
        let slot = self.slot(key);
        let list = &mut self.ring[slot];
        if list.len() == list.capacity() {
            list.reserve(1);
            self.capacity += list.capacity() - list.len();
        }
        list.push(node);
        self.len += 1;
    }

    /// Replaces `nodes` with all that have the least key, and returns that.
    pub(super) fn take_least(&mut self, nodes: &mut Vec<u32>) -> Option<u64> {
        let mut keys = self.key..self.key + if self.len > 0 { self.ring.len() as u64 } else { 0 };
        self.key = keys.find(|&key| !self.ring[self.slot(key)].is_empty())?;
        self.take_again(nodes);
        Some(self.key)
    }

    /// Replaces `nodes` with those that have come since with the same key.
    pub(super) fn take_again(&mut self, nodes: &mut Vec<u32>) {
        let slot = self.slot(self.key);
        nodes.clear();
        self.capacity += nodes.capacity();
        std::mem::swap(nodes, &mut self.ring[slot]);
        self.capacity -= nodes.capacity();
        self.len -= nodes.len();
    }

    /// In nodes.
    pub(super) fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline(always)]
    fn slot(&self, key: u64) -> usize {
        key as usize & (self.ring.len() - 1)
    }
}
