//! Turns measurements into features in which no unit counts.
//!
//! Each column first gets a [`Scale`] of its own. The [`Relations`] between the columns then fill the
//! blank cells, and say how much each category weighs. docs/results.md has the scores.

mod relations;
mod scale;

use gsmax_core::Device;
use gsmax_data::{Content, Feature, Items, Values, numbers_rows};
use gsmax_nn::Tensors;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use self::relations::Relations;
use self::scale::Scale;
use crate::{Batch, Encoder, Error, Input, Result, StoredEncoder};

pub(crate) const FAMILY: &str = "measurements";

/// The scales and the relations come from so many rows.
const SAMPLED_ROWS: usize = 20_000;
const PRECISION: &str = "measurements.precision";

/// The encoder of a table of measurements.
#[derive(Serialize, Deserialize)]
pub struct Scaler {
    columns: Vec<ScaledColumn>,
    #[serde(skip)]
    relations: Relations,
}

#[derive(Serialize, Deserialize)]
struct ScaledColumn {
    title: String,
    #[serde(flatten)]
    scale: Scale,
    weight: f32,
}

impl Scaler {
    /// The one for these items, which are measurements.
    pub fn fit(items: &Items) -> Result<Self> {
        let columns = measurements(items)?;
        let sample: Vec<_> = (0..items.len()).step_by(items.len().div_ceil(SAMPLED_ROWS)).collect();
        let scaled = |(values, feature): (&Values, &Feature)| {
            // An array has no names by which its ids could be known.
            let is_id = feature.name.is_empty()
                && matches!(values, Values::Numbers(all) if numbers_rows(all.iter().copied()));
            ScaledColumn {
                title: feature.title(),
                scale: Scale::fit(values, &sample),
                weight: f32::from(!is_id),
            }
        };
        let scaled = columns.par_iter().zip(items.features()).map(scaled).collect();
        let mut scaler = Self { columns: scaled, relations: Relations::default() };

        let width = scaler.width();
        let mut rows = vec![0.0; sample.len() * width];
        rows.par_chunks_mut(width)
            .zip(&sample)
            .for_each(|(row, &item)| scaler.scale_row(columns, item, row));
        scaler.relations = Relations::fit(rows, width);
        let mut start = 0;
        for (column, values) in scaler.columns.iter_mut().zip(columns) {
            let own = start..start + column.scale.width();
            start = own.end;
            if scale::is_discrete(values, &sample) {
                column.weight = scaler.relations.weight(own, sample.len());
            }
        }
        Ok(scaler)
    }

    /// Fills `row` with an item's features, before their weights. Those of a blank cell are NaN.
    fn scale_row(&self, columns: &[Values], item: usize, mut row: &mut [f32]) {
        for (ScaledColumn { scale, .. }, values) in self.columns.iter().zip(columns) {
            let own;
            (own, row) = row.split_at_mut(scale.width());
            scale.apply(values, item, own);
        }
    }
}

fn measurements(items: &Items) -> Result<&[Values]> {
    match items.content() {
        Content::Measurements(columns) => Ok(columns),
        _ => Err(Error::WrongInput("measurements".into())),
    }
}

pub(crate) fn restore(_: &Device, settings: &Value, tensors: &Tensors) -> Result<Box<dyn Encoder>> {
    let mut scaler = Scaler::deserialize(settings).map_err(Error::unfit)?;
    let precision = tensors.values(PRECISION).map_err(Error::unfit)?;
    scaler.relations = Relations::of_precision(precision, scaler.width())
        .ok_or(Error::unfit("its sizes do not fit together"))?;
    Ok(Box::new(scaler))
}

impl Encoder for Scaler {
    fn input(&self) -> Input {
        Input::Measurements(self.columns.len())
    }

    fn width(&self) -> usize {
        self.columns.iter().map(|it| it.scale.width()).sum()
    }

    fn encode(&mut self, batch: Batch) -> Result<Vec<f32>> {
        let Batch::Measurements(columns, count) = batch else {
            return Err(Error::WrongInput("measurements".into()));
        };
        let weights: Vec<_> =
            self.columns.iter().flat_map(|it| vec![it.weight; it.scale.width()]).collect();
        let mut features = vec![0.0; count * weights.len()];
        features.par_chunks_mut(weights.len()).enumerate().for_each(|(item, row)| {
            self.scale_row(columns, item, row);
            self.relations.fill_blanks(row);
            row.iter_mut().zip(&weights).for_each(|(value, weight)| *value *= weight);
        });
        Ok(features)
    }

    fn warnings(&self, items: &Items) -> Vec<String> {
        let warning = |(column, values): (&ScaledColumn, &Values)| {
            if column.weight == 0.0 {
                return Some(format!("{} only numbers the rows, so it is left out", column.title));
            }
            let strays = column.scale.strays(values);
            let (&first, title) = (strays.first()?, &column.title);
            let (id, count) = (items.ids().cell(first), strays.len());
            let fault = match values {
                Values::Numbers(_) => "lies far beyond the rest of its column",
                Values::Categories(_) => "is a category that is new to the run, or too rare for it",
            };
            Some(format!(
                "in {count} of the items, such as {id}, the value of {title:?} {fault}, so it counts as missing"
            ))
        };
        self.columns
            .par_iter()
            .zip(measurements(items).unwrap_or_default())
            .filter_map(warning)
            .collect()
    }

    fn feature_names(&self) -> Vec<String> {
        self.columns.iter().flat_map(|column| column.scale.names(&column.title)).collect()
    }

    fn store(&self) -> Result<Option<(StoredEncoder, Tensors)>> {
        let (mut tensors, precision) = (Tensors::default(), self.relations.precision());
        tensors.add(PRECISION, &[precision.len()], precision);
        Ok(Some((StoredEncoder::new(FAMILY, self), tensors)))
    }
}
