//! How the channels of a benchmark split into groups.

use std::fmt;
use std::str::FromStr;

use gsmax_core::{Error, Groups, Result};

const RAGGED: [usize; 10] = [3, 12, 5, 9, 4, 7, 11, 6, 2, 7];
const LARGEST: usize = 1 << 20;

/// Group sizes that repeat along a row. As text it is `5`, `3,7` or `ragged`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Group(Vec<usize>);

impl Group {
    /// Those that are timed by default.
    pub fn usual() -> Vec<Self> {
        let uniform = [2, 4, 5, 8, 11, 50].map(|size| Self(vec![size]));
        uniform.into_iter().chain([Self(RAGGED.into())]).collect()
    }

    /// The size of every group, if there is only one.
    pub fn size(&self) -> Option<usize> {
        if let [size] = self.0[..] { Some(size) } else { None }
    }

    /// The channels after which the sizes repeat.
    pub(crate) fn period(&self) -> usize {
        self.0.iter().sum()
    }

    pub(crate) fn split(&self, channels: usize) -> Result<Groups> {
        let period = self.period();
        match self.size() {
            Some(size) => Groups::uniform(channels, size),
            None if channels.is_multiple_of(period) && channels <= LARGEST << 4 => {
                Groups::ragged(channels, &self.0.repeat(channels / period))
            }
            None => Err(Error::Invalid(format!(
                "the groups {self} add up to {period}, which does not fit {channels} channels"
            ))),
        }
    }
}

impl FromStr for Group {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text == "ragged" {
            return Ok(Self(RAGGED.into()));
        }
        let size = |text: &str| text.trim().parse().ok().filter(|it| (1..=LARGEST).contains(it));
        text.split(',').map(size).collect::<Option<_>>().map(Self).ok_or_else(|| {
            format!(
                "expected a size from 1 to {LARGEST}, a list of sizes such as 3,7, or \"ragged\""
            )
        })
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sizes: Vec<_> = self.0.iter().map(usize::to_string).collect();
        if self.0 == RAGGED { f.pad("ragged") } else { f.pad(&sizes.join(",")) }
    }
}
