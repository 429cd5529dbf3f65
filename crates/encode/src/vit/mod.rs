//! Vision transformers: DINOv2 and the first ViT. A picture's features are its class token.

mod positions;
mod settings;

use gsmax_core::ops::linear::Epilogue;
use gsmax_core::ops::token_pool::Pooling;
use gsmax_core::ops::{cast, patches};
use gsmax_core::{Buffer, DType, Device, Location, Sequences};
use gsmax_nn::Tensors;
use serde::Deserialize;
use serde_json::Value;

pub(crate) use self::settings::Settings;
use crate::request::Request;
use crate::transformer::{Dense, Linear, Loader, Names, Norm, Stack, download, pass_tokens, pool};
use crate::{Batch, Encoder, Error, Input, Result, Signature, StoredEncoder, input_layer};

pub(crate) const FAMILY: &str = "vit";

const DINOV2: Names = Names {
    attention: "attention.attention",
    network: ["mlp.fc1", "mlp.fc2"],
    norms: ["norm1", "norm2"],
    scales: Some(["layer_scale1.lambda1", "layer_scale2.lambda1"]),
    norms_first: true,
};
const VIT: Names = Names {
    network: ["intermediate.dense", "output.dense"],
    norms: ["layernorm_before", "layernorm_after"],
    scales: None,
    ..DINOV2
};
const POSITIONS: &str = "embeddings.position_embeddings";
/// The report looks at the class token at so many depths.
const DEPTHS: usize = 4;

pub(crate) struct Vit {
    settings: Settings,
    tensors: Tensors,
    fingerprint: String,
    embed: Linear,
    positions: Buffer,
    stack: Stack,
    norm: Norm,
    /// The blocks before which the class token is kept.
    watched: Vec<usize>,
    /// The pictures of a pass, and their class tokens at each depth.
    pub pixels: Buffer,
    results: Buffer,
}

pub(crate) fn import(request: &Request) -> Result<Box<dyn Encoder>> {
    let settings = Settings::read(request)?;
    Ok(Box::new(Vit::new(request.device, settings, Some(&request.source.weights()?))?))
}

pub(crate) fn restore(
    device: &Device,
    settings: &Value,
    tensors: &Tensors,
) -> Result<Box<dyn Encoder>> {
    Ok(Box::new(Vit::new(
        device,
        Settings::deserialize(settings).map_err(Error::unfit)?,
        Some(tensors),
    )?))
}

impl Vit {
    pub fn new(device: &Device, settings: Settings, tensors: Option<&Tensors>) -> Result<Self> {
        let (mut loader, shape, cut) =
            (Loader::new(device, settings.precision, tensors), settings.shape, settings.patches());
        let pictures = (pass_tokens(device) / cut.tokens()).max(1);
        let names = if settings.is_dinov2 { &DINOV2 } else { &VIT };
        let stack = Stack::load(&mut loader, shape, names, [pictures * cut.tokens(), cut.width()])?;
        let embed = embedding(&mut loader, &settings)?;
        let own = first_tokens(&mut loader, &settings, &embed.bias)?;
        let mut positions = loader.buffer(own.len())?;
        device.run(cast::Forward { x: device.upload(&own)?.view(), y: positions.view_mut() })?;
        let (embed, norm) =
            (loader.pack(&embed)?, loader.norm("layernorm", shape.width, shape.epsilon)?);
        device.trim();
        Ok(Self {
            watched: (1..shape.blocks)
                .filter(|at| at % shape.blocks.div_ceil(DEPTHS) == 0)
                .collect(),
            pixels: device.allocate(DType::U8, pictures * cut.bytes())?,
            results: loader.buffer(DEPTHS * pictures * shape.width)?,
            fingerprint: loader.fingerprint(&settings),
            tensors: loader.taken,
            settings,
            embed,
            positions,
            stack,
            norm,
        })
    }

