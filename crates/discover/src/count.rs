//! How many sub-classes a user asks for.

use std::collections::BTreeMap;
use std::str::FromStr;

use gsmax_data::Numbering;
use gsmax_search::Search;
use serde::{Deserialize, Serialize};
use toml::Value;

const AUTO: &str = "auto";

/// How many sub-classes each class gets. As text it is `auto`, `5`, `4,auto,3` or `fish=5,trees=2`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Value", into = "Value")]
#[non_exhaustive]
pub enum Count {
    /// As many as the data supports, and one where it has no structure.
    #[default]
    Auto,
    /// The same number for all.
    Each(usize),
    /// For each class, in the order of their names, a number or `None` to have it found.
    PerClass(Vec<Option<usize>>),
    /// The same for the classes that it names. The numbers of the others are found.
    Named(BTreeMap<String, Option<usize>>),
}

impl Count {
    /// `search` with these counts for the `classes`, or why they do not fit.
    pub(crate) fn apply(&self, search: Search, classes: &Numbering) -> Result<Search, String> {
        let mut counts = vec![None; classes.names().len()];
        let search = match self {
            Self::Auto => search,
            Self::Each(count) => search.count(*count),
            Self::PerClass(counts) => search.counts(counts),
            Self::Named(named) => {
                let asked = Numbering::among(&named.keys().collect(), classes.names());
                for (at, (name, count)) in named.iter().enumerate() {
                    let missing = || format!("{name:?} is not among the {}", classes.summary());
                    let class = asked.id(at).ok_or_else(missing)?;
                    if (0..at).any(|earlier| asked.id(earlier) == Some(class)) {
                        return Err(twice(name));
                    }
                    counts[class as usize] = *count;
                }
                search.counts(&counts)
            }
        };
        search.counts_for(counts.len()).map_err(|error| error.to_string())?;
        Ok(search)
    }
}

impl FromStr for Count {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.contains('=') {
            return named(text).map(Self::Named);
        }
        Ok(match text.split(',').map(entry).collect::<Result<Vec<_>, _>>()?.as_slice() {
            [None] => Self::Auto,
            &[Some(count)] => Self::Each(count),
            counts => Self::PerClass(counts.to_vec()),
        })
    }
}

/// A name may hold commas, so only one that follows a count ends a pair.
fn named(text: &str) -> Result<BTreeMap<String, Option<usize>>, String> {
    let (mut counts, mut start, mut end) = (BTreeMap::new(), 0, 0);
    for piece in text.split(',') {
        end += piece.len();
        if let Some((name, count)) = text[start..end].rsplit_once('=') {
            if counts.insert(name.trim().to_owned(), entry(count)?).is_some() {
                return Err(twice(name.trim()));
            }
            start = end + 1;
        }
        end += 1;
    }
    match text.get(start..).map(str::trim) {
        None | Some("") => Ok(counts),
        Some(rest) => Err(format!("expected a name and its count, as in fish=5, but got {rest:?}")),
    }
}

fn entry(text: &str) -> Result<Option<usize>, String> {
    match text.trim().parse() {
        Ok(count @ 1..=Search::MAX_COUNT) => Ok(Some(count)),
        _ if text.trim().eq_ignore_ascii_case(AUTO) => Ok(None),
        _ => Err(format!(
            "expected auto or a count from 1 to {}, but got {text:?}",
            Search::MAX_COUNT
        )),
    }
}

fn twice(name: &str) -> String {
    format!("{name:?} is given a count twice")
}

impl From<Count> for Value {
    fn from(count: Count) -> Self {
        let entry = |count: Option<usize>| count.map_or(AUTO.into(), |it| Self::Integer(it as i64));
        match count {
            Count::Auto => entry(None),
            Count::Each(count) => entry(Some(count)),
            Count::PerClass(counts) => Self::Array(counts.into_iter().map(entry).collect()),
            Count::Named(counts) => {
                Self::Table(counts.into_iter().map(|(name, it)| (name, entry(it))).collect())
            }
        }
    }
}

impl TryFrom<Value> for Count {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        match value {
            Value::Array(counts) => counts
                .iter()
                .map(|it| entry(&text(it)))
                .collect::<Result<_, _>>()
                .map(Self::PerClass),
            Value::Table(counts) => {
                let pair = |(name, count)| Ok((name, entry(&text(&count))?));
                counts.into_iter().map(pair).collect::<Result<_, _>>().map(Self::Named)
            }
            other => text(&other).parse(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_is_read_from_text_and_survives_a_recipe() {
        let named = [("a, b".into(), Some(5)), ("x=y".into(), None)];
        for (text, count) in [
            (" AUTO", Count::Auto),
            ("7", Count::Each(7)),
            ("auto, auto,5", Count::PerClass(vec![None, None, Some(5)])),
            ("a, b = 5, x=y=auto,", Count::Named(named.into())),
        ] {
            assert_eq!(text.parse(), Ok(count.clone()));
            assert_eq!(Value::from(count.clone()).try_into(), Ok(count));
        }
    }

    #[test]
    fn what_is_no_count_is_quoted() {
        for (text, words) in
            [("3,0", "\"0\""), ("a=many", "\"many\""), ("a=2,3", "\"3\""), ("a=2,a=3", "twice")]
        {
            assert!(text.parse::<Count>().unwrap_err().contains(words), "{text}");
        }
    }
}
