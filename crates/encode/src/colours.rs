//! How a pretrained network expects its pixels.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::config::Config;

/// It takes `(byte / 255 - mean) / deviation` in each colour.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Colours {
    pub means: [f32; 3],
    pub deviations: [f32; 3],
}

impl Colours {
    pub const IMAGENET: Self =
        Self { means: [0.485, 0.456, 0.406], deviations: [0.229, 0.224, 0.225] };

    /// The values under these keys, where the configuration has them.
    pub fn overruled(self, config: &Config, [mean, deviation]: [&str; 2]) -> Result<Self> {
        let deviations = config.colours(deviation)?.unwrap_or(self.deviations);
        if !deviations.iter().all(|it| it.is_normal()) {
            return Err(config.refusal(deviation));
        }
        Ok(Self { means: config.colours(mean)?.unwrap_or(self.means), deviations })
    }

    pub fn standardise(&self, colour: usize, byte: f32) -> f32 {
        (byte / 255.0 - self.means[colour]) / self.deviations[colour]
    }
}
