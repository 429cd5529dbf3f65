//! How much a tuning does. The work is counted and not timed, so that a seed gives one result.

use gsmax_encode::Input;
use gsmax_nn::BlockShape;

pub const BATCH: usize = 64;
/// The share of an item's tokens that a step sees. Leaving the others out makes the network lean on
/// all of them, and saves work too. Studied.
const SEEN: f32 = 0.5;
/// A step sees no more than so many of them, drawn from twice as many that are kept.
pub const MOST_SEEN: usize = 64;
/// Studied.
const TEXT_ROUNDS: usize = 8;
const TEXT_RATE: f32 = 5e-4;
const PICTURE_ROUNDS: usize = 4;
const PICTURE_RATE: f32 = 2.5e-4;
/// The share of its training that a text model gives up at the end. All of the training would cost
/// it too much of what it knew, which is a loss wherever the neighbours mislead. Studied.
const TEXT_UNDONE: f32 = 0.5;
/// The most neighbours of an item. Those of a picture soon stop being of its kind.
const TEXT_NEIGHBOURS: usize = 256;
const PICTURE_NEIGHBOURS: usize = 12;
/// A larger set gets fewer rounds, down to this many, and then trains on a sample.
const FEWEST_ROUNDS: usize = 4;
/// With fewer steps the rate is lower, since a small set would be learnt by heart. With more it is
/// lower too, so that the weights move about as far. Studied.
const FULL_RATE_STEPS: f32 = 560.0;
/// The share of the steps in which the rate rises.
const WARM_UP: f32 = 0.1;
/// The most work of all the steps, as tokens times trained weights.
const BUDGET: f64 = 8e12;
/// The neighbours of more items would take longer to find than the steps do.
pub const MOST_ITEMS: usize = 20_000;

#[derive(Debug, Clone, Copy)]
pub struct Plan {
    /// The number of the first block that trains.
    pub first: usize,
    /// The channels of a token.
    pub width: usize,
    /// Pictures find their neighbours by the search's metric, and are looked at more fully after each
    /// round. Both help them much, and do not help texts.
    pub is_for_pictures: bool,
    pub most_neighbours: usize,
    /// The weights that train.
    weights: usize,
    rounds: usize,
    rate: f32,
}

impl Plan {
    /// A text model trains the top half of its blocks, and a model of pictures the top quarter.
    pub fn new(input: Input, BlockShape { blocks, width, hidden, .. }: BlockShape) -> Self {
        let (trained, rounds, rate, most_neighbours) = match input {
            Input::Texts => (blocks.div_ceil(2), TEXT_ROUNDS, TEXT_RATE, TEXT_NEIGHBOURS),
            _ => (blocks.div_ceil(4), PICTURE_ROUNDS, PICTURE_RATE, PICTURE_NEIGHBOURS),
        };
        let weights = trained * width * (4 * width + 2 * hidden);
        // Adam moves every weight by about the rate, which changes a wider layer's output more.
        let rate = rate * (BlockShape::MINILM.width as f32 / width as f32).min(1.0);
        Self {
            first: blocks - trained,
            width,
            is_for_pictures: input != Input::Texts,
            most_neighbours,
            weights,
            rounds,
            rate,
        }
    }

    /// How many of an item's tokens a step sees, in the mean.
    pub fn seen(tokens: usize) -> f32 {
        (SEEN * tokens as f32).clamp(2.0, MOST_SEEN as f32).min(tokens as f32)
    }

    /// How often there is room for items of which a round sees so many tokens.
    pub fn room(&self, seen: f32) -> usize {
        self.affordable_rounds(seen) / FEWEST_ROUNDS
    }

    /// The rounds for a sample, of which each sees so many tokens.
    pub fn rounds(&self, seen: f32) -> usize {
        self.affordable_rounds(seen).clamp(FEWEST_ROUNDS, self.rounds)
    }

    /// The learning rate of each step: it rises, and then falls in a line.
    pub fn rates(&self, steps: usize) -> Vec<f32> {
        let length = steps as f32 / FULL_RATE_STEPS;
        let peak = self.rate * length.min(length.recip()).sqrt();
        let rate = |step: usize| {
            let [done, left] = [step + 1, steps - step].map(|it| it as f32 / steps as f32);
            peak * (done / WARM_UP).min(left / (1.0 - WARM_UP)).min(1.0)
        };
        (0..steps).map(rate).collect()
    }

    /// Moves the `trained` weights of a text model [back](TEXT_UNDONE) toward the `pretrained` ones.
    pub fn temper(&self, trained: &mut [f32], pretrained: &[f32]) {
        if !self.is_for_pictures {
            for (weight, before) in trained.iter_mut().zip(pretrained) {
                *weight += TEXT_UNDONE * (before - *weight);
            }
        }
    }

    fn affordable_rounds(&self, seen: f32) -> usize {
        (BUDGET / (f64::from(seen) * self.weights as f64)) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_model_ends_halfway_to_its_trained_weights() {
        let mut weights = [3.0, -1.0, 0.5];
        Plan::new(Input::Texts, BlockShape::MINILM).temper(&mut weights, &[1.0, 0.0, 0.5]);
        assert_eq!(weights, [2.0, -0.5, 0.5]);
    }
}
