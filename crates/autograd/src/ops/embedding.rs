use gsmax_core::ops::embedding::Forward;
use gsmax_core::ops::gather;
use gsmax_core::{DType, Result};

use crate::trace::Step;
use crate::{Parameter, Tape, Tensor};

/// Two tables of one width, from which a token takes the sum of two rows.
#[derive(Debug, Clone, Copy)]
pub struct Embedding {
    /// A row for each word.
    pub words: Parameter,
    /// A row for each place in a text.
    pub places: Parameter,
}

impl Tape<'_> {
    /// A row in `dtype` for each token, from its word's `u32` number and its place's.
    pub fn embed(
        &mut self,
        ids: [&Tensor; 2],
        Embedding { words, places }: Embedding,
        dtype: DType,
    ) -> Result<Tensor> {
        let width = self.parameters.region(words).shape[1..].iter().product();
        let tokens = ids[0].view().len();
        let mut y = self.device.allocate(dtype, tokens * width)?;
        self.device.run(Forward {
            width,
            words: self.parameters.value(words, DType::F32)?,
            places: self.parameters.value(places, DType::F32)?,
            ids: ids.map(Tensor::view),
            y: y.view_mut(),
        })?;
        let y = self.note(Tensor::new(y, &[tokens, width])?, &ids[..1], |tape| Step::Embedding {
            words: tape.name(words),
            places: tape.name(places),
        });

        let tables = [words, places].into_iter().zip(ids.map(Tensor::clone));
        let trained: Vec<_> = tables.filter(|(table, _)| self.trains(*table)).collect();
        Ok(self.record(y, !trained.is_empty(), move |device, parameters, dy| {
            trained.iter().try_for_each(|(table, ids)| {
                parameters.add_gradient(device, *table, true, |_, dtable| {
                    device.run(gather::Backward { width, ids: ids.view(), dy: dy.view(), dtable })
                })
            })
        }))
    }
}
