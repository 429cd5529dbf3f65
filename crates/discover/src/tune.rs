//! The choice of whether to tune.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Whether a search trains its backbone further on the items.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tune {
    /// For texts it does, and for pictures it does not.
    #[default]
    Auto,
    /// It does.
    On,
    /// It does not.
    Off,
}

impl FromStr for Tune {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "auto" => Ok(Self::Auto),
            "on" => Ok(Self::On),
            "off" => Ok(Self::Off),
            _ => Err("expected auto, on or off"),
        }
    }
}
