use gsmax_core::ops::share_penalties::{Loss, Neighbours};

use super::prelude::*;
use crate::layout::Rng;

structs! {
    struct Near {
        rng: Rng, step: Address, items: Address, table: Address, memory: Address, known: u32,
        nearest: u32, draws: u32, weight: f32,
    }
    struct Penalties {
        groups: layout::Groups, neighbours: Near, logits: Address, labels: Address, target: Address,
        losses: Address, dlogits: Address, shares: Address, slopes: Address, rows: u32,
        temperature: f32, balance: f32,
    }
}
kernels!(share_penalties_loss: Penalties);

impl Run<Loss<'_>> for Cuda {
    fn run(&self, op: Checked<Loss>) -> Result<()> {
        let Loss {
            groups,
            temperature,
            logits,
            labels,
            balance,
            target,
            neighbours,
            losses,
            dlogits,
        } = op.into_inner();
        let rows = labels.len();
        let shares = self.gpu.allocate(rows * groups.largest() * size_of::<f32>())?;
        let slopes = self.gpu.allocate(groups.width() * size_of::<f32>())?;
        let neighbours = match neighbours {
            Some(Neighbours { weight, draws, nearest, rng, step, items, table, memory }) => {
                let known = table.len() / nearest;
                fill!(Near { rng, step, items, table, memory, known, nearest, draws, weight })
            }
            None => Near {
                rng: Rng { key: 0 },
                step: NULL,
                items: NULL,
                table: NULL,
                memory: NULL,
                known: 0,
                nearest: 0,
                draws: 0,
                weight: 0.0,
            },
        };
        let (groups, temperature) = (layout::groups(&self.gpu, groups)?, temperature.get());
        let penalties = fill!(Penalties {
            groups,
            neighbours,
            logits,
            labels,
            target,
            losses,
            dlogits,
            shares,
            slopes,
            rows,
            temperature,
            balance
        });
        // SAFETY: the checks gave every view its size, and the kernel bounds labels and items.
        unsafe { self.gpu.launch("", Grid::blocks(1), penalties) }
    }
}
