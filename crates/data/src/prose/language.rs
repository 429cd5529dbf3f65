//! Whether texts are in English.
//!
//! No detector is sure of one short text. So one sorts the texts by their likeliest language, and
//! another judges each of those groups as a whole. On short messages of programs, that took at most 5%
//! of the English ones for foreign, and found each of 17 other languages.

use std::collections::BTreeMap;

use whatlang::{Lang, Script, detect, detect_script};

/// A text is judged by so many bytes.
const START: usize = 400;
/// An English model does for a set with fewer foreign texts than this share.
const TOLERATED: f64 = 0.1;
/// Where so many seem foreign, it need not be plain whether they are Danish or Norwegian.
const MOST: f64 = 0.7;
/// With fewer texts, two detectors may agree by chance.
const FEW: usize = 5;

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
    pub fn among(sample: &[impl AsRef<str>]) -> Option<Self> {
        let (mut groups, mut judged) = (BTreeMap::<_, Vec<_>>::new(), 0.0);
        for text in sample.iter().map(AsRef::as_ref) {
            let start = &text[..text.floor_char_boundary(START)];
            let Some(script) = detect_script(start) else { continue };
            judged += 1.0;
            let group = match script {
                Script::Latin => whichlang::detect_language(start).three_letter_code().to_owned(),
                other => other.name().to_owned(),
            };
            if group != "eng" {
                groups.entry(group).or_default().push(start);
            }
        }

        let (mut seeming, mut sure, mut largest) = (0.0, 0.0, None);
        for (guess, texts) in &groups {
            let Some(joint) = detect(&texts.join("\n")).filter(|it| it.lang() != Lang::Eng) else {
                continue;
            };
            let share = texts.len() as f64 / judged;
            seeming += share;
            if joint.is_reliable()
                || (joint.lang().code() == guess && texts.len() >= FEW)
                || joint.script() != Script::Latin
            {
                sure += share;
            }
            largest = largest.max(Some((texts.len(), joint.lang().eng_name())));
        }
        let share = if seeming >= MOST && judged >= FEW as f64 { seeming } else { sure };
        (share >= TOLERATED).then_some(Self { share, language: largest?.1 })
    }
}