    /// From `pixels` to `results`, on the device.
    pub fn forward(&mut self, pictures: &Sequences) -> Result<()> {
        let Self { settings, embed, positions, stack, norm, watched, pixels, results, .. } = self;
        let (device, shape, rows) = (&stack.device.clone(), settings.patches(), pictures.tokens());
        let pixels = pixels.view().slice(0..pictures.count() * shape.bytes());
        device.run(patches::Forward {
            shape,
            pixels,
            y: stack.wide.view_mut().slice(0..rows * shape.width()),
        })?;
        embed.run(device, rows, &stack.wide, Epilogue::Add(positions.view()), &mut stack.x)?;
        let len = pictures.count() * settings.shape.width;
        let place = |depth: usize| depth * len..(depth + 1) * len;
        stack.run(pictures, true, &mut |block, x| match watched.binary_search(&block) {
            Ok(depth) => {
                pool(device, pictures, Pooling::First, x, results.view_mut().slice(place(depth)))
            }
            Err(_) => Ok(()),
        })?;
        norm.run(device, pictures.count(), &stack.x, results.view_mut().slice(place(watched.len())))
    }
}

/// The layer that takes a patch's centred bytes, with the model's standardisation folded in.
fn embedding(loader: &mut Loader, settings: &Settings) -> Result<Dense> {
    let Settings { shape, patch, colours, .. } = *settings;
    let name = "embeddings.patch_embeddings.projection";
    let Dense { weights: planar, mut bias } =
        loader.dense(name, &[shape.width, 3, patch, patch])?;
    let (taps, inputs) = (patch * patch, settings.patches().width());
    let mut weights = vec![0.0; shape.width * inputs];
    for (at, weight) in planar.into_iter().enumerate() {
        let (output, colour, tap) = (at / taps / 3, at / taps % 3, at % taps);
        weights[output * inputs + 3 * tap + colour] = weight / 255.0 / colours.deviations[colour];
        bias[output] += weight * colours.standardise(colour, patches::CENTRE);
    }
    Ok(Dense { weights, bias })
}

/// What is added to each token of a picture. The class token has no patch, so it takes back the
/// `bias` of the layer that embeds them.
fn first_tokens(loader: &mut Loader, settings: &Settings, bias: &[f32]) -> Result<Vec<f32>> {
    let (width, across) = (settings.shape.width, settings.patches().across);
    let stored = loader.shape(POSITIONS).and_then(|shape| shape.get(1));
    let side = stored.map_or(across, |tokens| tokens.isqrt().max(1));
    let learnt = loader.floats(POSITIONS, &[1, 1 + side * side, width])?;
    let class = loader.floats("embeddings.cls_token", &[1, 1, width])?;
    let first = (0..width).map(|at| class[at] + learnt[at] - bias[at]);
    Ok(first.chain(positions::resized(&learnt[width..], width, across)).collect())
}

impl Encoder for Vit {
    fn input(&self) -> Input {
        Input::Pictures([self.settings.pixels, self.settings.pixels, 3])
    }

    fn width(&self) -> usize {
        self.settings.shape.width
    }

    fn encode(&mut self, batch: Batch) -> Result<Vec<f32>> {
        Ok(self.layers(batch)?.pop().unwrap_or_default())
    }

    fn layers(&mut self, batch: Batch) -> Result<Vec<Vec<f32>>> {
        let (images, cut, device) =
            (batch.pictures()?, self.settings.patches(), &self.stack.device.clone());
        if Input::Pictures(images.shape()) != self.input() {
            return Err(Error::WrongInput(format!("images of {} pixels", self.settings.pixels)));
        }
        let mut layers = vec![Vec::new(); self.watched.len() + 1];
        for pixels in images.pixels().chunks(self.pixels.view().len()) {
            let count = pixels.len() / cut.bytes();
            let pictures = device.sequences(&vec![cut.tokens(); count])?;
            device.write(pixels, self.pixels.view_mut().slice(0..pixels.len()))?;
            self.forward(&pictures)?;
            let len = count * self.width();
            let results = download(device, self.results.view().slice(0..layers.len() * len))?;
            layers.iter_mut().zip(results.chunks(len)).for_each(|(layer, rows)| layer.extend(rows));
        }
        layers.insert(0, input_layer::of(images));
        Ok(layers)
    }

    fn signature(&self) -> Option<Signature> {
        let widths =
            [vec![input_layer::width(3)], vec![self.width(); self.watched.len() + 1]].concat();
        Some(Signature { fingerprint: self.fingerprint.clone(), widths })
    }

    fn batch_size(&self) -> usize {
        let passes = if self.stack.device.location() == Location::Host { 6 } else { 1 };
        passes * self.pixels.view().len() / self.settings.patches().bytes()
    }

    fn store(&self) -> Result<Option<(StoredEncoder, Tensors)>> {
        Ok(Some((StoredEncoder::new(FAMILY, &self.settings), self.tensors.clone())))
    }
}
