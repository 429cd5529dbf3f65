//! What `gsmax bench` measured, as JSON and as text.

use std::fmt;

use serde::Serialize;

use super::encoders::EncoderSpeeds;
use super::kernels::KernelSpeeds;
use super::tuning::TuningSpeed;

#[derive(Serialize)]
pub struct Results {
    pub device: String,
    pub kernels: KernelSpeeds,
    pub training: Vec<TrainingSpeed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoders: Option<EncoderSpeeds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tuning: Option<TuningSpeed>,
}

#[derive(Serialize)]
pub struct TrainingSpeed {
    pub network: String,
    pub dtype: &'static str,
    pub batch: usize,
    pub variant: &'static str,
    pub images_per_second: f64,
    pub peak_bytes: Option<u64>,
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.device)?;
        if !self.kernels.is_empty() {
            write!(f, "\n\n{}", self.kernels)?;
        }
        if !self.training.is_empty() {
            f.write_str("\n")?;
        }
        for speed in &self.training {
            let TrainingSpeed { network, dtype, batch, variant, images_per_second, peak_bytes } =
                speed;
            write!(f, "\ntraining {network}, {dtype}, batch {batch}, {variant}: ")?;
            write!(f, "{images_per_second:.0} images/s")?;
            if let Some(bytes) = peak_bytes {
                write!(f, " in {} MiB", bytes.div_ceil(1 << 20))?;
            }
        }
        self.tuning.iter().try_for_each(|speed| write!(f, "\n\n{speed}"))?;
        self.encoders.iter().try_for_each(|speeds| write!(f, "\n\n{speeds}"))
    }
}
