use gsmax_core::ops::crop_flip::{Batch, Border, Draw};

use super::prelude::*;
use crate::layout::Rng;

structs! {
    struct Choices { rng: Rng, step: Address, first: u32, shift: u32, reflect: u32, flip: u32 }
    struct Gather {
        draw: Choices, images: Address, labels: Address, standardise: Address, x: Address,
        batch_labels: Address, batch_items: Address, plane: Plane, channels: u32, rows: u32,
        items: u32,
    }
}
kernels!(crop_flip: Gather);

impl Run<Batch<'_>> for Cuda {
    fn run(&self, op: Checked<Batch>) -> Result<()> {
        let Batch {
            image: [height, width, channels],
            draw,
            images,
            labels,
            standardise,
            x,
            batch_labels,
            batch_items,
        } = op.into_inner();
        let rows = batch_labels.view().len();
        let draw = match draw {
            Draw::InOrder { first, mirrored } => {
                let (rng, reflect) = (Rng { key: 0 }, false);
                fill!(Choices { rng, step: NULL, first, shift: 0u32, reflect, flip: mirrored })
            }
            Draw::Augmented { rng, step, shift, border, flip } => {
                let reflect = border == Border::Reflect;
                fill!(Choices { rng, step, first: 0u32, shift, reflect, flip })
            }
        };
        let (plane, items) = ([rows, height, width, channels], labels.len());
        let gather = fill!(Gather {
            draw,
            images,
            labels,
            standardise,
            x,
            batch_labels,
            batch_items,
            plane,
            channels,
            rows,
            items
        });
        let variant = format!("{}_{}", images.dtype(), x.view().dtype());
        // SAFETY: the checks gave every view its size, and any step draws items of the data set.
        unsafe { self.gpu.launch_threads(variant, rows * height * width, gather) }
    }
}
