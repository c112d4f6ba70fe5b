//! The scenarios of the MovingAI benchmarks: <https://movingai.com/benchmarks/formats.html>.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::query::{Query, Setting};
use crate::cli::{
    failure::{Failure, Result},
    files::{moving_ai::value_of, text::rows::Rows},
    notation::{Sides, TypedSquare},
};

/// A `.scen` file, whose rows are all on one map.
pub(super) struct Scenario {
    /// As its first row has it.
    map_name: String,
}

impl Scenario {
    /// Reads past the version line. `None`, with nothing read, for another kind of file.
    pub(super) fn open(rows: &mut Rows) -> Result<Option<Self>> {
        let Some(first) = rows.next()? else { return Ok(None) };
        let has_version = value_of(&first, "version").is_some();
        let second = if has_version { rows.next()? } else { None };
        let row = second.as_ref().unwrap_or(&first);
        let map_name = fields(&row.text).map(|(name, _)| name.to_owned());
        let is_version = has_version && map_name.is_some();
        rows.unread((!is_version).then_some(first).into_iter().chain(second));
        Ok(map_name.map(|map_name| Self { map_name }))
    }

    /// Where its map is, if `path` is the scenario's own: under the name given, or right beside it.
    pub(super) fn find_map(&self, path: &Path) -> Result<PathBuf> {
        let named = Path::new(&self.map_name);
        let beside = |name: &Path| path.parent().unwrap_or(path).join(name);
        let places = [Some(named), named.file_name().map(Path::new)];
        places.into_iter().flatten().map(beside).find(|place| place.is_file()).ok_or_else(|| {
            let name = &self.map_name;
            Failure::bad_input(format!("the scenario's map, {name}, is not beside it; give --map"))
        })
    }

    /// `first` is what the command's squares count from.
    pub(super) fn query(&self, text: &str, sides: &Arc<Sides>, first: i64) -> Result<Query> {
        let unreadable = || {
            Failure::bad_input(
                "a scenario's row has a bucket, a map, its width and height, the start's x and y, the goal's, and a length",
            )
        };
        let (name, numbers) = fields(text).ok_or_else(unreadable)?;
        let numbers: Option<Vec<i64>> =
            numbers.split_whitespace().take(6).map(|number| number.parse().ok()).collect();
        let Some(&[width, height, start_x, start_y, goal_x, goal_y]) = numbers.as_deref() else {
            return Err(unreadable());
        };
        if name != self.map_name {
            return Err(Failure::bad_input(format!(
                "this row is on {name}, and the first on {}",
                self.map_name
            )));
        }
        // Some programs leave the size out, as 0.
        if [height, width] != [0, 0] && sides[..] != [height, width] {
            let message = format!(
                "this row is for a map {width} wide and {height} high, which this one is not"
            );
            return Err(Failure::bad_input(message));
        }
        let square = |role: &str, x: i64, y: i64| {
            if ![y, x].iter().zip(&**sides).all(|(at, &side)| (0..side).contains(at)) {
                return Err(Failure::bad_input(format!(
                    "the {role}, at x {x} and y {y}, is off the map"
                )));
            }
            Ok(TypedSquare { numbers: vec![y + first, x + first], is_chess: false })
        };
        Ok(Query {
            setting: Setting::on(Arc::clone(sides)),
            ends: [square("start", start_x, start_y)?, square("goal", goal_x, goal_y)?],
        })
    }
}

/// After a row's bucket: its map's name, which may have spaces, and all that follows that.
fn fields(row: &str) -> Option<(&str, &str)> {
    const EXTENSION: &str = ".map";
    let (bucket, rest) = row.trim().split_once(char::is_whitespace)?;
    bucket.parse::<u64>().ok()?;
    let (name, numbers) = rest.split_at(rest.rfind(EXTENSION)? + EXTENSION.len());
    numbers.starts_with(char::is_whitespace).then_some((name.trim(), numbers))
}
