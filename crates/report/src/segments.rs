//! The words of a text, in scripts with spaces and without.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};

const FEWEST_COMPOUNDS: usize = 5;

static SEGMENTER: LazyLock<WordSegmenterBorrowed<'static>> =
    LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));

/// Where each word lies.
pub(crate) fn words(text: &str) -> Vec<Range<usize>> {
    // A Chinese character after hiragana starts a word, which the dictionary may miss.
    let pairs = text.char_indices().skip(1).zip(text.chars());
    let starts =
        pairs.filter(|&((_, own), before)| is_han(own) && is_hiragana(before)).map(|it| it.0.0);
    let mut ends = vec![0];
    for end in starts.chain([text.len()]) {
        let start = ends[ends.len() - 1];
        ends.extend(SEGMENTER.segment_str(&text[start..end]).skip(1).map(|it| start + it));
    }
    let segments = ends.windows(2).map(|pair| pair[0]..pair[1]);
    let mut words = Vec::<Range<usize>>::new();
    for word in segments.filter(|it| text[it.clone()].contains(char::is_alphanumeric)) {
        match words.last_mut() {
            Some(last)
                if last.end == word.start
                    && is_suffix(&text[last.clone()], &text[word.clone()]) =>
            {
                last.end = word.end
            }
            _ => words.push(word),
        }
    }
    words.retain(|it| is_telling(&text[it.clone()]));
    words
}

/// Joins two Thai words that hardly ever come apart in these texts. The dictionary has compounds such as
/// ตู้เย็น (fridge) only in their parts.
pub(crate) fn join_compounds(texts: &mut [(Vec<Range<usize>>, String)]) {
    let mut counts = HashMap::<String, usize>::new();
    for (words, text) in &*texts {
        let pairs =
            words.windows(2).filter(|it| it[0].end == it[1].start).map(|it| it[0].start..it[1].end);
        let own = words.iter().cloned().chain(pairs).map(|it| &text[it]);
        own.filter(|it| it.starts_with(is_thai))
            .for_each(|it| *counts.entry(it.into()).or_default() += 1);
    }
    for (words, text) in texts.iter_mut().filter(|_| !counts.is_empty()) {
        let count = |bytes: Range<usize>| counts.get(&text[bytes]).copied().unwrap_or(0);
        words.dedup_by(|next, last| {
            let (together, each) =
                (count(last.start..next.end), count(last.clone()).max(count(next.clone())));
            let is_compound =
                last.end == next.start && together >= FEWEST_COMPOUNDS && 10 * together >= 9 * each;
            last.end = if is_compound { next.end } else { last.end };
            is_compound
        });
    }
}

/// Words with a space between them, unless their script has none.
pub(crate) fn joined<'a>(words: impl Iterator<Item = &'a str>) -> String {
    let is_unspaced = |it| is_han(it) || is_thai(it) || matches!(it, '\u{3040}'..='\u{30ff}');
    words.fold(String::new(), |mut all, word| {
        if !(all.is_empty() || (all.ends_with(is_unspaced) && word.starts_with(is_unspaced))) {
            all.push(' ');
        }
        all + word
    })
}

/// The dictionary leaves the last character of a noun such as 洗濯機 (washing machine) on its own.
fn is_suffix(stem: &str, end: &str) -> bool {
    const SUFFIXES: &str = "機机器者員员家店館馆所室場场車车費费料券証证書书品性化率";
    stem.chars().count() > 1
        && end.chars().count() == 1
        && SUFFIXES.contains(end)
        && !stem.contains(is_hiragana)
}

/// A lone letter or a short run of hiragana is grammar, but a lone Chinese character may be a noun.
fn is_telling(word: &str) -> bool {
    let letters = word.chars().count();
    (letters > 1 || word.starts_with(is_han))
        && letters <= 40
        && !(letters < 3 && word.chars().all(is_hiragana))
}

fn is_thai(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{e7f}')
}

fn is_han(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{9fff}')
}

fn is_hiragana(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{309f}')
}

#[cfg(test)]
mod tests {
    #[test]
    fn nouns_stay_whole() {
        for (text, noun) in [
            ("我的洗衣机今天坏了", "洗衣机"),
            ("私の洗濯機が壊れました", "洗濯機"),
            ("เครื่องพิมพ์ของฉันเสียวันนี้", "เครื่องพิมพ์"),
            ("昨日買った洗濯機に問題があります", "洗濯機"),
            ("it isn't a dryer.", "isn't"),
        ] {
            let words: Vec<_> = super::words(text).into_iter().map(|it| &text[it]).collect();
            assert!(words.contains(&noun), "{words:?}");
        }
    }
}
