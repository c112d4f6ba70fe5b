//! Queries as JSON objects.

use std::sync::Arc;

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

/// Reads JSON objects, which mostly have the keys of the last one.
#[derive(Default)]
pub(super) struct Objects {
    /// What the object around the list says of every query.
    shared: Option<Row>,
    last: Option<(Arc<Vec<String>>, Result<Columns>)>,
}

fn key_that_matters(row: &Row) -> Option<&String> {
    row.keys()?.iter().find(|key| Columns::matters(key))
}

impl Objects {
    /// A shared key that would change the answers, if there is one.
    pub(super) fn shared_key(&self) -> Option<&String> {
        key_that_matters(self.shared.as_ref()?)
    }

    pub(super) fn share(
        &mut self,
        line: usize,
        members: Map<String, Value>,
        is_late: bool,
    ) -> Result<()> {
        let row = object_row(line, members);
        match key_that_matters(&row) {
            Some(key) if is_late => {
                Err(row.fault(format!("put {key:?} before the list of queries")))
            }
            _ => {
                *self = Self { shared: Some(row), last: None };
                Ok(())
            }
        }
    }

    /// `tell` is shown the columns whenever they change.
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
        self.last.take_if(|(last, _)| *last != keys);
        let (_, columns) = self.last.get_or_insert_with(|| {
            let names = keys.iter().chain(shared.map(|(key, _)| key)).cloned().collect();
            let columns = Columns::new(names, given).inspect(tell);
            (Arc::clone(&keys), columns)
        });
        columns.as_ref().map_err(Failure::clone)?.query(&fields)
    }
}
