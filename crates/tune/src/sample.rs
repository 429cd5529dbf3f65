//! The items that a tuning trains on, as the blocks that do not train have left them.

use std::collections::HashMap;
use std::rc::Rc;

use gsmax_analysis::matrix::scale_to_unit_length;
use gsmax_analysis::{Rows, members, shuffled};
use gsmax_autograd::Tensor;
use gsmax_core::rng::Rng;
use gsmax_core::{Device, Sequences, bf16};
use gsmax_data::{Items, Numbering};
use gsmax_encode::{Error, Forecast, Result, Tapped, Tunable, for_each_batch};
use gsmax_observe::{Event, Observer};
use gsmax_search::Example;

use crate::plan::{MOST_ITEMS, MOST_SEEN, Plan};

/// The budget is looked at after so many items.
const READ_AT_ONCE: usize = 256;
/// So many items are kept out, or this share of fewer. They show how novel an item is that was not fitted, and
/// put its 5% of false alarms within about one point.
const HELD_OUT: f64 = 400.0;
const HELD_OUT_SHARE: f64 = 0.08;

#[derive(Default)]
pub struct Sample {
    /// The [row](Items::row) of each.
    pub rows: Vec<usize>,
    /// The class of each, as its place in `classes`.
    pub labels: Vec<u32>,
    /// The numbers of the classes that have any.
    pub classes: Vec<usize>,
    /// What the encoder makes of them before it is tuned, at a length of 1.
    pub features: Vec<f32>,
    /// By their places here, one kind after another.
    pub examples: Vec<Example>,
    /// The tokens that a round sees.
    pub seen: f32,
    tokens: Vec<Vec<bf16>>,
    width: usize,
}

/// How much of an item the network gets to see.
#[derive(Clone, Copy)]
pub enum Look {
    /// All the tokens that were kept.
    Whole,
    /// Some of them, at random.
    Glimpse(Rng),
}

/// Those of some items, end to end on a device.
pub struct Tokens {
    pub rows: Tensor,
    pub sequences: Rc<Sequences>,
}

impl Sample {
    /// As many labelled items as the `plan` has room for. The classes take turns, so that a small one
    /// has all of its own. An item that cannot be read is passed over.
    pub fn read(
        encoder: &mut dyn Tunable,
        items: &Items,
        examples: &[Example],
        plan: &Plan,
        rng: Rng,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let (input, batch_size) = (encoder.input(), encoder.batch_size());
        let (classes, mut sample) =
            (Numbering::new(items.labels()), Self { width: plan.width, ..Self::default() });
        let kinds: HashMap<_, _> = examples.iter().map(|it| (it.item as usize, it.kind)).collect();
        let is_example = |item: usize| kinds.contains_key(&items.row(item));
        let (order, mut forecast) = (in_turns(&classes, &is_example, rng.fork(0)), None);
        for some in order.chunks(READ_AT_ONCE) {
            if observer.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let mut chosen = items.select(some);
            for_each_batch(input, batch_size, &mut chosen, &(), &mut |batch, _| {
                sample.add(encoder.tap(batch, plan.first)?, encoder.width(), rng.fork(1));
                Ok(())
            })?;
            sample.rows.extend((0..chosen.len()).map(|item| chosen.row(item)));
            sample.labels.extend(Numbering::among(chosen.labels(), classes.names()).labels().ids());

            // The first items show about how many there will be room for.
            let forecast = forecast.get_or_insert_with(|| {
                let total = order.len().min(plan.room(sample.seen / some.len() as f32));
                let task = &format!("reading {} to tune on", items.content().noun());
                observer.on(Event::Started { task, total: total as u64 });
                Forecast::new("sample", total)
            });
            observer.on(Event::Advanced(some.len() as u64));
            forecast.advance(some.len(), some.len(), observer);
            if plan.room(sample.seen) == 0 {
                break;
            }
        }
        for ((class, items), place) in members(&sample.labels).into_iter().zip(0..) {
            items.iter().for_each(|&item| sample.labels[item as usize] = place);
            sample.classes.push(class);
        }
        let example = |(row, item)| Some(Example { item, kind: *kinds.get(row)? });
        sample.examples = sample.rows.iter().zip(0..).filter_map(example).collect();
        sample.examples.sort_by_key(|it| it.kind);
        Ok(sample)
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Its [`features`](Self::features), of one item or more.
    pub fn untuned(&self) -> gsmax_core::Result<Rows<'_>> {
        Rows::new(&self.features, self.features.len() / self.len())
    }

