//! The result of a search: a GSMax layer, with a group for each class.

use std::ops::Range;

use gsmax_analysis::matrix::PANEL_ROWS;
use gsmax_analysis::{Calibration, Halves, Logits, Placement, Rows, check_range, first_largest};
use gsmax_core::{Groups, Result, Temperature};
use rayon::prelude::*;

use crate::neurons::Neurons;
use crate::points::Points;
use crate::polar::Polar;
use crate::sample::MixedSample;
use crate::space::{Centring, Space};
use crate::{Screen, require};

/// How far a class is held down by its best rival. With 0, only foreign items would get a high ground
/// probability for certain, and with 1 only wrongly labelled ones.
const RIVALRY: f32 = 0.75;

/// A neuron for each sub-class. Its logit falls with the square of an item's distance from the
/// sub-class's centre, and as another class comes nearer.
#[derive(Debug, Clone, PartialEq)]
pub struct Layer {
    pub(crate) space: Space,
    pub(crate) neurons: Neurons,
    pub(crate) calibration: Calibration,
    pub(crate) halves: Halves,
}

/// A [`Layer`]'s numbers, for the model file.
#[derive(Debug, Clone)]
pub struct LayerParts {
    /// The cells that count as missing.
    pub screen: Screen,
    /// What is taken from an item's features.
    pub mean: Vec<f32>,
    /// What the rest is multiplied by.
    pub scale: f64,
    /// The rows that it is projected on.
    pub axes: Vec<f32>,
    /// The weight of the projection's log length beside its direction.
    pub radial: f32,
    /// The neurons of each class.
    pub sizes: Vec<usize>,
    /// A row for each neuron.
    pub centres: Vec<f32>,
    /// What is added to the squared distance from each of them.
    pub offsets: Vec<f32>,
    /// From a squared distance to a logit.
    pub gain: f32,
    /// From log-odds to a ground probability.
    pub calibration: Calibration,
    /// The [cuts](Halves::values) of each neuron's items, or nothing.
    pub halves: Vec<f32>,
}

impl Layer {
    pub(crate) fn new(
        space: Space,
        neurons: Neurons,
        halves: Halves,
        mixed: &MixedSample,
    ) -> Result<Self> {
        let calibration = Calibration { scale: 1.0, offset: 0.0 };
        let mut layer = Self { space, neurons, calibration, halves };
        let logits = layer.logits_at(&mixed.points);
        let logits = Logits::new(&logits, &layer.neurons.groups, Temperature::ONE)?;
        layer.calibration = Calibration::fit(&logits, &mixed.labels)?;
        if layer.groups().count() == 1 || layer.calibration.scale <= 0.0 {
            layer.calibration = Calibration::of_outliers(&logits, &mixed.labels)?;
        }
        Ok(layer)
    }

    /// The neurons of each class.
    pub fn groups(&self) -> &Groups {
        &self.neurons.groups
    }

    /// The number of features that an item has.
    pub fn width(&self) -> usize {
        self.space.centring.mean.len()
    }

    /// Places each row of `features`. `labels` has its class, if that is known.
    pub fn place(&self, features: Rows, labels: &[Option<u32>]) -> Result<Vec<Placement>> {
        let (rows, items) = (features.len(), labels.len());
        require!(rows == items, "there are {rows} rows of features but {items} labels");
        let (given, fitted) = (features.width(), self.width());
        require!(given == fitted, "the items have {given} features, but the model has {fitted}");
        check_range(&labels.iter().map(|it| it.unwrap_or(0)).collect::<Vec<_>>(), self.groups())?;

        let place_panel = |items: &[u32]| {
            let points = self.space.place(features, items);
            let logits = self.logits_at(&points);
            let logits = Logits::new(&logits, self.groups(), Temperature::ONE)?;
            let log_odds = logits.log_odds();
            let best = |row: &[f64]| first_largest(row) as u32;
            let predicted: Vec<_> = log_odds.chunks(self.groups().count()).map(best).collect();
            let labels = items.iter().map(|&item| labels[item as usize]);
            let mut placements = logits.place(labels, &predicted, self.calibration)?;
            self.halves.divide(Rows::new(&points.values, points.width)?, &mut placements);
            Ok(placements)
        };
        let items: Vec<_> = (0..rows as u32).collect();
        Ok(items.par_chunks(PANEL_ROWS).map(place_panel).collect::<Result<Vec<_>>>()?.concat())
    }

