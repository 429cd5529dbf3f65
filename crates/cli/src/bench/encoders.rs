//! The speed of the transformers, whole and op by op.

use std::fmt;
use std::time::Duration;

use anyhow::Result;
use gsmax_bench::Request;
use gsmax_core::{DType, Location};
use gsmax_encode::{Precision, TIMED_NETWORKS, Throughput, throughput};
use serde::Serialize;

use super::kernels::KernelSpeeds;
use crate::variants::Variant;

const NETWORK_TIME: Duration = Duration::from_secs(1);
const OPS: [&str; 6] =
    ["linear_forward", "attention", "layer_norm", "embedding", "patches", "token_pool"];

#[derive(Serialize)]
pub struct EncoderSpeeds {
    networks: Vec<NetworkSpeed>,
    ops: KernelSpeeds,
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

impl EncoderSpeeds {
    pub fn measure(variants: &[Variant]) -> Result<Self> {
        let mut networks = Vec::new();
        for Variant { name: variant, device, .. } in
            variants.iter().filter(|it| "linear".starts_with(it.ops))
        {
            for network in TIMED_NETWORKS {
                let Throughput { dtype, batch, tokens, items_per_second, .. } =
                    throughput(device, network, Precision::Int8, NETWORK_TIME)?;
                let dtype = dtype.name();
                networks.push(NetworkSpeed {
                    network,
                    variant,
                    dtype,
                    batch,
                    tokens,
                    items_per_second,
                });
                device.trim();
            }
        }
        let dtype =
            if variants[0].device.location() == Location::Host { DType::F32 } else { DType::F16 };
        let request = Request {
            ops: OPS.map(String::from).into(),
            dtypes: vec![dtype],
            ..Request::default()
        };
        Ok(Self { networks, ops: KernelSpeeds::measure(&request, variants)? })
    }
}

impl fmt::Display for EncoderSpeeds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.ops)?;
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
