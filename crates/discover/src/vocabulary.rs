//! The phrases from which pictures get their names.

use std::path::Path;

use gsmax_analysis::matrix::scale_to_unit_length;
use gsmax_data::{Items, read_text};
use gsmax_encode::{Encoder, features};
use gsmax_observe::Observer;
use gsmax_report::Phrases;

use crate::Result;

/// The commonest come first.
const NOUNS: &str = include_str!("../vocabulary/nouns.txt");
/// A name, a colon and a sentence on each line.
const CONDITIONS: &str = include_str!("../vocabulary/conditions.txt");
/// A picture is as near to "porpoise" as to "whale", but a person would say the second. So a noun after this
/// many loses so much of its cosine for each tenfold of its rank, and one of two words loses so much more.
const COMMON: f32 = 350.0;
const RARITY: f32 = 0.012;
const COMPOUND: f32 = 0.008;
const MOST_PHRASES: usize = 50_000;
const MAX_MEBIBYTES: u64 = 8;

/// Names, each with the sentence that stands for it and its [rarity](Phrases::rarities).
pub(crate) struct Vocabulary(Vec<(String, (String, f32))>);

fn thing(name: &str, rarity: f32) -> (String, (String, f32)) {
    (name.into(), (format!("a photo of a {name}"), rarity))
}

impl Vocabulary {
    /// The things that a picture may show, and the conditions in which it may have been taken. A user's `file`
    /// takes the place of both.
    pub fn read(file: Option<&Path>) -> Result<[Self; 2]> {
        let Some(file) = file else {
            let conditions = CONDITIONS.lines().filter_map(|line| line.split_once(": "));
            let conditions =
                conditions.map(|(name, sentence)| (name.into(), (sentence.into(), 0.0)));
            let noun = |(name, rank): (&str, u16)| {
                let rarity = RARITY * (f32::from(rank) / COMMON).max(1.0).log10();
                thing(name, rarity + if name.contains(' ') { COMPOUND } else { 0.0 })
            };
            return Ok([
                Self(NOUNS.lines().zip(1..).map(noun).collect()),
                Self(conditions.collect()),
            ]);
        };
        let things = Self::of_things(&read_text(file, MAX_MEBIBYTES)?);
        if !(1..=MOST_PHRASES).contains(&things.0.len()) {
            let cause = format!(
                "it has {} phrases, but needs 1 to {MOST_PHRASES}, each on a line",
                things.0.len()
            );
            return Err(gsmax_data::Error::file(file, cause).into());
        }
        Ok([things, Self(Vec::new())])
    }

    fn of_things(text: &str) -> Self {
        let mut names: Vec<_> =
            text.split(['\n', '\r']).map(str::trim).filter(|it| !it.is_empty()).collect();
        names.sort_unstable();
        names.dedup();
        Self(names.into_iter().map(|name| thing(name, 0.0)).collect())
    }

    /// The feature cache keeps the result.
    pub fn encoded(self, encoder: &mut dyn Encoder, observer: &dyn Observer) -> Result<Phrases> {
        let (names, (sentences, rarities)): (Vec<_>, (Vec<_>, _)) = self.0.into_iter().unzip();
        if names.is_empty() {
            return Ok(Phrases::default());
        }
        let mut features = features(encoder, &mut Items::from_texts(sentences), observer)?;
        features.chunks_mut(encoder.width()).for_each(scale_to_unit_length);
        Ok(Phrases { names, features, rarities })
    }
}
