//! Passages that most texts of a set share, such as a disclaimer or a signature.
//!
//! A text is taken as its overlapping runs of characters, its *shingles* (Broder, "On the resemblance
//! and containment of documents", 1997). That needs no spaces between words, and finds a passage
//! wherever it stands and however its lines are broken.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The characters in a shingle: about six English words.
const SHINGLE: usize = 32;
/// A shorter passage is more likely a turn of phrase, and decides little.
const SHORTEST_BYTES: usize = 80;
/// Fewer different texts than this cannot show what is usual.
const FEWEST_TEXTS: usize = 6;
/// So much of a text's start is searched for passages.
const LEARNT_BYTES: usize = 32 << 10;
/// No encoder reads further.
const CLEANED_BYTES: usize = 256 << 10;
/// A large odd number, for a rolling hash.
const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub(super) struct Passages {
    texts: Vec<String>,
    shingles: HashSet<u64>,
}

impl Passages {
    pub fn shared_by(sample: &[impl AsRef<str> + Sync]) -> Self {
        let mut seen = HashSet::new();
        let distinct: Vec<_> = sample
            .iter()
            .map(AsRef::as_ref)
            .filter(|it| !it.is_empty() && seen.insert(*it))
            .collect();
        let long = distinct.par_iter().filter(|it| it.len() >= SHORTEST_BYTES);
        let long: Vec<_> = long.map(|it| spaced(it, LEARNT_BYTES)).collect();
        let is_most = |count: usize| 2 * count > distinct.len() && count >= FEWEST_TEXTS;
        if !is_most(long.len()) {
            return Self::default();
        }
        let own = |text: &String| {
            let mut hashes: Vec<_> = shingles(text).map(|it| it.0).collect();
            hashes.sort_unstable();
            hashes.dedup();
            hashes
        };
        let mut counts = HashMap::<_, usize>::new();
        for hash in long.par_iter().map(own).collect::<Vec<_>>().into_iter().flatten() {
            *counts.entry(hash).or_default() += 1;
        }
        let common = counts.into_iter().filter(|it| is_most(it.1)).map(|it| it.0).collect();

        let mut found = Self::default();
        for text in &long {
            for passage in covered(text, &common).into_iter().map(|it| &text[it]) {
                if shingles(passage).any(|it| !found.shingles.contains(&it.0)) {
                    found.add(passage.into());
                }
            }
        }
        found
    }

    pub fn texts(&self) -> &[String] {
        &self.texts
    }

    /// The rest of a text, if it has any of them and anything else.
    pub fn removed_from(&self, text: &str) -> Option<String> {
        if self.texts.is_empty() {
            return None;
        }
        let (text, mut parts, mut start) = (spaced(text, CLEANED_BYTES), Vec::new(), 0);
        for passage in covered(&text, &self.shingles) {
            parts.push(text[start..passage.start].trim());
            start = passage.end;
        }
        parts.push(text[start..].trim());
        parts.retain(|part| part.contains(char::is_alphanumeric));
        (start > 0 && !parts.is_empty()).then(|| parts.join(" "))
    }

    fn add(&mut self, passage: String) {
        self.shingles.extend(shingles(&passage).map(|it| it.0));
        self.texts.push(passage);
    }
}

impl From<Vec<String>> for Passages {
    fn from(texts: Vec<String>) -> Self {
        let mut passages = Self::default();
        texts.into_iter().for_each(|it| passages.add(it));
        passages
    }
}

impl From<Passages> for Vec<String> {
    fn from(passages: Passages) -> Self {
        passages.texts
    }
}

/// The first `bytes` of a text, with single spaces.
fn spaced(text: &str, bytes: usize) -> String {
    Vec::from_iter(text[..text.floor_char_boundary(bytes)].split_whitespace()).join(" ")
}

/// The hash and the bytes of each shingle.
fn shingles(text: &str) -> impl Iterator<Item = (u64, Range<usize>)> {
    let add = |hash: u64, letter: char| hash.wrapping_mul(BASE).wrapping_add(letter.into());
    let weight_of_first = BASE.wrapping_pow(SHINGLE as u32 - 1);
    let mut hash = text.chars().take(SHINGLE - 1).fold(0, add);
    let ends = text.char_indices().zip(text.char_indices().skip(SHINGLE - 1));
    ends.map(move |((start, first), (end, last))| {
        let whole = add(hash, last);
        hash = whole.wrapping_sub(weight_of_first.wrapping_mul(first.into()));
        (whole, start..end + last.len_utf8())
    })
}

/// The long stretches of a text that are made of `known` shingles, without any parts of words.
fn covered(text: &str, known: &HashSet<u64>) -> Vec<Range<usize>> {
    let mut stretches = Vec::<Range<usize>>::new();
    for (_, bytes) in shingles(text).filter(|it| known.contains(&it.0)) {
        match stretches.last_mut() {
            Some(last) if bytes.start <= last.end => last.end = bytes.end,
            _ => stretches.push(bytes),
        }
    }
    let is_letter = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_alphanumeric);
    let is_edge =
        |&at: &usize| text.is_char_boundary(at) && !(at > 0 && is_letter(at - 1) && is_letter(at));
    let whole_words = |it: Range<usize>| {
        Some((it.start..it.end).find(is_edge)?..(it.start..=it.end).rfind(is_edge)?)
    };
    stretches.into_iter().filter_map(whole_words).filter(|it| it.len() >= SHORTEST_BYTES).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTICE: &str = "This message is meant only for its addressee. If that is not you, tell the sender and delete it.";

    #[test]
    fn a_passage_goes_wherever_it_stands_if_most_texts_have_it() {
        let own = |at: usize| format!("w{at} and x{at}");
        let text = |at: usize| match at % 3 {
            0 => format!("{NOTICE} {}", own(at)),
            1 => format!("{}\n\n{}", own(at), NOTICE.replace(". ", ".\r\n")),
            _ => own(at),
        };
        let texts: Vec<_> = (0..30).map(text).collect();
        let passages = Passages::from(Vec::from(Passages::shared_by(&texts)));
        assert_eq!(passages.texts(), [NOTICE]);
        for (at, text) in texts.iter().enumerate() {
            assert_eq!(passages.removed_from(text).unwrap_or(text.clone()), own(at));
        }
        assert_eq!(passages.removed_from(NOTICE), None);
        let few: Vec<_> =
            (0..30).map(|at| text(if at < 12 { 3 * at } else { 3 * at + 2 })).collect();
        assert!(Passages::shared_by(&few).texts().is_empty());
    }
}
