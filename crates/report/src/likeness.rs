//! The phrases that some pictures are most like, by a model that puts pictures near their descriptions.

use std::collections::HashMap;

use gsmax_analysis::matrix::{add_scaled, dot, scale_to_unit_length};

const SHOWN: usize = 6;
/// So much of a phrase's fit to the class, and as much of its fit to all the pictures, is taken off. Else every
/// fish would be called a fish. This and the other constants were chosen on CIFAR-100's training pictures.
const CONTRAST: f32 = 0.3;
/// A phrase with a lower mean cosine is left out. SigLIP gives it odds of about one in a thousand.
const LEAST_FIT: f32 = 0.05;
/// A condition counts if its cosine is so much higher than in the rest of the class.
const LEAD: f32 = 0.03;
/// A group is judged without the pictures that were taken for the sake of a slice, if it has so many others.
const ENOUGH: usize = 8;

/// Phrases, each with a row of features of length 1.
#[derive(Debug, Default)]
pub struct Phrases {
    /// What a user reads.
    pub names: Vec<String>,
    /// Those of a sentence with each.
    pub features: Vec<f32>,
    /// What is taken from the cosine of each, for being a rare way to say it.
    pub rarities: Vec<f32>,
}

/// What a few of a run's pictures look like.
#[derive(Debug)]
pub struct Likeness {
    things: Phrases,
    conditions: Phrases,
    pictures: HashMap<usize, Picture>,
    /// For each class, the sum of its pictures' features, and their number.
    classes: HashMap<usize, (Vec<f32>, usize)>,
}

#[derive(Debug)]
struct Picture {
    features: Vec<f32>,
    is_for_slice: bool,
}

impl Phrases {
    /// Those that fit pictures with this `mean` well enough, each with its fit less its rarity, and its features.
    fn fitting(&self, mean: &[f32]) -> impl Iterator<Item = (&String, f32, &[f32])> {
        let all = self.names.iter().zip(self.features.chunks(mean.len())).zip(&self.rarities);
        all.filter_map(|((name, row), rarity)| {
            let fit = dot(row, mean);
            (fit >= LEAST_FIT).then_some((name, fit - rarity, row))
        })
    }
}

impl Likeness {
    /// `things` say what a picture shows, and `conditions` how or where it was taken.
    pub fn new(things: Phrases, conditions: Phrases) -> Self {
        Self { things, conditions, pictures: HashMap::new(), classes: HashMap::new() }
    }

    /// Takes the `features` of a labelled `item`. It stands for its `class`, unless it has none because it was
    /// taken for the sake of a slice.
    pub fn add(&mut self, item: usize, class: Option<usize>, features: &[f32]) {
        let mut features = features.to_vec();
        scale_to_unit_length(&mut features);
        if let Some(class) = class {
            let (sum, count) = self.classes.entry(class).or_insert((vec![0.0; features.len()], 0));
            add_scaled(sum, &features, 1.0);
            *count += 1;
        }
        self.pictures.insert(item, Picture { features, is_for_slice: class.is_none() });
    }

    /// A few phrases for some items of a class, the best first, and the score of the first.
    pub(crate) fn of(&self, items: &[usize], class: usize) -> (Vec<String>, f32) {
        let mut seen: Vec<_> = items.iter().filter_map(|item| self.pictures.get(item)).collect();
        if seen.iter().filter(|it| !it.is_for_slice).count() >= ENOUGH {
            seen.retain(|it| !it.is_for_slice);
        }
        let (Some((sum, count)), [_, _, ..]) = (self.classes.get(&class), &seen[..]) else {
            return Default::default();
        };
        let [mut own, mut whole, mut rest] = [(); 3].map(|()| vec![0.0; sum.len()]);
        seen.iter().for_each(|it| add_scaled(&mut own, &it.features, (seen.len() as f32).recip()));
        add_scaled(&mut whole, sum, (*count as f32).recip());
        let all = self.classes.values().map(|it| it.1).sum::<usize>() as f32;
        self.classes.values().for_each(|it| add_scaled(&mut whole, &it.0, all.recip()));
        let inside: Vec<_> = seen.iter().filter(|it| !it.is_for_slice).collect();
        let share = (count.saturating_sub(inside.len()).max(1) as f32).recip();
        add_scaled(&mut rest, sum, share);
        inside.iter().for_each(|it| add_scaled(&mut rest, &it.features, -share));

        let mut scored: Vec<_> = self
            .things
            .fitting(&own)
            .map(|(name, fit, row)| (fit - CONTRAST * dot(row, &whole), name))
            .collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut names = Vec::<String>::new();
        for (_, name) in &scored {
            let is_new =
                |other: &String| other.split(' ').all(|word| name.split(' ').all(|it| it != word));
            if names.len() < SHOWN && names.iter().all(is_new) {
                names.push(name.to_string());
            }
        }
        if *count > inside.len()
            && let Some(condition) = self.condition(&own, &rest)
        {
            names.insert(names.len().min(2), condition.into());
        }
        (names, scored.first().map_or(0.0, |it| it.0))
    }

    /// The one that marks pictures with this mean, and not the `rest` of their class.
    fn condition(&self, own: &[f32], rest: &[f32]) -> Option<&str> {
        let lead = |row: &[f32]| dot(row, own) - dot(row, rest);
        // Some pictures are nearer to any sentence about a photo than others are.
        let usual = self.conditions.features.chunks(own.len()).map(lead).sum::<f32>()
            / self.conditions.names.len() as f32;
        let leads = self.conditions.fitting(own).map(|(name, _, row)| (lead(row) - usual, name));
        leads.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|it| it.0 >= LEAD).map(|it| it.1.as_str())
    }
}
