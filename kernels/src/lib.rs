//! The CUDA kernels of gsmax, as PTX that any driver since CUDA 12.0 compiles.
//!
//! This crate serves `gsmax-cuda` and changes with it. The sources are in `cuda/`, and
//! `scripts/kernels/compile.py` turns them into `ptx/`.

/// Each op's PTX, deflated. The names of an op's kernels start with the op's own.
type Modules = &'static [(&'static str, &'static [u8])];

/// For compute capability 8.0 and later, and for 7.0 and 7.5.
const AMPERE: Modules = include!(concat!(env!("OUT_DIR"), "/ampere.rs"));
const VOLTA: Modules = include!(concat!(env!("OUT_DIR"), "/volta.rs"));

const ENTRY: &str = ".visible .entry ";

/// One kernel, cut out of its op's PTX.
#[doc(hidden)]
pub struct Entry {
    /// A whole module that holds only this kernel.
    pub ptx: String,
    /// The size of a block.
    pub threads: usize,
    /// The size of the kernel's one parameter, a struct.
    pub argument_bytes: usize,
}

/// The kernel with this name.
#[doc(hidden)]
pub fn find(name: &str, for_ampere: bool) -> Option<Entry> {
    let modules = if for_ampere { AMPERE } else { VOLTA };
    modules.iter().filter(|(op, _)| name.starts_with(op)).find_map(|(_, module)| {
        let module = inflated(module);
        let mut parts = module.split(ENTRY);
        let declarations = parts.next()?;
        let body = parts.find(|body| name_of(body) == name)?;
        let number = |before, after| body.split_once(before)?.1.split_once(after)?.0.parse().ok();
        Some(Entry {
            ptx: [declarations, ENTRY, body].concat(),
            threads: number(".maxntid ", ',')?,
            argument_bytes: number("_param_0[", ']')?,
        })
    })
}

fn inflated(module: &[u8]) -> String {
    let text = miniz_oxide::inflate::decompress_to_vec(module).ok().map(String::from_utf8);
    text.and_then(Result::ok).expect("the build deflated text")
}

fn name_of(body: &str) -> &str {
    body.split_once('(').map_or(body, |(name, _)| name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_can_be_cut_out_whole() {
        let all = |modules: Modules, for_ampere| modules.iter().map(move |it| (it, for_ampere));
        for ((op, module), for_ampere) in all(AMPERE, true).chain(all(VOLTA, false)) {
            let module = inflated(module);
            let names: Vec<_> = module.split(ENTRY).skip(1).map(name_of).collect();
            assert!(!names.is_empty(), "{op} has no kernel");
            for name in names {
                let ptx =
                    find(name, for_ampere).unwrap_or_else(|| panic!("{name} is not found")).ptx;
                assert!(ptx.ends_with("}\n"), "declarations follow {name}");
                assert!(!ptx.contains(".func"), "{name} calls a function that was not inlined");
            }
        }
    }
}
