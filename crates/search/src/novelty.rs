//! How little an item fits any sub-class.

use gsmax_analysis::matrix::{scale_to_unit_length, squared_length};
use gsmax_analysis::{Placement, Rows, first_largest, quantile};
use gsmax_core::Result;

use crate::bearings::{Bearings, sample};
use crate::evening::evening;
use crate::points::Points;
use crate::polar::Polar;
use crate::{Layer, Subclasses, require};

/// So many of the items that are like those of the run count as new.
const FALSE_ALARMS: f64 = 0.05;
/// A sub-class's spread is judged as if it also had so many items of the usual one.
const PRIOR: f32 = 5.0;
/// An item of the run itself is foreign if it is so many times as novel as a new one must be. If its squared
/// distance is that of a cosine of a half, it need only lie beyond that bar by so much of the bar's lead over
/// the median. Among CLINC150's queries, that lists two in three news stories, and one query in 150.
const FAR_OUT: f32 = 3.0;
const ASKEW: f32 = 1.0;
const BEYOND: f32 = 0.5;

/// Gives an item its squared distance from the nearest sub-class, over the root of that one's spread. That is
/// scaled so that an item above 1 is new.
#[derive(Debug, Clone, PartialEq)]
pub struct Novelty {
    /// A square matrix that the centred features are multiplied by. It is empty unless they have fitted the items.
    pub evening: Vec<f32>,
    /// What they are then scaled by.
    pub scale: f32,
    /// A row for each neuron.
    pub centres: Vec<f32>,
    /// What the squared distance from each is multiplied by.
    pub weights: Vec<f32>,
    /// What a score is then divided by.
    pub bar: f32,
    /// The share of each neuron's own items that count as new. It is high where they vary much.
    pub alarms: Vec<f32>,
}

