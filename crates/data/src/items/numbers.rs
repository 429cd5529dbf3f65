//! Items that are rows of numbers: how they are taken, and which of them cannot be.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use gsmax_observe::{Event, Observer};

use super::{Content, Items};
use crate::table::numbers::{flaw, is_void};
use crate::text::{listed, quoted};
use crate::units::sign_of_measurements;
use crate::{Columns, Error, Feature, Measure, Result, Values, Wanted, refuse};

impl Items {
    /// Takes an array as measurements if the user has `named` it so or its numbers show it, and
    /// otherwise as embeddings. They must be [loaded](Self::loaded).
    pub fn judge_units(&mut self, named: &Columns) {
        let Content::Vectors { values, width } = &self.content else { return };
        let reason = match (&named.features, &named.embedding) {
            (Some(_), _) => Some("they were named so".into()),
            (None, Some(_)) => None,
            (None, None) => sign_of_measurements(values, *width),
        };
        if reason.is_some() {
            self.content = Content::Measurements(Values::of_array(values, *width).into());
            self.why_measurements = reason;
        }
    }

    /// The same items with the columns that a run wants, in its order: by their names, or by their
    /// places if one side has no names. Items of another kind or width are left as they are.
    pub fn arranged(mut self, wanted: &Wanted) -> Result<Self> {
        let (Wanted::Embeddings(features) | Wanted::Measurements(features)) = wanted else {
            return Ok(self);
        };
        let Some(picks) = self.picks(features)? else { return Ok(self) };
        let is_in_order = picks.iter().copied().eq(0..self.features.len());
        if !is_in_order || matches!(wanted, Wanted::Measurements(_)) {
            self = self.loaded()?;
        }
        let columns = match (&self.content, wanted) {
            (Content::Measurements(columns), _) => Some(columns.clone()),
            (_, Wanted::Embeddings(_)) if is_in_order => None,
            (Content::Vectors { values, width }, _) => {
                Some(Values::of_array(values, *width).into())
            }
            _ => unreachable!("they have features, and are loaded"),
        };
        if let Some(columns) = columns {
            let picked: Vec<_> = picks.iter().map(|&it| &columns[it]).collect();
            self.content =
                self.converted(&picked, features, matches!(wanted, Wanted::Embeddings(_)))?;
        }
        self.features = features.clone();
        Ok(self)
    }

    /// For each of the `wanted` features, the place of the items' own.
    fn picks(&mut self, wanted: &[Feature]) -> Result<Option<Vec<usize>>> {
        let path = Path::new(&self.name);
        if Feature::are_named(wanted) && Feature::are_named(&self.features) {
            let own: HashMap<_, _> = self.features.iter().map(|it| &it.name).zip(0..).collect();
            let missing: Vec<_> =
                wanted.iter().map(|it| &it.name).filter(|it| !own.contains_key(it)).collect();
            if !missing.is_empty() {
                refuse!(path, "it lacks {}, which the run was made with", quoted(missing.iter()));
            }
            return Ok(Some(wanted.iter().map(|it| own[&it.name]).collect()));
        } else if wanted.len() != self.features.len() {
            return Ok(None);
        }
        if Feature::are_named(wanted) {
            let mut in_table = wanted.to_vec();
            in_table.sort_by_key(|it| it.place);
            let [table, sorted] =
                [&in_table[..], wanted].map(|all| quoted(all.iter().map(|it| &it.name)));
            let is_series =
                wanted.iter().all(|it| it.name.ends_with(|it: char| it.is_ascii_digit()));
            if is_series && in_table != wanted {
                return Err(Error::Ambiguous {
                    path: path.into(),
                    readings: format!(
                        "its columns have no names, and could be in the order of the run's table ({table}) or of their numbers ({sorted})"
                    ),
                    choice: "give a table with those names".into(),
                });
            } else if !is_series {
                self.warnings.push(format!("the columns have no names, so they are taken in the order of the run's table: {table}"));
            }
        }
        let own: HashMap<_, _> = self.features.iter().map(|it| it.place).zip(0..).collect();
        Ok(wanted.iter().map(|it| own.get(&it.place).copied()).collect())
    }

    fn converted(
        &self,
        columns: &[&Values],
        features: &[Feature],
        is_embedding: bool,
    ) -> Result<Content> {
        let mut numbers = Vec::new();
        for (column, feature) in columns.iter().zip(features) {
            match (column, feature.measure == Measure::Category) {
                (Values::Numbers(all), false) => numbers.push(all),
                (Values::Categories(_), true) => {}
                _ => refuse!(
                    Path::new(&self.name),
                    "its {:?} holds another kind of value than the run's",
                    feature.title()
                ),
            }
        }
        if !is_embedding {
            return Ok(Content::Measurements(Arc::new(columns.iter().copied().cloned().collect())));
        }
        let rows = (0..self.len()).flat_map(|item| numbers.iter().map(move |it| it[item] as f32));
        Ok(Content::Vectors { values: Arc::new(rows.collect()), width: numbers.len() })
    }

    /// Removes the items that have no number at all, as those that `embed` could not read, and
    /// refuses any other that is not finite.
    pub fn drop_voids(&mut self, observer: &dyn Observer) -> Result<()> {
        let mut voids = Vec::new();
        for item in 0..self.len() {
            let fault = match &self.content {
                Content::Vectors { values, width } => {
                    let row = &values[item * width..][..*width];
                    voids.extend(is_void(row).then_some(item));
                    flaw(row, *width)
                }
                Content::Measurements(columns) => {
                    voids.extend(columns.iter().all(|it| it.is_blank(item)).then_some(item));
                    let is_infinite =
                        |it: &Values| matches!(it, Values::Numbers(all) if all[item].is_infinite());
                    columns.iter().any(is_infinite).then(|| "holds inf as a 32-bit number".into())
                }
                _ => return Ok(()),
            };
            if let Some(fault) = fault {
                refuse!(Path::new(&self.name), "row {} {fault}", self.row(item));
            }
        }
        self.drop_items(&voids, observer)
    }

    /// Removes some items, in rising order, that have no values.
    pub fn drop_items(&mut self, voids: &[usize], observer: &dyn Observer) -> Result<()> {
        if voids.len() == self.len() {
            return Err(Error::Unreadable { count: self.len(), noun: self.content.noun() });
        } else if !voids.is_empty() {
            let ids = listed(voids.iter().map(|&item| self.ids.cell(item).into()), ", ");
            let line = format!(
                "skipped {} of the items, whose values are all blank or NaN: {ids}",
                voids.len()
            );
            observer.on(Event::Warning(&line));
            *self = self.select(&Vec::from_iter(
                (0..self.len()).filter(|it| voids.binary_search(it).is_err()),
            ));
        }
        Ok(())
    }
}
