//! GSMax and its gradient, on PyTorch's own memory.

use gsmax_core::ops::{gsmax as rows, planar_gsmax as planes};
use gsmax_core::{DType, Device, Error, Groups, Location, Result, Temperature, View, ViewMut};
use pyo3::prelude::*;

use crate::devices;
use crate::error::exception;
use crate::openmp::Team;

/// Up to this many elements are one task, which the caller's thread does sooner than it wakes another.
const SMALL: usize = 1 << 14;

/// Where the work goes.
#[derive(FromPyObject, Clone, Copy)]
pub(crate) enum Place {
    /// A number of threads.
    Host(usize),
    /// An ordinal and a stream.
    Cuda(usize, usize),
}

/// Runs GSMax on one input, or its gradient on `y` and `dy`.
///
/// The addresses are those of distinct, dense tensors of `dtype` at `place`, whose `shape` is the
/// elements, the channels, and the distance between channels. One group size stands for all.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "a struct would cost each call more than the kernel")]
pub(crate) fn gsmax(
    py: Python,
    inputs: Vec<u64>,
    output: u64,
    dtype: &str,
    shape: (usize, usize, usize),
    sizes: Vec<usize>,
    temperature: f32,
    place: Place,
) -> PyResult<()> {
    let (len, channels, plane) = shape;
    let work = || {
        let groups = match sizes[..] {
            [size] => Groups::uniform(channels, size),
            _ => Groups::ragged(channels, &sizes),
        }?;
        let dtype =
            [DType::F32, DType::F16, DType::BF16].into_iter().find(|it| it.to_string() == dtype);
        let dtype =
            dtype.ok_or_else(|| Error::Invalid("the dtype must be f32, f16 or bf16".into()))?;
        let (device, location) = match place {
            Place::Host(_) => (devices::cpu(), Location::Host),
            Place::Cuda(ordinal, stream) => {
                // SAFETY: this is PyTorch's current stream, which works in the primary context.
                (unsafe { devices::cuda(ordinal, stream)? }, Location::Cuda(ordinal))
            }
        };
        // SAFETY: the caller holds the tensors until this returns, and PyTorch reuses a GPU's memory
        // only in the order of the stream. The output is new, so nothing else refers to it.
        let (inputs, result): (Vec<_>, _) = unsafe {
            let view = |&address: &u64| View::from_raw_parts(location, address, dtype, len);
            (
                inputs.iter().map(view).collect(),
                ViewMut::from_raw_parts(location, output, dtype, len),
            )
        };
        let temperature = Temperature::new(temperature)?;
        let launch = || launch(device, &groups, temperature, plane, &inputs, result);
        match place {
            Place::Host(threads) if len > SMALL => {
                gsmax_cpu::ask_for_huge_pages(output as usize, len * dtype.size());
                match Team::find() {
                    Some(team) => team.run(threads, launch),
                    None => devices::threads(threads)?.install(launch),
                }
            }
            _ => launch(),
        }
    };
    py.detach(work).map_err(exception)
}

fn launch(
    device: &Device,
    groups: &Groups,
    temperature: Temperature,
    plane: usize,
    inputs: &[View],
    output: ViewMut,
) -> Result<()> {
    match (inputs, plane) {
        (&[x], 1) => device.run(rows::Forward { groups, temperature, x, y: output }),
        (&[x], _) => device.run(planes::Forward { groups, temperature, plane, x, y: output }),
        (&[y, dy], 1) => device.run(rows::Backward { groups, temperature, y, dy, dx: output }),
        (&[y, dy], _) => {
            device.run(planes::Backward { groups, temperature, plane, y, dy, dx: output })
        }
        _ => Err(Error::Invalid(format!("there are {} inputs, not 1 or 2", inputs.len()))),
    }
}
