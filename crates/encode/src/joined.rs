//! Several encoders as one. Each gives its features at a length of 1, so that they weigh alike.

use gsmax_analysis::matrix::scale_to_unit_length;
use gsmax_data::Items;
use gsmax_nn::Tensors;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::{Batch, Encoder, Error, Export, Input, Result, Signature, StoredEncoder, Tunable};

pub(crate) const FAMILY: &str = "joined";

/// Two or more, which take the same input.
struct Joined(Vec<Box<dyn Encoder>>);

/// The tensors of each part have its [`prefix`].
#[derive(Serialize, Deserialize)]
struct Settings {
    parts: Vec<StoredEncoder>,
}

fn prefix(part: usize) -> String {
    format!("parts.{part}.")
}

pub(crate) fn of(parts: Vec<Box<dyn Encoder>>) -> Result<Box<dyn Encoder>> {
    let [first, others @ ..] = &parts[..] else { return Err(Error::unfit("it joins nothing")) };
    match (first.input(), others.iter().map(|it| it.input()).find(|&it| it != first.input())) {
        (_, None) => Ok(Box::new(Joined(parts))),
        (Input::Pictures([one, ..]), Some(Input::Pictures([other, ..]))) => {
            Err(Error::unfit(format!(
                "its parts take pictures of {one} and of {other} pixels, since their patches differ; ask for a size that suits both, such as 224"
            )))
        }
        (one, Some(other)) => {
            Err(Error::unfit(format!("one part takes {one}, and another {other}")))
        }
    }
}

pub(crate) fn stored_parts(
    settings: &Value,
    tensors: &Tensors,
) -> Result<Vec<(StoredEncoder, Tensors)>> {
    let parts = Settings::deserialize(settings).map_err(Error::unfit)?.parts.into_iter();
    Ok(parts.zip(0..).map(|(stored, part)| (stored, tensors.within(&prefix(part)))).collect())
}

impl Joined {
    /// From the features of each part.
    fn side_by_side(&self, mut features: Vec<Vec<f32>>) -> Vec<f32> {
        let mut parts: Vec<_> = features
            .iter_mut()
            .zip(&self.0)
            .map(|(rows, it)| rows.chunks_mut(it.width()))
            .collect();
        let mut joined = Vec::new();
        for part in (0..parts.len()).cycle() {
            let Some(row) = parts[part].next() else { break };
            scale_to_unit_length(row);
            joined.extend(&*row);
        }
        joined
    }
}

impl Encoder for Joined {
    fn input(&self) -> Input {
        self.0[0].input()
    }

    fn width(&self) -> usize {
        self.0.iter().map(|it| it.width()).sum()
    }

    fn encode(&mut self, batch: Batch) -> Result<Vec<f32>> {
        let features = self.0.iter_mut().map(|it| it.encode(batch)).collect::<Result<_>>()?;
        Ok(self.side_by_side(features))
    }

    /// The first part's, up to the features.
    fn layers(&mut self, batch: Batch) -> Result<Vec<Vec<f32>>> {
        let mut layers = self.0[0].layers(batch)?;
        let others = self.0[1..].iter_mut().map(|it| it.encode(batch));
        let features = layers.pop().map(Ok).into_iter().chain(others).collect::<Result<_>>()?;
        layers.push(self.side_by_side(features));
        Ok(layers)
    }

    fn signature(&self) -> Option<Signature> {
        let all = self.0.iter().map(|it| it.signature()).collect::<Option<Vec<_>>>()?;
        let hash = all.iter().fold(Sha256::new(), |hash, it| hash.chain_update(&it.fingerprint));
        let mut widths = all[0].widths.clone();
        *widths.last_mut()? = self.width();
        Some(Signature { fingerprint: format!("{:x}", hash.finalize()), widths })
    }

    fn batch_size(&self) -> usize {
        self.0.iter().map(|it| it.batch_size()).fold(1, usize::max)
    }

    fn count_cut(&self, texts: &[&str]) -> usize {
        self.0.iter().map(|it| it.count_cut(texts)).fold(0, usize::max)
    }

    fn warnings(&self, items: &Items) -> Vec<String> {
        self.0.iter().flat_map(|it| it.warnings(items)).collect()
    }

    fn export(&mut self) -> Result<Option<Export>> {
        let mut all = Export { traces: Vec::new(), tensors: Tensors::default() };
        for (part, encoder) in self.0.iter_mut().enumerate() {
            let Some(Export { traces, tensors }) = encoder.export()? else { return Ok(None) };
            all.traces.extend(traces);
            all.tensors.append(tensors.under(&prefix(part)));
        }
        Ok(Some(all))
    }

    fn tunables(&mut self) -> Vec<&mut dyn Tunable> {
        self.0.iter_mut().flat_map(|it| it.tunables()).collect()
    }

    fn store(&self) -> Result<Option<(StoredEncoder, Tensors)>> {
        let (mut parts, mut all) = (Vec::new(), Tensors::default());
        for (part, encoder) in self.0.iter().enumerate() {
            let Some((stored, tensors)) = encoder.store()? else { return Ok(None) };
            parts.push(stored);
            all.append(tensors.under(&prefix(part)));
        }
        Ok(Some((StoredEncoder::new(FAMILY, &Settings { parts }), all)))
    }
}
