//! The host's side of the structs in the kernels' headers that say where elements lie.

use gsmax_core::{DType, Result, View};

use crate::gpu::Gpu;
use crate::parameters::{Address, Argument, Field, NULL, fill, structs};

pub const WARP: usize = 32;

structs! {
    pub struct Divisor { value: u32, multiplier: u32, shift: u32 }
    /// A `WarpTeam` or a `BlockTeam`.
    pub struct Team { lanes: u32 }
    pub struct Temperature { value: f32, inverse: f32, log2_e_inverse: f32 }
    pub struct Rng { key: u64 }
    pub struct Groups { offsets: Address, count: Divisor, width: u32, largest: u32 }
    pub struct TeamPerGroup { groups: Groups, group_count: u64, team: Team, x: Address }
    pub struct Plane { height: Divisor, width: Divisor }
    pub struct ChannelVectors { per_pixel: Divisor, pixels: u32, channels: u32 }
}

/// For a value from 1 to 2^31, by Granlund and Montgomery's method.
impl Argument<Divisor> for usize {
    fn argument(&self) -> Divisor {
        let value = *self as u64;
        let shift = value.next_power_of_two().ilog2();
        let multiplier = (((1 << shift) - value) << 32) / value + 1;
        fill!(Divisor { value: *self, multiplier: multiplier as u32, shift })
    }
}

impl Argument<Team> for usize {
    fn argument(&self) -> Team {
        fill!(Team { lanes: *self })
    }
}

impl Argument<Temperature> for gsmax_core::Temperature {
    fn argument(&self) -> Temperature {
        let value = self.get();
        let log2_e_inverse = (std::f64::consts::LOG2_E / f64::from(value)) as f32;
        Temperature { value, inverse: value.recip(), log2_e_inverse }
    }
}

impl Argument<Rng> for gsmax_core::rng::Rng {
    fn argument(&self) -> Rng {
        Rng { key: self.key() }
    }
}

/// For an NHWC shape.
impl Argument<Plane> for [usize; 4] {
    fn argument(&self) -> Plane {
        fill!(Plane { height: self[1], width: self[2] })
    }
}

/// The elements in a 128-bit access.
pub fn vector(dtype: DType) -> usize {
    16 / dtype.size()
}

pub fn is_vector_aligned(view: View) -> bool {
    view.address().is_multiple_of(16)
}

/// The lanes of a `WarpTeam` that shares `elements`, about `each` to a lane.
pub fn team_lanes(elements: usize, each: usize) -> usize {
    elements.div_ceil(each).next_power_of_two().min(WARP)
}

pub fn groups(gpu: &Gpu, groups: &gsmax_core::Groups) -> Result<Groups> {
    let offsets = groups.offsets().map_or(Ok(NULL), |offsets| gpu.table(offsets).map(Address))?;
    Ok(fill!(Groups {
        offsets,
        count: groups.count(),
        width: groups.width(),
        largest: groups.largest()
    }))
}

/// The number of groups in all rows of `x`.
pub fn group_count(groups: &gsmax_core::Groups, x: View) -> usize {
    x.len() / groups.width() * groups.count()
}

/// With the threads that it needs.
pub fn team_per_group(
    gpu: &Gpu,
    split: &gsmax_core::Groups,
    x: View,
) -> Result<(TeamPerGroup, usize)> {
    let (group_count, team) = (group_count(split, x), team_lanes(split.largest(), 8));
    Ok((
        fill!(TeamPerGroup { groups: groups(gpu, split)?, group_count, team, x }),
        group_count * team,
    ))
}

/// Those of `len` elements, with the threads that they need.
pub fn channel_vectors(len: usize, channels: usize, dtype: DType) -> (ChannelVectors, usize) {
    let (pixels, per_pixel) = (len / channels, channels.div_ceil(vector(dtype)));
    (fill!(ChannelVectors { per_pixel, pixels, channels }), pixels * per_pixel)
}