/// What the bar of a [`Novelty`] is set by.
#[derive(Debug, Clone, Copy)]
pub enum Calibrated<'a> {
    /// All the items, since the features have fitted none.
    OnAll,
    /// Those that the features have not fitted, in rising order.
    On(&'a [usize]),
    /// An earlier run on the same features.
    As(&'a Novelty),
}

impl Novelty {
    /// For what was `found` in these `features`. It also gives those of them that are foreign. Each is measured
    /// from the centre that its sub-class would have without it.
    pub fn fit(found: &Subclasses, features: Rows, calibrated: Calibrated) -> (Self, Vec<usize>) {
        let evening = match calibrated {
            Calibrated::OnAll => Vec::new(),
            Calibrated::On(unfitted) => evening(found, features, unfitted),
            Calibrated::As(earlier) => earlier.evening.clone(),
        };
        let mut bearings = Bearings::fit(&found.layer, &evening, features);
        if let Calibrated::As(earlier) = calibrated {
            bearings.scale = earlier.scale;
        }
        let members = Placement::members(&found.placements, found.layer.groups());
        let (means, mut sizes) = (bearings.means(features, &members), vec![0; features.len()]);
        for sampled in members.iter().map(|items| sample(items)) {
            sampled.iter().for_each(|&item| sizes[item as usize] = sampled.len());
        }
        let neuron = |item: u32| found.placements[item as usize].subclass as usize;
        let own = |item: u32, point: &[f32]| {
            distance_without(point, means.row(neuron(item)), sizes[item as usize])
        };

        let spread = |items: &Vec<usize>| {
            let sampled = sample(items);
            let points = bearings.of(features, &sampled);
            let known: Vec<_> = sampled
                .into_iter()
                .zip(points.rows())
                .filter_map(|(item, point)| own(item, point))
                .collect();
            (known.iter().sum::<f32>(), known.len() as f32)
        };
        let spreads: Vec<_> = members.iter().map(spread).collect();
        let usual = spreads.iter().map(|it| it.0).sum::<f32>()
            / spreads.iter().map(|it| it.1).sum::<f32>().max(1.0);
        let weight = |&(sum, count): &(f32, f32)| {
            ((sum + PRIOR * usual) / (count + PRIOR)).max(1e-12).sqrt().recip()
        };
        let (weights, mut centres) = (Vec::from_iter(spreads.iter().map(weight)), means.clone());
        centres.values.chunks_mut(means.width).for_each(as_centre);

        let measures = bearings.map(features, |items, points| {
            let mut all = Vec::with_capacity(items.len());
            points.for_each_distances(&centres, |at, distances| {
                let mut distances = distances.to_vec();
                distances[neuron(items[at])] = own(items[at], points.row(at)).unwrap_or(4.0);
                let nearest =
                    first_largest(distances.iter().zip(&weights).map(|(it, weight)| -it * weight));
                all.push((distances[nearest] * weights[nearest], distances[nearest]));
            });
            all
        });
        let scores = || measures.iter().map(|it| it.0);
        let bar = match calibrated {
            Calibrated::As(earlier) => earlier.bar,
            Calibrated::On(items @ [_, ..]) => bar_of(items.iter().map(|&item| measures[item].0)),
            _ => bar_of(scores()),
        };
        let beyond = bar + BEYOND * (bar - quantile(scores().map(f64::from), 0.5) as f32);
        let is_foreign = |&item: &usize| {
            let (score, distance) = measures[item];
            score > beyond && (distance > ASKEW || score > FAR_OUT * bar)
        };
        let foreign = (0..features.len()).filter(is_foreign).collect();
        let alarm_rate = |items: &Vec<usize>| {
            items.iter().filter(|&&item| measures[item].0 > bar).count() as f32
                / items.len().max(1) as f32
        };
        let alarms = members.iter().map(alarm_rate).collect();
        let scale = bearings.scale;
        (Self { evening, scale, centres: centres.values, weights, bar, alarms }, foreign)
    }

    /// The novelty of each row of `features`, for the `layer` that it was fitted with.
    pub fn of(&self, layer: &Layer, features: Rows) -> Result<Vec<f32>> {
        let (neurons, width) = (layer.groups().width(), layer.width() + Polar::ADDED_COLUMNS);
        let fits = [self.weights.len(), self.alarms.len()] == [neurons; 2]
            && self.centres.len() == neurons * width
            && [0, layer.width().pow(2)].contains(&self.evening.len());
        require!(fits && features.width() == layer.width(), "its novelty does not fit its layer");
        let centres = Points { values: self.centres.clone(), width };
        let bearings = Bearings { layer, evening: &self.evening, scale: self.scale };
        Ok(bearings.map(features, |items, points| {
            let mut scores = Vec::with_capacity(items.len());
            points.for_each_distances(&centres, |_, distances| {
                let weighed = distances.iter().zip(&self.weights).map(|(it, weight)| it * weight);
                scores.push(weighed.fold(f32::MAX, f32::min).max(0.0) / self.bar);
            });
            scores
        }))
    }
}

/// The score that a further item passes with the chance of [`FALSE_ALARMS`], or as nearly as they can tell.
fn bar_of(scores: impl Iterator<Item = f32>) -> f32 {
    let mut scores: Vec<_> = scores.collect();
    scores.sort_by(f32::total_cmp);
    let rank = ((scores.len() + 1) as f64 * (1.0 - FALSE_ALARMS)).ceil() as usize;
    scores[rank.min(scores.len()) - 1].max(1e-4)
}

/// Gives a mean of polar points a direction of length 1.
fn as_centre(mean: &mut [f32]) {
    let last = mean.len() - 1;
    scale_to_unit_length(&mut mean[..last]);
}

/// A point's squared distance from the centre of the others, if it is one of so many with this `mean`. It has
/// none if it is alone.
fn distance_without(point: &[f32], mean: &[f32], count: usize) -> Option<f32> {
    let share = match count {
        0 => 0.0,
        1 => return None,
        _ => (count as f32 - 1.0).recip(),
    };
    let mut centre: Vec<_> =
        mean.iter().zip(point).map(|(mean, own)| mean + share * (mean - own)).collect();
    as_centre(&mut centre);
    centre.iter_mut().zip(point).for_each(|(centre, own)| *centre -= own);
    Some(squared_length(&centre))
}
