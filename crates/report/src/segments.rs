//! The words of a text, in scripts with spaces and without.

use std::ops::Range;
use std::sync::LazyLock;

use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};

static SEGMENTER: LazyLock<WordSegmenterBorrowed<'static>> =
    LazyLock::new(|| WordSegmenter::new_dictionary(Default::default()));

/// Where each word lies.
pub(crate) fn words(text: &str) -> Vec<Range<usize>> {
    let ends: Vec<_> = SEGMENTER.segment_str(text).collect();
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
    let is_han = |it| matches!(it, '\u{3400}'..='\u{9fff}');
    (letters > 1 || word.starts_with(is_han))
        && letters <= 40
        && !(letters < 3 && word.chars().all(is_hiragana))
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
            ("it isn't a dryer.", "isn't"),
        ] {
            let words: Vec<_> = super::words(text).into_iter().map(|it| &text[it]).collect();
            assert!(words.contains(&noun), "{words:?}");
        }
    }
}
