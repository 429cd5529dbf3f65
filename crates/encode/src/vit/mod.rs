//! Vision transformers: DINOv2 and the first ViT, whose features are the class token, and SigLIP.

mod positions;
mod published;
mod settings;
mod siglip;
mod tunable;

use gsmax_core::{Device, Location};
use gsmax_nn::{Builder, Hidden, Pictures, Scheme, Tensors, Tower};
use serde::Deserialize;
use serde_json::Value;

pub(crate) use self::settings::Settings;
use crate::request::Request;
use crate::transformer::{Loader, Runner, finite, pass_tokens};
use crate::{
    Batch, Encoder, Error, Export, Input, Result, Signature, StoredEncoder, Tunable, input_layer,
};

pub(crate) const FAMILY: &str = "vit";

pub(crate) struct Vit {
    device: Device,
    settings: Settings,
    tensors: Tensors,
    fingerprint: String,
    pub network: Box<dyn Tower<Pictures>>,
    pub runner: Runner,
    /// The bytes of the pictures in a pass.
    pub room: usize,
}

pub(crate) fn import(request: &Request) -> Result<Box<dyn Encoder>> {
    let settings = Settings::read(request)?;
    let tensors = request.source.weights(if settings.is_siglip { siglip::PREFIX } else { "" })?;
    Ok(Box::new(Vit::new(request.device, settings, Some(&tensors))?))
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
        let (arithmetic, mut loader) =
            (settings.precision.arithmetic(device), Loader::new(tensors));
        let mut builder = Builder::new(Scheme::Plain, Hidden::Relu);
        let network = settings.tower(&mut builder, arithmetic.dtype).map_err(Error::unfit)?;
        let values = |region: &_| published::read(&mut loader, &settings, region);
        let mut runner = Runner::new(device, builder.layout(), arithmetic, values)?;
        let cut = settings.patches();
        let room = (pass_tokens(device) / cut.tokens()).max(1) * cut.bytes();
        // SAFETY: the pass reads no result, and drops them all.
        unsafe {
            runner.make_room(&*network, |network, tape| {
                let pictures = Pictures::upload(tape.device(), cut, &vec![0; room])?;
                network.forward(&mut tape.watching(), pictures).map(drop)
            })?;
        }
        let fingerprint = loader.fingerprint(device, &settings);
        let (device, tensors) = (device.clone(), loader.taken);
        Ok(Self { device, settings, tensors, fingerprint, network, runner, room })
    }

    /// Those of a batch of pictures of its size.
    fn pixels<'a>(&self, batch: Batch<'a>) -> Result<&'a [u8]> {
        match batch.pictures()? {
            images if Input::Pictures(images.shape()) == self.input() => Ok(images.pixels()),
            _ => Err(Error::WrongInput(format!("images of {} pixels", self.settings.pixels))),
        }
    }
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
        let (images, dtype) = (batch.pictures()?, self.runner.dtype);
        let mut layers = vec![Vec::new(); self.settings.shape.marked_layers()];
        for pixels in self.pixels(batch)?.chunks(self.room) {
            let pictures = Pictures::upload(&self.runner.device, self.settings.patches(), pixels)?;
            let mut tape = self.runner.tape().watching();
            self.network.forward(&mut tape, pictures)?;
            for (layer, (rows, _)) in layers.iter_mut().zip(tape.into_layers()?) {
                layer.extend(finite(rows, dtype)?);
            }
        }
        layers.insert(0, input_layer::of(images));
        Ok(layers)
    }

    fn signature(&self) -> Option<Signature> {
        let widths =
            [vec![input_layer::width(3)], vec![self.width(); self.settings.shape.marked_layers()]]
                .concat();
        Some(Signature { fingerprint: self.fingerprint.clone(), widths })
    }

    fn batch_size(&self) -> usize {
        let passes = if self.runner.device.location() == Location::Host { 6 } else { 1 };
        passes * self.room / self.settings.patches().bytes()
    }

    fn export(&mut self) -> Result<Option<Export>> {
        let blank = vec![0; self.settings.patches().bytes()];
        let mut pictures = Pictures::upload(&self.runner.device, self.settings.patches(), &blank)?;
        let trace = self.runner.tape().trace(pictures.pixels.clone(), |tape, pixels| {
            pictures.pixels = pixels;
            self.network.forward(tape, pictures)
        })?;
        let mut loader = Loader::new(Some(&self.tensors));
        let values = |region: &_| published::read(&mut loader, &self.settings, region);
        Export::new(trace, self.runner.layout(), values).map(Some)
    }

    fn tunables(&mut self) -> Vec<&mut dyn Tunable> {
        vec![self]
    }

    fn store(&self) -> Result<Option<(StoredEncoder, Tensors)>> {
        Ok(Some((StoredEncoder::new(FAMILY, &self.settings), self.tensors.clone())))
    }
}
