//! An array over a board that costs little where a search has not been.

use std::ops::Range;

use crate::{
    error::Result,
    resources::{Budget, Held},
};

const PAGE: usize = 256;

/// Cells in board order, all zero at first. A page of them is made when one is first written.
#[derive(Debug)]
pub(crate) struct Paged<T> {
    pages: Vec<Option<Box<[T; PAGE]>>>,
    bytes: usize,
}

impl<T: Copy + Default> Paged<T> {
    pub(super) fn new(len: usize, budget: &Budget) -> Result<Held<Self>> {
        let bytes = len.div_ceil(PAGE) * size_of::<usize>();
        let memory = budget.reserve(bytes)?;
        Ok(Held { value: Self { pages: vec![None; len.div_ceil(PAGE)], bytes }, memory })
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    /// Zero also past the end.
    #[inline]
    pub(super) fn get(&self, index: usize) -> T {
        let page = self.pages.get(index / PAGE).and_then(Option::as_ref);
        page.map_or_else(T::default, |page| page[index % PAGE])
    }

    /// What `read` makes of each cell in a range.
    pub(super) fn map<U: Clone>(&self, range: Range<usize>, read: impl Fn(T) -> U) -> Vec<U> {
        let mut all = Vec::with_capacity(range.len());
        for page in range.start / PAGE..range.end.div_ceil(PAGE) {
            let part = range.start.saturating_sub(page * PAGE)..PAGE.min(range.end - page * PAGE);
            match &self.pages[page] {
                Some(cells) => all.extend(cells[part].iter().map(|&cell| read(cell))),
                None => all.resize(all.len() + part.len(), read(T::default())),
            }
        }
        all
    }
}

impl<T: Copy + Default> Held<Paged<T>> {
    #[inline]
    pub(super) fn set(&mut self, index: usize, cell: T, budget: &Budget) -> Result<()> {
        match &mut self.value.pages[index / PAGE] {
            Some(page) => page[index % PAGE] = cell,
            None => self.add_page(index / PAGE, budget)?[index % PAGE] = cell,
        }
        Ok(())
    }

    #[cold]
    fn add_page(&mut self, page: usize, budget: &Budget) -> Result<&mut [T; PAGE]> {
        self.value.bytes += size_of::<[T; PAGE]>();
        budget.track(&mut self.memory, self.value.bytes)?;
        Ok(self.value.pages[page].insert(Box::new([T::default(); PAGE])))
    }
}
