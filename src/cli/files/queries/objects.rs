//! Queries as JSON objects.

use std::sync::Arc;

use foldhash::HashMap;
use serde_json::{Map, Value};

use super::{
    columns::Columns,
    query::{Given, Query},
};
use crate::cli::{
    failure::{Failure, Result},
    files::text::{
        row::{JOINT, Row},
        rows::object_row,
    },
};

/// How many sets of keys have their columns kept.
const MOST_SHAPES: usize = 64;

/// Reads JSON objects, which mostly have one of a few sets of keys.
#[derive(Default)]
pub(super) struct Objects {
    /// What the object around the list says of every query.
    shared: Option<Row>,
    /// One of its keys that would change the answers, if there is one.
    pub(super) shared_key: Option<String>,
    shapes: HashMap<Arc<Vec<String>>, Result<Columns>>,
}

impl Objects {
    pub(super) fn share(
        &mut self,
        line: usize,
        members: Map<String, Value>,
        is_late: bool,
    ) -> Result<()> {
        let row = object_row(line, members);
        let shared_key =
            row.keys().into_iter().flatten().find(|key| Columns::matters(key)).cloned();
        if let Some(key) = shared_key.as_ref().filter(|_| is_late) {
            return Err(row.fault(format!("put {key:?} before the list of queries")));
        }
        *self = Self { shared: Some(row), shared_key, shapes: HashMap::default() };
        Ok(())
    }

    /// `tell` is shown the columns of each new set of keys.
    pub(super) fn query(
        &mut self,
        keys: Arc<Vec<String>>,
        text: &str,
        given: &Given,
        tell: impl FnOnce(&Columns),
    ) -> Result<Query> {
        let shared = self
            .shared
            .iter()
            .flat_map(|row| row.keys().into_iter().flatten().zip(row.text.split(JOINT)));
        let shared = shared.filter(|(key, _)| !keys.contains(key));
        let fields: Vec<_> = text
            .split(JOINT)
            .take(keys.len())
            .chain(shared.clone().map(|(_, field)| field))
            .collect();
        if self.shapes.len() > MOST_SHAPES {
            self.shapes.clear();
        }
        let columns = self.shapes.entry(Arc::clone(&keys)).or_insert_with(|| {
            let names = keys.iter().chain(shared.map(|(key, _)| key)).cloned().collect();
            Columns::new(names, given).inspect(tell)
        });
        columns.as_ref().map_err(Failure::clone)?.query(&fields)
    }
}
