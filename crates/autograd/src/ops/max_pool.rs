use gsmax_core::ops::max_pool::{Backward, Forward, Shape};
use gsmax_core::{DType, Result};

use crate::trace::Step;
use crate::{Tape, Tensor};

/// The windows of a max pooling.
#[derive(Debug, Clone, Copy)]
pub struct MaxPool {
    /// The side of a window.
    pub window: usize,
    /// The distance between windows.
    pub stride: usize,
    /// How far windows may reach past the first row and column.
    pub padding: usize,
    /// Whether to keep a last window that overhangs the edge.
    pub round_up: bool,
}

impl MaxPool {
    /// The pooling of a batch of this shape, if the windows fit it.
    pub fn over(self, [batch, height, width, channels]: [usize; 4]) -> Result<Shape> {
        let Self { window, stride, padding, round_up } = self;
        let shape = Shape { batch, height, width, channels, window, stride, padding, round_up };
        shape.validate().map(|()| shape)
    }
}

impl Tape<'_> {
    /// The maximum of each window.
    pub fn max_pool(&mut self, x: &Tensor, pool: MaxPool) -> Result<Tensor> {
        let shape = pool.over(x.images()?)?;
        let len = shape.output().iter().product();
        let mut y = self.device.allocate(x.dtype(), len)?;
        let mut winners = self.device.allocate(DType::U8, len)?;
        let forward = Forward { shape, x: x.view(), y: y.view_mut(), winners: winners.view_mut() };
        self.device.run(forward)?;
        let MaxPool { window, stride, padding, round_up } = pool;
        let y = Tensor::new(y, &shape.output())?;
        let y = self.note(y, &[x], |_| Step::MaxPool { window, stride, padding, round_up });
        Ok(self.record_unary(x, y, move |device, dy, dx| {
            device.run(Backward { shape, winners: winners.view(), dy, dx })
        }))
    }
}
