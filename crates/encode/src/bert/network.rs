//! From tokens to a row of features for each text.

use gsmax_autograd::Tensor;
use gsmax_core::Device;
use gsmax_nn::{Bert, Builder, Hidden, Module, Scheme, Texts};

use super::published;
use super::settings::Settings;
use crate::transformer::{Loader, Runner, arithmetic, download, pass_tokens};
use crate::{Error, Export, Result};

pub(crate) struct Network {
    bert: Bert,
    pub runner: Runner,
    /// The most tokens in a pass.
    pub room: usize,
}

impl Network {
    pub fn new(device: &Device, loader: &mut Loader, settings: &Settings) -> Result<Self> {
        let (arithmetic, mut builder) =
            (arithmetic(device, settings.precision), Builder::new(Scheme::Plain, Hidden::Relu));
        let bert =
            Bert::new(&mut builder, settings.network(arithmetic.dtype)).map_err(Error::unfit)?;
        let mut runner = Runner::new(device, builder.layout(), arithmetic, |region| {
            published::read(loader, region)
        })?;
        let room = pass_tokens(device).max(settings.most_tokens);
        // SAFETY: the pass reads no result, and drops them all.
        unsafe {
            runner.make_room(&bert, |bert, mut tape| {
                let texts = Texts::upload(tape.device(), &vec![vec![0; 4]; room.div_ceil(4)])?;
                bert.forward(&mut tape, texts).map(drop)
            })?;
        }
        Ok(Self { bert, runner, room })
    }

    pub fn forward(&mut self, texts: Texts) -> gsmax_core::Result<Tensor> {
        self.bert.forward(&mut self.runner.tape(), texts)
    }

    /// A row for each piece of a text, in as many passes as that takes.
    pub fn features(&mut self, mut left: &[Vec<u32>]) -> Result<Vec<f32>> {
        let mut features = Vec::with_capacity(left.len() * self.bert.width());
        while !left.is_empty() {
            let fitting = left.iter().scan(self.room, |room, text| {
                room.checked_sub(text.len()).map(|rest| *room = rest)
            });
            let pass;
            (pass, left) = left.split_at(fitting.count());
            let rows = self.forward(Texts::upload(&self.runner.device, pass)?)?;
            features.extend(download(&self.runner.device, rows.view())?);
        }
        Ok(features)
    }

    pub fn export(&mut self, loader: &mut Loader) -> Result<Export> {
        let mut texts = Texts::upload(&self.runner.device, &[vec![0]])?;
        let trace = self.runner.tape().trace(texts.words.clone(), |tape, words| {
            texts.words = words;
            self.bert.forward(tape, texts)
        })?;
        Export::new(trace, self.runner.layout(), |region| published::read(loader, region))
    }
}
