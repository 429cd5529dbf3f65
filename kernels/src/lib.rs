//! The CUDA kernels of gsmax, as PTX that any driver since CUDA 12.0 compiles.
//!
//! This crate serves `gsmax-cuda` and changes with it. The sources are in `cuda/`, and
//! `scripts/kernels/compile.py` turns them into `ptx/`.

use std::ops::Range;

/// Differs between any two versions of the kernels.
#[doc(hidden)]
pub const FINGERPRINT: &str = env!("GSMAX_FINGERPRINT");

/// All the kernels for some cards.
struct Set {
    /// Each one's name and its place in `deflated`, sorted.
    index: &'static [(&'static str, Range<usize>)],
    deflated: &'static [u8],
}

/// For compute capability 8.0 and later, and for 7.0 and 7.5.
static AMPERE: Set = include!(concat!(env!("OUT_DIR"), "/ampere.rs"));
static VOLTA: Set = include!(concat!(env!("OUT_DIR"), "/volta.rs"));

fn set(for_ampere: bool) -> &'static Set {
    if for_ampere { &AMPERE } else { &VOLTA }
}

/// One kernel.
#[doc(hidden)]
pub struct Entry {
    /// A whole module that holds only this kernel.
    pub ptx: String,
    /// The size of a block.
    pub threads: usize,
    /// The size of the kernel's one parameter, a struct.
    pub argument_bytes: usize,
}

/// The name of every kernel.
#[doc(hidden)]
pub fn names(for_ampere: bool) -> impl Iterator<Item = &'static str> {
    set(for_ampere).index.iter().map(|(name, _)| *name)
}

/// The kernel with this name.
#[doc(hidden)]
pub fn find(name: &str, for_ampere: bool) -> Option<Entry> {
    let Set { index, deflated } = set(for_ampere);
    let (_, place) = &index[index.binary_search_by_key(&name, |(name, _)| name).ok()?];
    let ptx = miniz_oxide::inflate::decompress_to_vec(&deflated[place.clone()]).ok()?;
    let ptx = String::from_utf8(ptx).ok()?;
    let number = |before, after| ptx.split_once(before)?.1.split_once(after)?.0.parse().ok();
    Some(Entry {
        threads: number(".maxntid ", ',')?,
        argument_bytes: number("_param_0[", ']')?,
        ptx,
    })
}

#[test]
fn every_kernel_is_cut_out_whole() {
    for for_ampere in [true, false] {
        assert!(names(for_ampere).any(|name| name == "add_f32"));
        for name in names(for_ampere) {
            let ptx = find(name, for_ampere).unwrap_or_else(|| panic!("{name} is not found")).ptx;
            assert!(ptx.ends_with("}\n"), "declarations follow {name}");
            assert!(!ptx.contains(".func"), "{name} calls a function that was not inlined");
        }
    }
}
