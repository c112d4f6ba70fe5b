//! Dial's buckets: a priority queue for keys that only rise, and by little, as a ring of lists.

pub(super) struct Buckets {
    ring: Vec<Vec<u32>>,
    /// First nodes whose keys are still beyond the ring, the greatest first.
    seeds: Vec<(u64, u32)>,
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
        Self { capacity: 2 * ring.len(), ring, seeds: Vec::new(), key: 0, len: 0 }
    }

    /// Empties the queue.
    pub(super) fn restart(&mut self) {
        while self.len > 0 {
            let slot = self.slot(self.key);
            self.len -= self.ring[slot].drain(..).len();
            self.key += 1;
        }
        self.seeds.clear();
        self.key = 0;
    }

    /// Gives an empty queue its first nodes, each after a key that may be any.
    pub(super) fn seed(&mut self, seeds: Vec<(u64, u32)>) {
        self.seeds = seeds;
        self.seeds.sort_unstable_by(|one, other| other.cmp(one));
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
        if let (0, Some(&(key, _))) = (self.len, self.seeds.last()) {
            self.key = key;
        }
        let end = self.key + self.ring.len() as u64;
        while let Some((key, node)) = self.seeds.pop_if(|(key, _)| *key < end) {
            self.push(key, node);
        }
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
        self.capacity + 4 * self.seeds.capacity()
    }

    #[inline(always)]
    fn slot(&self, key: u64) -> usize {
        key as usize & (self.ring.len() - 1)
    }
}
