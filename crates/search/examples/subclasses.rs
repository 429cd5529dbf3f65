//! Runs the search alone, for the study of its constants in `scripts/scoreboard`.
//!
//! The arguments are the width, the seed, and the counts (a list, or `auto`). The input has each
//! item's class as a `u32`, and then its features. The output has its sub-class.

use std::error::Error;
use std::io::{Read, Write, stdin, stdout};

use gsmax_analysis::Rows;
use gsmax_search::Search;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [width, seed, counts] = &arguments[..] else {
        return Err("expected a width, a seed and the counts".into());
    };
    let (width, mut search): (usize, _) = (width.parse()?, Search::default().seed(seed.parse()?));
    if counts != "auto" {
        search =
            search.counts(&counts.split(',').map(str::parse).collect::<Result<Vec<usize>, _>>()?);
    }

    let mut bytes = Vec::new();
    stdin().read_to_end(&mut bytes)?;
    let words: Vec<u32> = bytemuck::pod_collect_to_vec(&bytes);
    let labels: Vec<_> = words.iter().step_by(width + 1).copied().collect();
    let features: Vec<_> =
        words.chunks(width + 1).flat_map(|row| &row[1..]).map(|&it| f32::from_bits(it)).collect();
    let found = search.run(&gsmax_cpu::device(), Rows::new(&features, width)?, &labels)?;
    let subclasses: Vec<_> = found.placements.iter().map(|it| it.subclass).collect();
    Ok(stdout().write_all(bytemuck::cast_slice(&subclasses))?)
}
