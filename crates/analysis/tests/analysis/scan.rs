use gsmax_analysis::{Rows, Scan};
use gsmax_core::rng::Rng;

use crate::noise;

const ITEMS: usize = 600;
const GROUP: usize = 30;

/// The sizes and lower bounds of the spots among tight groups, of which `groups` tells the scan.
fn spots(flags: &[bool], groups: &[u32]) -> Vec<(usize, f64)> {
    let width = ITEMS / GROUP;
    // Items come in twins, so that no ball can pick the flagged half of a group.
    let mut points: Vec<_> =
        noise(0, ITEMS / 2 * width).chunks(width).flat_map(|it| it.repeat(2)).collect();
    (0..ITEMS).for_each(|item| points[item * width + item / GROUP] += 20.0);
    let scan = Scan::new(Rows::new(&points, width).unwrap(), flags, groups, Rng::new(0));
    let threshold = Scan::threshold([&scan].into_iter());
    scan.spots(threshold).map(|spot| (spot.items.len(), spot.bounds(threshold)[0])).collect()
}

#[test]
fn a_whole_group_needs_less_evidence_than_a_ball() {
    let flags =
        Vec::from_iter((0..ITEMS).map(|item| item % if item < GROUP { 2 } else { 10 } == 0));
    let groups = Vec::from_iter((0..ITEMS).map(|item| (item / GROUP) as u32));
    let [(size, low)] = spots(&flags, &groups)[..] else { panic!("one spot was expected") };
    assert_eq!(size, GROUP);
    assert!((0.12..0.5).contains(&low), "{low}");
    assert!(spots(&flags, &[0; ITEMS]).iter().all(|ball| ball.1 < low));
}
