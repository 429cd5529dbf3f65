//! The speed of the transformers, whole and op by op.

use std::fmt;
use std::time::Duration;

use anyhow::Result;
use gsmax_encode::{Precision, TIMED_NETWORKS, Throughput, throughput};
use serde::Serialize;

use super::inference::{self, Inference};
use crate::variants::Variant;

const NETWORK_TIME: Duration = Duration::from_secs(1);
const OP_TIME: Duration = Duration::from_millis(200);

#[derive(Default, Serialize)]
pub struct EncoderSpeeds {
    networks: Vec<NetworkSpeed>,
    ops: Vec<OpSpeed>,
}

#[derive(Serialize)]
struct NetworkSpeed {
    network: &'static str,
    variant: &'static str,
    dtype: &'static str,
    batch: usize,
    tokens: usize,
    items_per_second: f64,
}

#[derive(Serialize)]
struct OpSpeed {
    op: &'static str,
    variant: &'static str,
    microseconds: f64,
    gflop_per_second: f64,
    gb_per_second: f64,
}

impl EncoderSpeeds {
    pub fn measure(&mut self, &Variant { name: variant, ref device, .. }: &Variant) -> Result<()> {
        for network in TIMED_NETWORKS {
            let Throughput { dtype, batch, tokens, items_per_second, .. } =
                throughput(device, network, Precision::Auto, NETWORK_TIME)?;
            self.networks.push(NetworkSpeed {
                network,
                variant,
                dtype: dtype.name(),
                batch,
                tokens,
                items_per_second,
            });
            device.trim();
        }
        for Inference { name: op, operations, bytes, mut run } in inference::all(device)? {
            run(device)?;
            let mut time = |calls: u32| {
                device.backend().time(&mut || (0..calls).try_for_each(|_| run(device)))
            };
            let calls = (OP_TIME.div_duration_f64(time(1)?) as u32).clamp(1, 100_000);
            let microseconds = time(calls)?.as_secs_f64() * 1e6 / f64::from(calls);
            let [gflop_per_second, gb_per_second] =
                [operations, bytes].map(|it| it as f64 / microseconds / 1e3);
            self.ops.push(OpSpeed { op, variant, microseconds, gflop_per_second, gb_per_second });
        }
        Ok(())
    }
}

impl fmt::Display for EncoderSpeeds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("op                   variant            µs   GFLOP/s      GB/s")?;
        for OpSpeed { op, variant, microseconds, gflop_per_second, gb_per_second } in &self.ops {
            write!(
                f,
                "\n{op:<20} {variant:<12} {microseconds:>8.1}  {gflop_per_second:>8.0}  {gb_per_second:>8.1}"
            )?;
        }
        writeln!(f)?;
        for NetworkSpeed { network, variant, dtype, batch, tokens, items_per_second } in
            &self.networks
        {
            write!(
                f,
                "\n{network}, {dtype}, {batch} items of {tokens} tokens, {variant}: {items_per_second:.1} items/s"
            )?;
        }
        Ok(())
    }
}
