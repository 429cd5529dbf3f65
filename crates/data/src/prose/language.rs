//! Whether texts are in English.

use std::collections::HashMap;

use rayon::prelude::*;
use whatlang::{Lang, Script, detect};

/// A text is judged by so many bytes.
const START: usize = 400;
/// An English model does for a set with fewer foreign texts than this share.
const TOLERATED: f64 = 0.1;

/// The part of a set of texts that is not in English.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Foreign {
    /// Its share, from 0 to 1.
    pub share: f64,
    /// Its commonest language.
    pub language: &'static str,
}

impl Foreign {
    /// `None` if an English model does for a set with this `sample` of texts.
    pub fn among(sample: &[impl AsRef<str> + Sync]) -> Option<Self> {
        fn guess(text: &str) -> Option<(Lang, &str)> {
            let start = &text[..text.floor_char_boundary(START)];
            Some((detect(start)?.lang(), start))
        }
        let guesses: Vec<_> = sample.par_iter().filter_map(|it| guess(it.as_ref())).collect();
        let mut groups = HashMap::<_, Vec<_>>::new();
        guesses.iter().for_each(|&(language, text)| groups.entry(language).or_default().push(text));

        // The guess at one short text is often wrong, so those with the same guess are judged again together.
        let confirmed = |(_, texts): (&Lang, &Vec<&str>)| {
            let joint = detect(&texts.join("\n"))?;
            let is_sure = joint.is_reliable() || joint.script() != Script::Latin;
            (is_sure && joint.lang() != Lang::Eng).then(|| (texts.len(), joint.lang().eng_name()))
        };
        let foreign: Vec<_> = groups.par_iter().filter_map(confirmed).collect();
        let share = foreign.iter().map(|it| it.0).sum::<usize>() as f64 / guesses.len() as f64;
        let (_, language) = foreign.into_iter().max()?;
        (share >= TOLERATED).then_some(Self { share, language })
    }
}
