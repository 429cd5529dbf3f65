use gsmax_core::ops::cast;
use gsmax_core::{DType, Result};

use crate::tensor::converted;
use crate::trace::Step;
use crate::{Parameter, Tape, Tensor};

impl Tape<'_> {
    /// A copy of a parameter in this dtype, whose gradient goes to the parameter.
    pub fn parameter(&mut self, parameter: Parameter, dtype: DType) -> Result<Tensor> {
        let y = converted(self.device, self.parameters.value(parameter, dtype)?, dtype)?;
        let y = Tensor::new(y, &self.parameters.region(parameter).shape)?;
        let y = self.note(y, &[], |tape| Step::Parameter { name: tape.name(parameter) });
        Ok(self.record(y, self.trains(parameter), move |device, parameters, dy| {
            parameters.add_gradient(device, parameter, true, |_, y| {
                device.run(cast::Forward { x: dy.view(), y })
            })
        }))
    }
}
