//! A vision transformer's part in its tuning.

use std::iter::repeat_n;

use gsmax_autograd::Region;
use gsmax_core::DType;
use gsmax_nn::{BlockShape, Builder, Pictures, Tensors, Transformer};

use super::{Vit, published};
use crate::transformer::{Loader, download, download_tokens, with_tuned};
use crate::{Batch, Result, Tapped, Tunable};

impl Tunable for Vit {
    fn shape(&self) -> BlockShape {
        self.settings.shape
    }

    fn tap(&mut self, batch: Batch, first: usize) -> Result<Tapped> {
        let (cut, mut tapped) = (self.settings.patches(), Tapped::default());
        for pixels in self.pixels(batch)?.chunks(self.room) {
            let mut tape = self.runner.tape();
            let pictures = Pictures::upload(tape.device(), cut, pixels)?;
            let tokens = self.network.forward_to(&mut tape, first, &pictures)?;
            let lengths = repeat_n(cut.tokens(), pixels.len() / cut.bytes());
            tapped.tokens.extend(download_tokens(tape.device(), &tokens, lengths)?);
            let rows = self.network.forward_from(&mut tape, first, tokens, &pictures.sequences)?;
            tapped.features.extend(download(tape.device(), rows.view())?);
        }
        Ok(tapped)
    }

    fn dtype(&self) -> DType {
        self.settings.precision.tuning_dtype(&self.device)
    }

    fn network(&self, builder: &mut Builder) -> Result<Box<dyn Transformer>> {
        Ok(self.settings.tower(builder, self.dtype())?)
    }

    fn values(&self, region: &Region) -> Result<Vec<f32>> {
        published::read(&mut Loader::new(Some(&self.tensors)), &self.settings, region)
    }

    fn adopt(&mut self, tuned: &Tensors) -> Result<()> {
        let tensors = with_tuned(&self.tensors, tuned);
        *self = Self::new(&self.device, self.settings.clone(), Some(&tensors))?;
        Ok(())
    }
}
