use gsmax_core::ops::share_penalties::{Loss, Neighbours};

use super::prelude::*;

impl Run<Loss<'_>> for Cuda {
    fn run(&self, op: Checked<Loss>) -> Result<()> {
        let op = op.into_inner();
        let rows = op.labels.len();
        let shares = self.gpu.allocate(rows * op.groups.largest() * size_of::<f32>())?;
        let slopes = self.gpu.allocate(op.groups.width() * size_of::<f32>())?;
        let neighbours = match op.neighbours {
            Some(Neighbours { weight, draws, nearest, rng, step, items, table, memory }) => {
                let [known, nearest, draws] =
                    [table.len() / nearest, nearest, draws].map(|n| n as u32);
                arguments![rng.key(), step, items, table, memory, known, nearest, draws, weight]
            }
            None => arguments![0u64, NULL, NULL, NULL, NULL, 0u32, 0u32, 0u32, 0f32],
        };
        let arguments = arguments![
            layout::groups(&self.gpu, op.groups)?,
            neighbours,
            op.logits,
            op.labels,
            op.target,
            op.losses,
            op.dlogits,
            shares.address(),
            slopes.address(),
            rows as u32,
            op.temperature.get(),
            op.balance,
        ];
        // SAFETY: the checks gave every view its size, and the kernel bounds labels and items.
        unsafe { self.gpu.kernel("share_penalties_loss")?.launch(Grid::blocks(1), arguments) }
    }
}
