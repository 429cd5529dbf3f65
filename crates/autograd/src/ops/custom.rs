use gsmax_core::{Device, Error, Result};

use crate::{Tape, Tensor};

impl<'a> Tape<'a> {
    /// An op of your own, which has made `y` from these `inputs`. Given the gradient of `y`, `backward`
    /// returns that of each input. Both may run kernels on the device, or transfer values to the host.
    pub fn custom<const N: usize>(
        &mut self,
        inputs: [&Tensor; N],
        y: Tensor,
        backward: impl FnOnce(&Device, Tensor) -> Result<[Tensor; N]> + 'a,
    ) -> Tensor {
        let is_wanted = inputs.iter().any(|input| input.is_tracked());
        let inputs = inputs.map(|it| (it.gradient.clone(), it.shape().to_vec(), it.dtype()));
        let (shape, mut y) = (y.shape().to_vec(), y.detached());
        y.step = None;
        self.record(y, is_wanted, move |device, _, dy| {
            let gradients = backward(device, Tensor::sharing(dy, &shape)?)?;
            for ((sum, shape, dtype), dx) in inputs.into_iter().zip(gradients) {
                if (dx.shape(), dx.dtype()) != (&shape, dtype) {
                    return Err(Error::Invalid(format!(
                        "a custom op gave a gradient of {:?} {} for an input of {shape:?} {dtype}",
                        dx.shape(),
                        dx.dtype()
                    )));
                }
                sum.map_or(Ok(()), |sum| sum.add(device, dx))?;
            }
            Ok(())
        })
    }
}
