//! The GSMax family and its gradients, on PyTorch's own memory.

use gsmax_core::ops::family::{Backward, Forward, Member, Settings, TemperatureSource};
use gsmax_core::{DType, Error, Groups, Location, Result, Temperature, View, ViewMut};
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

/// A number, or the address of one `f32` beside the tensors.
#[derive(FromPyObject, Clone, Copy)]
pub(crate) enum GivenTemperature {
    Fixed(f32),
    Stored((u64,)),
}

/// A dense tensor's address and its number of elements.
type Tensor = (u64, usize);

/// Runs a member of the family on `x` or, if there is a `dy`, its gradient.
///
/// The tensors are distinct, of `dtype`, and at `place`. `shape` is the channels and the distance
/// between two of them. One group size stands for all.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "a struct would cost each call more than the kernel")]
pub(crate) fn family(
    py: Python,
    member: &str,
    x: Tensor,
    dy: Option<Tensor>,
    output: Tensor,
    dtype: &str,
    shape: (usize, usize),
    sizes: Vec<usize>,
    temperature: GivenTemperature,
    place: Place,
) -> PyResult<()> {
    let (channels, plane) = shape;
    let work = || {
        let groups = &match sizes[..] {
            [size] => Groups::uniform(channels, size),
            _ => Groups::ragged(channels, &sizes),
        }?;
        let member = named(member, Member::ALL, Member::name)?;
        let dtype = named(dtype, [DType::F32, DType::F16, DType::BF16], DType::name)?;
        let (device, location) = match place {
            Place::Host(_) => (devices::cpu(), Location::Host),
            Place::Cuda(ordinal, stream) => {
                // SAFETY: this is PyTorch's current stream, which works in the primary context.
                (unsafe { devices::cuda(ordinal, stream)? }, Location::Cuda(ordinal))
            }
        };
        // SAFETY: the caller holds the tensors until this returns, and PyTorch reuses a GPU's memory
        // only in the order of the stream.
        let view =
            |(address, len), dtype| unsafe { View::from_raw_parts(location, address, dtype, len) };
        // SAFETY: as above, and the output is new, so nothing else refers to it.
        let result = unsafe { ViewMut::from_raw_parts(location, output.0, dtype, output.1) };
        let temperature = match temperature {
            GivenTemperature::Fixed(value) => TemperatureSource::Fixed(Temperature::new(value)?),
            GivenTemperature::Stored((at,)) => TemperatureSource::Stored(view((at, 1), DType::F32)),
        };
        let settings = Settings { member, groups, temperature, plane };
        let (x, dy) = (view(x, dtype), dy.map(|dy| view(dy, dtype)));
        let launch = || match dy {
            None => device.run(Forward { settings, x, y: result }),
            Some(dy) => device.run(Backward { settings, saved: x, dy, dx: result }),
        };
        match place {
            Place::Host(threads) if x.len() > SMALL => {
                gsmax_cpu::ask_for_huge_pages(output.0 as usize, output.1 * dtype.size());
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

fn named<T: Copy, const N: usize>(
    name: &str,
    all: [T; N],
    name_of: fn(T) -> &'static str,
) -> Result<T> {
    let unknown = || Error::Invalid(format!("{name:?} is not one of {:?}", all.map(name_of)));
    all.into_iter().find(|&it| name_of(it) == name).ok_or_else(unknown)
}
