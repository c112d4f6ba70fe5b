//! Queries as JSON objects.

use foldhash::HashMap;

use super::{
    columns::Columns,
    query::{Given, Query},
};
use crate::cli::{
    failure::{Failure, Result},
    files::text::row::Record,
};

/// How many sets of keys have their columns kept.
const MOST_SHAPES: usize = 64;

/// Reads JSON objects, which mostly have one of a few sets of keys.
#[derive(Default)]
pub(super) struct Objects {
    /// What the object around the list says of every query.
    shared: Record,
    /// One of its keys that would change the answers.
    pub(super) shared_key: Option<String>,
    shapes: HashMap<Vec<String>, Result<Columns>>,
}

impl Objects {
    pub(super) fn sharing(shared: Record) -> Self {
        let shared_key = shared.keys.iter().find(|key| Columns::matters(key)).cloned();
        Self { shared, shared_key, ..Self::default() }
    }

    /// `tell` is shown the columns of each new set of keys.
    pub(super) fn query(
        &mut self,
        own: &Record,
        given: &Given,
        tell: impl FnOnce(&Columns),
    ) -> Result<Query> {
        let shared = self
            .shared
            .keys
            .iter()
            .zip(&self.shared.cells)
            .filter(|(key, _)| !own.keys.contains(key));
        let members = own.keys.iter().zip(&own.cells).chain(shared);
        if !self.shapes.contains_key(&own.keys) {
            if self.shapes.len() > MOST_SHAPES {
                self.shapes.clear();
            }
            let names = members.clone().map(|(key, _)| key.clone()).collect();
            self.shapes.insert(own.keys.clone(), Columns::new(names, given).inspect(tell));
        }
        let cells: Vec<_> = members.map(|(_, cell)| cell.as_str()).collect();
        self.shapes[&own.keys].as_ref().map_err(Failure::clone)?.query(&cells)
    }
}
