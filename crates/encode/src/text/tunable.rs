//! A text model's part in its tuning.

use gsmax_autograd::Region;
use gsmax_core::DType;
use gsmax_nn::{BlockShape, Builder, Tensors, Transformer};

use super::TextModel;
use crate::transformer::{Loader, with_tuned};
use crate::{Batch, Result, Tapped, Tunable};

impl Tunable for TextModel {
    fn shape(&self) -> BlockShape {
        self.settings.shape
    }

    /// The pieces of a long text are joined again.
    fn tap(&mut self, batch: Batch, first: usize) -> Result<Tapped> {
        let (pieces, counts) = self.pieces(batch)?;
        let Tapped { tokens, features } = self.network.tap(&pieces, first)?;
        let mut tokens = tokens.into_iter();
        let joined = |&count: &usize| Vec::from_iter(tokens.by_ref().take(count)).concat();
        Ok(Tapped {
            tokens: counts.iter().map(joined).collect(),
            features: self.pooled(&features, &counts),
        })
    }

    fn dtype(&self) -> DType {
        self.settings.precision.tuning_dtype(&self.device)
    }

    fn network(&self, builder: &mut Builder) -> Result<Box<dyn Transformer>> {
        Ok(self.settings.kind.tower(builder, self.settings.network(self.dtype()))?)
    }

    fn values(&self, region: &Region) -> Result<Vec<f32>> {
        self.settings.read_values(&mut Loader::new(Some(&self.tensors)), region)
    }

    fn adopt(&mut self, tuned: &Tensors) -> Result<()> {
        let tensors = with_tuned(&self.tensors, tuned);
        *self = Self::new(&self.device, self.settings.clone(), &tensors)?;
        Ok(())
    }
}
