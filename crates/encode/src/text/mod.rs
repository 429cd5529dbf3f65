//! Transformers for texts: BERT, the kinds that came after it, and the sentence models that are made from them.

mod kinds;
mod network;
mod normaliser;
mod settings;
mod tokeniser;
mod tunable;

use gsmax_core::Device;
use gsmax_data::{Items, TextRules};
use gsmax_nn::Tensors;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

pub(crate) use self::kinds::{Kind, TYPES};
pub(crate) use self::network::Network;
pub(crate) use self::settings::Settings;
use self::tokeniser::Tokeniser;
use crate::request::Request;
use crate::transformer::Loader;
use crate::{Batch, Encoder, Error, Export, Input, Result, Signature, StoredEncoder, Tunable};

/// A model file has this for every kind.
pub(crate) const FAMILY: &str = "bert";

/// A model file holds it as a tensor of bytes.
const TOKENISER: &str = "tokenizer.json";

/// A text with a larger share of unknown tokens has lost its meaning.
const UNKNOWN: f64 = 0.25;

struct TextModel {
    device: Device,
    settings: Settings,
    tensors: Tensors,
    fingerprint: String,
    tokeniser: Tokeniser,
    network: Network,
}

pub(crate) fn import(request: &Request) -> Result<Box<dyn Encoder>> {
    let settings = Settings::read(request)?;
    let json =
        request.source.text(TOKENISER)?.ok_or(Error::unfit(format!("it has no {TOKENISER}")))?;
    let json = normaliser::overruled(json, &request.source.config("tokenizer_config.json")?)?;
    let mut tensors = request.source.weights(settings.kind.prefix())?;
    tensors.add(TOKENISER, &[json.len()], json.as_bytes());
    Ok(Box::new(TextModel::new(request.device, settings, &tensors)?))
}

pub(crate) fn restore(
    device: &Device,
    settings: &Value,
    tensors: &Tensors,
) -> Result<Box<dyn Encoder>> {
    let settings = Settings::deserialize(settings).map_err(Error::unfit)?;
    Ok(Box::new(TextModel::new(device, settings, tensors)?))
}

/// What turns texts into the tokens of a stored text encoder, without its network.
pub struct StoredTokeniser(Tokeniser);

impl StoredTokeniser {
    /// From that encoder's settings and its `tokenizer.json`.
    pub fn new(settings: &Value, json: &[u8]) -> Result<Self> {
        Tokeniser::new(json, &Settings::deserialize(settings).map_err(Error::unfit)?).map(Self)
    }

    /// The numbers of a text's tokens, in one piece or more that the network can take.
    pub fn pieces(&self, text: &str) -> Result<Vec<Vec<u32>>> {
        self.0.pieces(text)
    }
}

impl TextModel {
    fn new(device: &Device, settings: Settings, tensors: &Tensors) -> Result<Self> {
        let (json, mut loader) =
            (tensors.values(TOKENISER).map_err(Error::unfit)?, Loader::new(Some(tensors)));
        let mut tokeniser = None;
        let network = rayon::in_place_scope(|scope| {
            scope.spawn(|_| tokeniser = Some(Tokeniser::new(&json, &settings)));
            Network::new(device, &mut loader, &settings)
        });
        let (tokeniser, network) = (tokeniser.expect("the scope waits for it")?, network?);
        loader.taken.share(TOKENISER, tensors, TOKENISER);
        let fingerprint = loader.fingerprint(device, &settings);
        let (device, tensors) = (device.clone(), loader.taken);
        Ok(Self { device, settings, tensors, fingerprint, tokeniser, network })
    }

    /// The pieces of all the texts, and how many each text has.
    fn pieces(&self, batch: Batch) -> Result<(Vec<Vec<u32>>, Vec<usize>)> {
        let tokeniser = &self.tokeniser;
        let texts: Vec<_> =
            batch.texts()?.par_iter().map(|it| tokeniser.pieces(it)).collect::<Result<_>>()?;
        let counts = texts.iter().map(Vec::len).collect();
        Ok((texts.into_iter().flatten().collect(), counts))
    }

    /// Each text's features, from the `rows` of so many pieces.
    fn pooled(&self, rows: &[f32], counts: &[usize]) -> Vec<f32> {
        let (width, mut features) =
            (self.settings.shape.width, Vec::with_capacity(counts.len() * self.width()));
        let mut rows = rows.chunks(width);
        for &count in counts {
            let mut sum = vec![0.0; width];
            for row in rows.by_ref().take(count) {
                sum.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
            }
            let divisor = match self.settings.normalises {
                true => sum.iter().map(|it| it * it).sum::<f32>().sqrt().max(1e-12),
                false => count as f32,
            };
            features.extend(sum[..self.width()].iter().map(|it| it / divisor));
        }
        features
    }
}

impl Encoder for TextModel {
    fn input(&self) -> Input {
        Input::Texts
    }

    fn width(&self) -> usize {
        self.settings.kept_features.clamp(1, self.settings.shape.width)
    }

    fn encode(&mut self, batch: Batch) -> Result<Vec<f32>> {
        let (pieces, counts) = self.pieces(batch)?;
        let rows = self.network.features(&pieces)?;
        Ok(self.pooled(&rows, &counts))
    }

    fn signature(&self) -> Option<Signature> {
        Some(Signature { fingerprint: self.fingerprint.clone(), widths: vec![self.width()] })
    }

    fn batch_size(&self) -> usize {
        (self.network.room / 2).min(8192)
    }

    fn count_cut(&self, texts: &[&str]) -> usize {
        let tokeniser = &self.tokeniser;
        texts.par_iter().filter(|text| tokeniser.is_cut(text)).count()
    }

    fn warnings(&self, items: &Items) -> Vec<String> {
        let (sample, tokeniser) = (items.sample_of_texts(TextRules::SAMPLE), &self.tokeniser);
        let lost = sample.par_iter().filter(|text| tokeniser.unknown_share(text) > UNKNOWN).count();
        let percent = 100 * lost / sample.len().max(1);
        let line = format!(
            "{percent}% of the texts are largely unknown tokens to the backbone, which cannot tell them apart; the backbone multilingual reads over 50 languages"
        );
        Vec::from_iter((percent >= 5).then_some(line))
    }

    fn export(&mut self) -> Result<Option<Export>> {
        self.network.export(&mut Loader::new(Some(&self.tensors)), &self.settings).map(Some)
    }

    fn tunables(&mut self) -> Vec<&mut dyn Tunable> {
        vec![self]
    }

    fn store(&self) -> Result<Option<(StoredEncoder, Tensors)>> {
        Ok(Some((StoredEncoder::new(FAMILY, &self.settings), self.tensors.clone())))
    }
}
