//! Dial's buckets: a priority queue for keys that only rise, and by little, as a ring of lists.

pub(super) struct Buckets {
    ring: Vec<Vec<u32>>,
    /// A bit for each list that has nodes. With heavy weights, those may be thousands of lists apart.
    filled: Vec<u64>,
    /// First nodes whose keys are still beyond the ring, the greatest first.
    seeds: Vec<(u64, u32)>,
    /// Of the bucket that was last taken.
    key: u64,
    /// The nodes in the ring. Heavy weights make it too long to count them.
    len: usize,
    /// The room in the ring, in nodes.
    capacity: usize,
}

impl Buckets {
    /// No key may be more than `rise` over the last that was taken.
    pub(super) fn new(rise: usize) -> Self {
        let ring = vec![Vec::new(); (rise + 1).next_power_of_two()];
        let filled = vec![0; ring.len().div_ceil(64)];
        // A list's header takes as much as two nodes, three times over.
        Self { capacity: 2 * ring.len(), ring, filled, seeds: Vec::new(), key: 0, len: 0 }
    }

    /// Empties the queue.
    pub(super) fn restart(&mut self) {
        while let Some(key) = self.least_key() {
            self.key = key;
            let dropped = self.vacate().drain(..).len();
            self.len -= dropped;
        }
        self.seeds.clear();
        self.key = 0;
    }

    /// Gives an empty queue its first nodes, each after its key. The keys may be any distance apart.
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
        self.filled[slot / 64] |= 1 << (slot % 64);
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
        self.key = self.least_key()?;
        self.take_again(nodes);
        Some(self.key)
    }

    /// Replaces `nodes` with those that have come since with the same key.
    pub(super) fn take_again(&mut self, nodes: &mut Vec<u32>) {
        nodes.clear();
        self.capacity += nodes.capacity();
        std::mem::swap(nodes, self.vacate());
        self.capacity -= nodes.capacity();
        self.len -= nodes.len();
    }

    /// In nodes.
    pub(super) fn capacity(&self) -> usize {
        self.capacity + 4 * self.seeds.capacity()
    }

    /// Of the nodes in the ring.
    fn least_key(&self) -> Option<u64> {
        if self.len == 0 {
            return None;
        }
        let present = self.slot(self.key);
        let least = self.first_filled(present).or_else(|| self.first_filled(0))?;
        Some(self.key + self.slot(least.wrapping_sub(present) as u64) as u64)
    }

    /// The first slot from `slot` to the end of the ring that has nodes.
    fn first_filled(&self, slot: usize) -> Option<usize> {
        let (word, lowest) = (slot / 64, |bits: u64| bits.trailing_zeros() as usize);
        if let bits @ 1.. = self.filled[word] >> (slot % 64) {
            return Some(slot + lowest(bits));
        }
        let word = word + 1 + self.filled[word + 1..].iter().position(|&bits| bits != 0)?;
        Some(64 * word + lowest(self.filled[word]))
    }

    /// The list for the present key, which the caller must empty.
    fn vacate(&mut self) -> &mut Vec<u32> {
        let slot = self.slot(self.key);
        self.filled[slot / 64] &= !(1 << (slot % 64));
        &mut self.ring[slot]
    }

    #[inline(always)]
    fn slot(&self, key: u64) -> usize {
        key as usize & (self.ring.len() - 1)
    }
}