    /// A row for each of some `items`, in the space in which the layer measures distances.
    pub fn points(&self, features: Rows, items: &[u32]) -> Vec<f32> {
        self.space.place(features, items).values
    }

    /// The gradient of a neuron's logit at one item's features.
    pub fn saliency(&self, features: &[f32], neuron: u32) -> Result<Vec<f32>> {
        let (neuron, neurons, given, fitted) =
            (neuron as usize, self.neurons.centres.len(), features.len(), self.width());
        require!(given == fitted, "the item has {given} features, but the model has {fitted}");
        require!(neuron < neurons, "there is no neuron {neuron} among {neurons}");
        let projected = self.space.project(Rows::new(features, fitted)?, &[0]);
        let point = self.space.polar.apply(&projected);
        let group =
            self.groups().ranges().find(|range| range.contains(&neuron)).unwrap_or_default();
        let mut rival = point.row(0);
        self.neurons.for_each_distances(&point, |distances| {
            let rivals = (0..neurons).filter(|other| !group.contains(other));
            if let Some(nearest) = rivals.min_by(|&a, &b| distances[a].total_cmp(&distances[b])) {
                rival = self.neurons.centres.row(nearest);
            }
        });
        let slope = |((at, own), rival): ((&f32, &f32), &f32)| {
            2.0 * self.neurons.gain * (at - own - RIVALRY * (at - rival))
        };
        let slopes: Vec<_> = point
            .values
            .iter()
            .zip(self.neurons.centres.row(neuron))
            .zip(rival)
            .map(slope)
            .collect();
        Ok(self.space.pull_back(&self.space.polar.pull_back(&projected.values, &slopes)))
    }

    fn logits_at(&self, points: &Points) -> Vec<f32> {
        let mut logits = Vec::with_capacity(points.len() * self.neurons.centres.len());
        self.neurons.for_each_distances(points, |distances| {
            let nearest = |range: Range<usize>| distances[range].iter().copied().reduce(f32::min);
            let mut nearest: Vec<_> = self.groups().ranges().filter_map(nearest).collect();
            let winner = first_largest(nearest.iter().map(|distance| -distance));
            let first = nearest.swap_remove(winner);
            let second = nearest.into_iter().reduce(f32::min).unwrap_or(0.0);
            for (class, range) in self.groups().ranges().enumerate() {
                let rival = RIVALRY * if class == winner { second } else { first };
                logits.extend(distances[range].iter().map(|own| self.neurons.gain * (own - rival)));
            }
        });
        logits
    }

    /// Its numbers.
    pub fn to_parts(&self) -> LayerParts {
        let Self {
            space,
            neurons: Neurons { groups, centres, offsets, gain },
            calibration,
            halves,
        } = self.clone();
        let Space { centring: Centring { screen, mean, scale }, axes, polar: Polar(radial) } =
            space;
        let (sizes, centres) = (groups.ranges().map(|range| range.len()).collect(), centres.values);
        let halves = halves.values().into();
        LayerParts {
            screen,
            mean,
            scale,
            axes,
            radial,
            sizes,
            centres,
            offsets,
            gain,
            calibration,
            halves,
        }
    }

    /// The reverse of [`to_parts`](Self::to_parts).
    pub fn from_parts(parts: LayerParts) -> Result<Self> {
        let LayerParts {
            screen,
            mean,
            scale,
            axes,
            radial,
            sizes,
            centres,
            offsets,
            gain,
            calibration,
            halves,
        } = parts;
        let groups = Groups::ragged(sizes.iter().sum(), &sizes)?;
        let width = Rows::new(&axes, mean.len())?.len() + Polar::ADDED_COLUMNS;
        let has_neurons =
            centres.len() == groups.width() * width && offsets.len() == groups.width();
        require!(
            !axes.is_empty() && has_neurons && screen.fits(mean.len()),
            "its sizes do not fit together"
        );
        let halves = Halves::new(halves, groups.width(), width)?;
        let space =
            Space { centring: Centring { screen, mean, scale }, axes, polar: Polar(radial) };
        let neurons = Neurons { groups, centres: Points { values: centres, width }, offsets, gain };
        Ok(Self { space, neurons, calibration, halves })
    }
}
