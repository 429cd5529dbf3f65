//! The user's columns of which the page is asked to have every item's value.

use std::collections::HashMap;

use gsmax_data::Column;
use gsmax_edits::Assignments;
use serde::{Deserialize, Serialize};

use crate::{Error, Report};

const ALL: &str = "all";

/// The names of the columns that a page is to show, or else `all`. By default there are none.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shown(Vec<String>);

impl<T: AsRef<str>> FromIterator<T> for Shown {
    fn from_iter<I: IntoIterator<Item = T>>(names: I) -> Self {
        Self(names.into_iter().map(|it| it.as_ref().trim().into()).collect())
    }
}

impl Shown {
    /// Whether no column is asked for.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Their places among the user's columns. A table may have given one the prefix `input_`.
    pub fn places(&self, known: &[&str]) -> Result<Vec<usize>, Error> {
        let place = |name: &String| {
            let by = |form: &str| known.iter().position(|&it| it == form);
            by(name).or_else(|| by(&format!("input_{name}"))).ok_or_else(|| Error::NoSuchColumn {
                name: name.clone(),
                known: known.iter().map(|&it| it.into()).collect(),
            })
        };
        if self.0 == [ALL] {
            Ok((0..known.len()).collect())
        } else {
            self.0.iter().map(place).collect()
        }
    }

    /// As the end of a sentence about each item's value of them.
    pub(crate) fn phrase(&self) -> String {
        if self.0 == [ALL] { "every other column".into() } else { self.0.join(", ") }
    }
}

impl Report {
    /// The `shown` columns of the run's `table` of assignments, with a cell for each item of the page.
    pub fn cells_of(
        &self,
        shown: &Shown,
        table: &[(String, Column)],
    ) -> Result<Vec<(String, Vec<String>)>, Error> {
        let own: Vec<_> = table.iter().filter(|it| !Assignments::is_our_column(&it.0)).collect();
        let rows: HashMap<_, _> =
            table.iter().take(1).flat_map(|it| it.1.iter()).zip(0..).collect();
        let cells = |place: usize| {
            let (name, column) = own[place];
            let cell = |id: &String| rows.get(id.trim()).map_or("", |&row| column.cell(row)).into();
            (name.clone(), self.0.listed.ids.iter().map(cell).collect())
        };
        let places = shown.places(&Vec::from_iter(own.iter().map(|it| &*it.0)))?;
        Ok(places.into_iter().map(cells).collect())
    }
}