    /// So many of the items that have the most tokens.
    pub fn longest(&self, count: usize) -> Vec<u32> {
        let mut items = Vec::from_iter(0..self.len() as u32);
        items.sort_by_key(|&item| self.tokens[item as usize].len());
        items.split_off(items.len() - count)
    }

    /// The tokens of some `items`.
    pub fn look(&self, device: &Device, items: &[u32], look: Look) -> gsmax_core::Result<Tokens> {
        let (mut values, mut lengths) = (Vec::new(), Vec::new());
        for &item in items {
            let (tokens, before) = (&self.tokens[item as usize], values.len());
            match look {
                Look::Whole => values.extend(tokens),
                Look::Glimpse(rng) => {
                    let (rng, mean) =
                        (rng.fork(item.into()), Plan::seen(tokens.len() / self.width));
                    let count = (f64::from(mean) + rng.fork(0).uniform(0)) as usize;
                    self.some_of(tokens, count, rng).for_each(|token| values.extend(token));
                }
            }
            lengths.push((values.len() - before) / self.width);
        }
        let rows =
            Tensor::new(device.upload::<bf16>(&values)?, &[values.len() / self.width, self.width])?;
        Ok(Tokens { rows, sequences: device.sequences(&lengths)?.into() })
    }

    /// The items have so many `features` each.
    fn add(&mut self, mut tapped: Tapped, features: usize, rng: Rng) {
        tapped.features.chunks_mut(features).for_each(scale_to_unit_length);
        self.features.extend(tapped.features);
        for tokens in &tapped.tokens {
            let count = (tokens.len() / self.width).min(2 * MOST_SEEN);
            let kept = self.some_of(tokens, count, rng.fork(self.tokens.len() as u64));
            self.tokens.push(Vec::from_iter(kept).concat());
            self.seen += Plan::seen(count);
        }
    }

    /// The first token, which may stand for the item, and others at random. They keep their order,
    /// since some networks go by the distances between them.
    fn some_of<'a>(
        &self,
        tokens: &'a [bf16],
        count: usize,
        rng: Rng,
    ) -> impl Iterator<Item = &'a [bf16]> + use<'a> {
        let (width, others) = (self.width, (tokens.len() / self.width) as u32 - 1);
        let mut drawn: Vec<_> =
            (0..count as u32 - 1).map(|at| 1 + rng.shuffled(at, others) as usize).collect();
        drawn.sort_unstable();
        [0].into_iter().chain(drawn).map(move |token| &tokens[token * width..][..width])
    }
}

/// The labelled items but for some that are [held out](HELD_OUT). The examples come first. Then comes one of each
/// class, a second of each, and so on.
fn in_turns(classes: &Numbering, is_example: &dyn Fn(usize) -> bool, rng: Rng) -> Vec<usize> {
    let (labelled, mut turns) = (classes.labelled(), Vec::new());
    let share = (HELD_OUT / labelled.len() as f64).min(HELD_OUT_SHARE);
    for (class, items) in members(classes.labels().ids()) {
        let count = (items.len() - (share * items.len() as f64) as usize).min(MOST_ITEMS);
        let taken = shuffled(&items, count, rng.fork(class as u64))
            .into_iter()
            .map(|at| labelled[at as usize]);
        turns.extend(taken.enumerate().filter(|it| !is_example(it.1)));
    }
    turns.sort_unstable();
    let examples = labelled.iter().copied().filter(|&item| is_example(item));
    examples.chain(turns.into_iter().map(|(_, item)| item)).take(MOST_ITEMS).collect()
}
