//! The words that set some texts apart, by class-based TF-IDF.

use std::collections::HashMap;

use rayon::prelude::*;

use crate::segments;

/// So many texts stand for all.
const SAMPLE: usize = 200_000;
const SHOWN: usize = 6;
/// A word must be so many times commoner among the texts than in the rest of their class.
const CONTRAST: f64 = 1.5;
/// A phrase starts and ends with one of so many telling words, and has no more than so many words.
const TELLING: usize = 10;
const LONGEST: usize = 4;
/// So many are proposed, from so many words of each of so many texts.
const PHRASES: usize = 24;
const OPENING: usize = 100;
const QUOTED: usize = 200;

/// Which words each of a run's texts has.
#[derive(Debug)]
pub(crate) struct Words {
    vocabulary: Vec<String>,
    /// For every `step`th text, its distinct words, and the first words in their order.
    texts: Vec<Vec<u32>>,
    openings: Vec<Vec<u32>>,
    step: usize,
    /// For each class and then for all: its texts, and how many of them have each word.
    counts: Vec<Counts>,
    /// The words of a sub-class, in the mean.
    usual: f64,
}

#[derive(Debug, Default)]
struct Counts {
    texts: usize,
    words: HashMap<u32, usize>,
}

impl Counts {
    fn add(&mut self, text: &[u32]) {
        self.texts += 1;
        text.iter().for_each(|&word| *self.words.entry(word).or_default() += 1);
    }
}

impl Words {
    /// Reads the `text` of items with these `labels`, which are in so many `subclasses`.
    pub fn new(text: &(dyn Fn(usize) -> String + Sync), labels: &[u32], subclasses: usize) -> Self {
        let step = labels.len().div_ceil(SAMPLE).max(1);
        let mut lowered: Vec<_> = (0..labels.len())
            .into_par_iter()
            .step_by(step)
            .map(|it| text(it).to_lowercase())
            .map(|text| (segments::words(&text), text))
            .collect();
        segments::join_compounds(&mut lowered);
        let (mut numbers, mut vocabulary, mut texts) = (HashMap::new(), Vec::new(), Vec::new());
        let mut openings = Vec::new();
        for (words, text) in &lowered {
            let mut number = |word| {
                *numbers.entry(word).or_insert_with(|| {
                    vocabulary.push(String::from(word));
                    vocabulary.len() as u32 - 1
                })
            };
            let mut own: Vec<_> = words.iter().map(|it| number(&text[it.clone()])).collect();
            openings.push(own[..own.len().min(OPENING)].to_vec());
            own.sort_unstable();
            own.dedup();
            texts.push(own);
        }
        let classes = labels.iter().max().map_or(0, |&last| last as usize + 1);
        let mut counts: Vec<_> = (0..=classes).map(|_| Counts::default()).collect();
        for (text, &class) in texts.iter().zip(labels.iter().step_by(step)) {
            [class as usize, classes].into_iter().for_each(|at| counts[at].add(text));
        }
        let usual = texts.iter().map(Vec::len).sum::<usize>() as f64 / subclasses as f64;
        Self { vocabulary, texts, openings, step, counts, usual }
    }

    /// A few words for some items of a class, the most telling first.
    pub(crate) fn of(&self, items: &[usize], class: usize) -> Vec<String> {
        self.telling(items, class)
            .iter()
            .take(SHOWN)
            .map(|it| self.vocabulary[it.1 as usize].clone())
            .collect()
    }

    /// Short runs of words from those items, the most telling first, each with how often it comes.
    pub(crate) fn phrases(&self, items: &[usize], class: usize) -> Vec<(String, usize)> {
        let telling: HashMap<_, _> =
            self.telling(items, class).into_iter().take(TELLING).map(|it| (it.1, it.0)).collect();
        let mut counts = HashMap::<&[u32], usize>::new();
        for item in items.iter().filter(|&it| it % self.step == 0).take(QUOTED) {
            let runs =
                (1..=LONGEST).flat_map(|length| self.openings[item / self.step].windows(length));
            let is_framed = |run: &&[u32]| {
                [run[0], run[run.len() - 1]].iter().all(|it| telling.contains_key(it))
            };
            runs.filter(is_framed).for_each(|run| *counts.entry(run).or_default() += 1);
        }
        let score = |(run, count): (&'_ [u32], usize)| {
            let worth: f64 = run.iter().filter_map(|word| telling.get(word)).sum();
            (worth * (count as f64).sqrt(), (self.joined(run), count))
        };
        let mut scored: Vec<_> = counts.into_iter().map(score).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        scored.into_iter().take(PHRASES).map(|it| it.1).collect()
    }

    fn joined(&self, words: &[u32]) -> String {
        segments::joined(words.iter().map(|&it| &*self.vocabulary[it as usize]))
    }

    /// Each word that marks the items, after its score, from the highest down.
    fn telling(&self, items: &[usize], class: usize) -> Vec<(f64, u32)> {
        let (mut own, all) = (Counts::default(), &self.counts[self.counts.len() - 1]);
        items
            .iter()
            .filter(|&it| it % self.step == 0)
            .for_each(|it| own.add(&self.texts[it / self.step]));
        let around = self.counts.get(class).filter(|it| it.texts > own.texts).unwrap_or(all);
        let score = |(&word, &count): (&u32, &usize)| {
            let share = count as f64 / own.texts as f64;
            let elsewhere =
                (around.words[&word] - count) as f64 / (around.texts - own.texts).max(1) as f64;
            let rarity = (self.usual / all.words[&word] as f64).ln_1p();
            (count > 1 && share > CONTRAST * elsewhere)
                .then_some(((share - elsewhere) * rarity, word))
        };
        let mut scored: Vec<_> = own.words.iter().filter_map(score).collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        scored
    }
}
