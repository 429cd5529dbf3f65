//! Cuts that a user can ask for later, which then place new items too.

use gsmax_core::Result;
use gsmax_core::rng::Rng;
use rayon::prelude::*;

use crate::matrix::{dot, squared_length};
use crate::{Centres, Placement, Rows, require};

const PLANES: usize = Halves::PARTS - 1;
/// A neuron's planes are fitted to so many of its points at most.
const SAMPLE: usize = 400;
const STARTS: u64 = 3;

/// For each neuron, a plane that cuts its items in two, and one that cuts each half again. Parts 0 and
/// 1 make the larger half. The default cuts nothing.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Halves {
    /// Each is a normal and a threshold, for the direction of a point.
    planes: Vec<f32>,
}

impl Halves {
    /// The parts of one neuron.
    pub const PARTS: usize = 4;

    /// Cuts by 2-means. `neurons` says which of so many each point belongs to.
    pub fn fit(points: Rows, neurons: &[u32], count: usize, rng: Rng) -> Self {
        let (width, mut members) = (points.width(), vec![Vec::new(); count]);
        neurons.iter().zip(0..).for_each(|(&neuron, item)| members[neuron as usize].push(item));
        let planes = |(neuron, items): (usize, Vec<u32>)| {
            let some: Vec<_> =
                items.iter().copied().step_by(items.len().div_ceil(SAMPLE).max(1)).collect();
            let (own, rng) = (points.directions(&some, &vec![0.0; width]), rng.fork(neuron as u64));
            let first = plane(&own, width, rng.fork(2));
            let second = |side: u8| {
                let half = own.chunks(width).filter(|point| side_of(&first, point) == side);
                plane(&half.flatten().copied().collect::<Vec<_>>(), width, rng.fork(side.into()))
            };
            [first.clone(), second(0), second(1)].concat()
        };
        Self { planes: members.into_par_iter().enumerate().flat_map_iter(planes).collect() }
    }

    /// The reverse of [`values`](Self::values), for so many `neurons` and points of this `width`.
    pub fn new(planes: Vec<f32>, neurons: usize, width: usize) -> Result<Self> {
        let fits = planes.is_empty() || planes.len() == neurons * PLANES * (width + 1);
        require!(fits, "its halves do not fit its neurons");
        Ok(Self { planes })
    }

    /// The same number of values for each neuron.
    pub fn values(&self) -> &[f32] {
        &self.planes
    }

    /// Gives each placement the part that its point lies in.
    pub fn divide(&self, points: Rows, placements: &mut [Placement]) {
        let len = points.width() + 1;
        for (point, placement) in points.iter().zip(placements).filter(|_| !self.planes.is_empty())
        {
            let own = &self.planes[placement.subclass as usize * PLANES * len..];
            let half = side_of(&own[..len], point);
            placement.part =
                2 * half + side_of(&own[(1 + usize::from(half)) * len..][..len], point);
        }
    }
}

fn side_of(plane: &[f32], point: &[f32]) -> u8 {
    (dot(&plane[..point.len()], point) > plane[point.len()] * squared_length(point).sqrt()).into()
}

/// The smaller side is 1.
fn plane(points: &[f32], width: usize, rng: Rng) -> Vec<f32> {
    if points.len() < 2 * width {
        return vec![0.0; width + 1];
    }
    let centres = Centres::fit(points, width, 2, STARTS, rng);
    let smaller =
        usize::from(2 * centres.nearest(points).iter().sum::<usize>() * width <= points.len());
    let (to, from) = (centres.centre(smaller), centres.centre(1 - smaller));
    let threshold = (squared_length(to) - squared_length(from)) / 2.0;
    to.iter().zip(from).map(|(to, from)| to - from).chain([threshold]).collect()
}
