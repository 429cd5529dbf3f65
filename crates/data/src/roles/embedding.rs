//! The columns that could be an embedding.

use std::collections::BTreeMap;

use super::named::Named;
use super::pattern::numbered;
use crate::Result;
use crate::table::{Kind, Table};
use crate::text::plain;

/// Fewer numbers than this are more likely scores or a box.
const FEWEST: usize = 8;
/// So many numbered columns are an embedding under any name.
const MANY: usize = 32;
const NAMES: [&str; 7] = ["embedding", "embeddings", "vector", "vectors", "features", "emb", "x"];
/// What else stands before the numbers of an embedding's columns.
const STEMS: [&str; 20] = [
    "",
    "e",
    "d",
    "f",
    "v",
    "z",
    "pc",
    "dim",
    "vec",
    "col",
    "feat",
    "feature",
    "embed",
    "pca",
    "svd",
    "truncatedsvd",
    "umap",
    "tsne",
    "latent",
    "component",
];
/// Names for a classifier's output begin so.
const SCORES: [&str; 5] = ["prob", "score", "logit", "pred", "conf"];

/// A column of lists, or a series of columns whose names differ only in a number.
pub(super) struct Candidate {
    /// In the table's order.
    pub columns: Vec<usize>,
    pub width: usize,
    pub is_list: bool,
    /// Without its number, in its plain form.
    name: String,
    /// Token ids are whole numbers.
    has_fractions: bool,
}

impl Candidate {
    pub fn all(table: &Table, named: &Named) -> Vec<Self> {
        let (mut series, mut lists) = (BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for column in named.free() {
            match (table.kinds[column], numbered(table.name(column))) {
                (Kind::Vectors(width), _) => lists.push(Self::list(table, column, width)),
                (_, Some((stem, _))) => series.entry(stem).or_default().push(column),
                _ if table.names.is_empty() => series.entry("").or_default().push(column),
                _ => {}
            }
        }
        let are_numbers = |(_, columns): &(&str, Vec<usize>)| {
            let numbers = columns.iter().filter(|&&it| table.kinds[it].is_number()).count();
            let least = if table.names.is_empty() { columns.len() } else { columns.len() / 2 + 1 };
            columns.len() > 1 && numbers >= least
        };
        let series = series.into_iter().filter(are_numbers).map(|(stem, columns)| Self {
            width: columns.len(),
            is_list: false,
            name: plain(stem),
            has_fractions: columns.iter().any(|&it| table.kinds[it] == Kind::Reals),
            columns,
        });
        lists.into_iter().chain(series).collect()
    }

    fn list(table: &Table, column: usize, width: usize) -> Self {
        let sample = table.sample(&[column]);
        let has_fractions = sample.is_none_or(|all| all.iter().any(|it| it.fract().abs() > 0.0));
        Self {
            columns: vec![column],
            width,
            is_list: true,
            name: plain(table.name(column)),
            has_fractions,
        }
    }

    pub fn is_called_embedding(&self) -> bool {
        NAMES.contains(&&*self.name) || self.name.contains("embedding")
    }

    /// Whether it has the size and the values of an embedding.
    pub fn is_plausible(&self) -> bool {
        self.width >= FEWEST && (self.has_fractions || (self.is_list && self.is_called_embedding()))
    }

    /// Whether its form or its names say that its numbers are one vector, and not each a measurement.
    pub fn is_one_vector(&self) -> bool {
        self.is_list
            || self.width >= MANY
            || self.is_called_embedding()
            || STEMS.contains(&&*self.name)
    }

    /// Whether it is what a classifier gives.
    pub fn is_scores(&self, table: &Table) -> bool {
        let are_chances = |row: &[f32]| {
            row.iter().all(|&it| it >= 0.0) && (row.iter().sum::<f32>() - 1.0).abs() < 0.02
        };
        let are_all_chances =
            || table.sample(&self.columns).is_some_and(|it| it.chunks(self.width).all(are_chances));
        self.name == "p"
            || SCORES.iter().any(|it| self.name.contains(it))
            || (!self.is_called_embedding() && are_all_chances())
    }

    /// The only one, or the only one that is called an embedding.
    pub fn one_of<'a>(table: &Table, mut all: Vec<&'a Self>) -> Result<Option<&'a Self>> {
        if all.iter().filter(|it| it.is_called_embedding()).count() == 1 {
            all.retain(|it| it.is_called_embedding());
        }
        match all[..] {
            [] | [_] => Ok(all.pop()),
            [one, other, ..] => {
                let [one, other] = [one, other].map(|it| table.titles(&it.columns));
                let cause =
                    format!("it has {} embeddings, such as its {one} and its {other}", all.len());
                Err(table.doubt(&["embedding", "features"], cause))
            }
        }
    }
}
