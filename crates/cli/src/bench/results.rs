//! What `gsmax bench` measured, as JSON and as text.

use std::fmt;

use serde::{Serialize, Serializer};

use super::encoders::EncoderSpeeds;
use super::workload::Group;

#[derive(Serialize)]
pub struct Results {
    pub device: String,
    pub kernels: Vec<KernelSpeed>,
    pub training: Vec<TrainingSpeed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoders: Option<EncoderSpeeds>,
}

#[derive(Serialize)]
pub struct KernelSpeed {
    pub op: &'static str,
    pub dtype: &'static str,
    pub group: Group,
    pub variant: &'static str,
    pub bytes: usize,
    pub gb_per_second: f64,
    pub fraction_of_copy: f64,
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

impl Serialize for Group {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Size(size) => size.serialize(serializer),
            Self::Ragged => serializer.collect_str(self),
        }
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.device)?;
        if !self.kernels.is_empty() {
            f.write_str(
                "\n\nop                  dtype   group  variant          GB/s  copy GB/s  of copy",
            )?;
        }
        for speed in &self.kernels {
            let KernelSpeed { op, dtype, group, variant, gb_per_second, .. } = speed;
            let (copy, percent) =
                (gb_per_second / speed.fraction_of_copy, 100.0 * speed.fraction_of_copy);
            write!(f, "\n{op:<18}  {dtype:<5}  {group:>6}  {variant:<12} {gb_per_second:>8.1}")?;
            write!(f, "  {copy:>9.1}  {percent:>6.1}%")?;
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
        self.encoders.iter().try_for_each(|speeds| write!(f, "\n\n{speeds}"))
    }
}
