//! The launches of `family_tiled.cu`, whose constants these are.

use gsmax_core::Groups;

use super::pass::{Pass, Tensors};
use crate::ops::prelude::*;
use crate::options::FamilyTuning;

const THREADS: usize = 256;
const SLOTS: [usize; 4] = [4, 8, 12, MOST_SLOTS];
const MOST_SLOTS: usize = 17;

structs! {
    struct Sharing { groups: layout::Groups, team: Team, chunk: u32 }
    struct Tiled {
        tensors: Tensors, given: Sharing, group_count: u64, groups_per_tile: u32, tile_pitch: u32,
    }
}
kernels!(family_tiled: Tiled);

pub fn covers(pass: &Pass) -> bool {
    pass.settings.groups.largest() <= THREADS * MOST_SLOTS
}

/// Runs a pass that the kernels [cover](covers).
pub fn launch(gpu: &Gpu, pass: &Pass, tuning: FamilyTuning) -> Result<()> {
    let (groups, dtype) = (pass.settings.groups, pass.x.dtype());
    let lanes = groups.largest().div_ceil(MOST_SLOTS).next_power_of_two();
    let chunk = groups.largest().div_ceil(lanes) | usize::from(lanes > 1);
    let variant = match pass.uniform_size().filter(|_| tuning.specialised) {
        Some(size @ (3 | 5..=7 | 9..=15 | 50)) => format!("fixed{size}"),
        _ => format!("any{}", SLOTS[SLOTS.partition_point(|&slots| slots < chunk)]),
    };
    // The tiles of `x` and `dy` share the memory in proportion to their lengths.
    let (x_len, dy_len) = (pass.x.len(), pass.dy.map_or(0, |dy| dy.len()));
    let budget = tuning.tile_bytes / dtype.size() * x_len / (x_len + dy_len);
    let (groups_per_tile, elements) = tile(groups, THREADS / lanes, budget);
    let pitch = |len: usize| (len + layout::vector(dtype)).next_multiple_of(layout::vector(dtype));
    let dy_pitch = match pass.dy {
        None => 0,
        Some(_) if pass.settings.member.is_pooled() => pitch(groups_per_tile),
        Some(_) => pitch(elements),
    };
    let (group_count, tile_pitch) = (layout::group_count(groups, pass.x), pitch(elements));
    let shared_bytes = (tile_pitch + dy_pitch) * dtype.size();
    let grid = Grid { shared_bytes, ..Grid::blocks(group_count.div_ceil(groups_per_tile)) };
    let given = fill!(Sharing { groups: layout::groups(gpu, groups)?, team: lanes, chunk });
    let tiled =
        fill!(Tiled { tensors: pass.tensors(), given, group_count, groups_per_tile, tile_pitch });
    // SAFETY: the checks made all views whole rows, which the tiles cover exactly.
    unsafe { gpu.launch(format_args!("{}_{variant}_{dtype}", pass.name()), grid, tiled) }
}

/// The groups in a tile of about `budget` elements, and the most elements that they can hold.
fn tile(groups: &Groups, teams: usize, budget: usize) -> (usize, usize) {
    let (rows, largest) = (budget / groups.width(), groups.largest());
    let count = match groups.offsets() {
        None => teams * (budget / (teams * largest)).max(1),
        Some(_) if rows == 0 => (budget / largest).max(1),
        Some(_) => {
            // Sixteen rows are whole memory sectors, whatever the width.
            let rows = if rows > 16 { rows / 16 * 16 } else { rows };
            return (rows * groups.count(), rows * groups.width());
        }
    };
    (count, count * largest)
}
