//! From tokens to a row of features for each text.

use gsmax_autograd::Tensor;
use gsmax_core::Device;
use gsmax_nn::{Builder, Hidden, Scheme, Texts, Tower};

use super::settings::Settings;
use crate::transformer::{Loader, Runner, download, download_tokens, pass_tokens};
use crate::{Error, Export, Result, Tapped};

pub(crate) struct Network {
    tower: Box<dyn Tower<Texts>>,
    pub runner: Runner,
    /// The most tokens in a pass.
    pub room: usize,
}

impl Network {
    pub fn new(device: &Device, loader: &mut Loader, settings: &Settings) -> Result<Self> {
        let (arithmetic, mut builder) =
            (settings.precision.arithmetic(device), Builder::new(Scheme::Plain, Hidden::Relu));
        let tower = settings
            .kind
            .tower(&mut builder, settings.network(arithmetic.dtype))
            .map_err(Error::unfit)?;
        let mut runner = Runner::new(device, builder.layout(), arithmetic, |region| {
            settings.read_values(loader, region)
        })?;
        let room = pass_tokens(device).max(settings.longest_piece());
        // SAFETY: the pass reads no result, and drops them all.
        unsafe {
            runner.make_room(&*tower, |tower, mut tape| {
                let texts = Texts::upload(tape.device(), &vec![vec![0; 4]; room.div_ceil(4)])?;
                tower.forward(&mut tape, texts).map(drop)
            })?;
        }
        Ok(Self { tower, runner, room })
    }

    pub fn forward(&mut self, texts: Texts) -> gsmax_core::Result<Tensor> {
        self.tower.forward(&mut self.runner.tape(), texts)
    }

    /// A row for each piece of a text.
    pub fn features(&mut self, pieces: &[Vec<u32>]) -> Result<Vec<f32>> {
        let mut features = Vec::with_capacity(pieces.len() * self.tower.width());
        for pass in passes(pieces, self.room) {
            let rows = self.forward(Texts::upload(&self.runner.device, pass)?)?;
            features.extend(download(&self.runner.device, rows.view())?);
        }
        Ok(features)
    }

    /// The same, with each piece's tokens as they enter the block with the number `first`.
    pub fn tap(&mut self, pieces: &[Vec<u32>], first: usize) -> Result<Tapped> {
        let mut tapped = Tapped::default();
        for pass in passes(pieces, self.room) {
            let mut tape = self.runner.tape();
            let texts = Texts::upload(tape.device(), pass)?;
            let tokens = self.tower.forward_to(&mut tape, first, &texts)?;
            tapped.tokens.extend(download_tokens(
                tape.device(),
                &tokens,
                pass.iter().map(Vec::len),
            )?);
            let rows = self.tower.forward_from(&mut tape, first, tokens, &texts.sequences)?;
            tapped.features.extend(download(tape.device(), rows.view())?);
        }
        Ok(tapped)
    }

    pub fn export(&mut self, loader: &mut Loader, settings: &Settings) -> Result<Export> {
        let mut texts = Texts::upload(&self.runner.device, &[vec![0]])?;
        let trace = self.runner.tape().trace(texts.words.clone(), |tape, words| {
            texts.words = words;
            self.tower.forward(tape, texts)
        })?;
        Export::new(trace, self.runner.layout(), |region| settings.read_values(loader, region))
    }
}

/// Runs of `pieces` that have no more tokens than there is `room` for.
fn passes(mut pieces: &[Vec<u32>], room: usize) -> impl Iterator<Item = &[Vec<u32>]> {
    std::iter::from_fn(move || {
        let fitting = pieces
            .iter()
            .scan(room, |room, piece| room.checked_sub(piece.len()).map(|rest| *room = rest));
        pieces.split_off(..fitting.count()).filter(|pass| !pass.is_empty())
    })
}
