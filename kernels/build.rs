//! Cuts the PTX into kernels and deflates each, so that a launch unpacks only what it needs.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::{env, fs, io};

const ENTRY: &str = ".visible .entry ";

fn main() -> io::Result<()> {
    gsmax_fingerprint::export("ptx")?;
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    for (set, folder) in [("ampere", "ptx"), ("volta", "ptx/volta")] {
        let (mut deflated, mut index) = (Vec::new(), Vec::new());
        for (name, ptx) in kernels(folder)? {
            let start = deflated.len();
            deflated.extend(miniz_oxide::deflate::compress_to_vec(ptx.as_bytes(), 3));
            index.push((name, start..deflated.len()));
        }
        fs::write(out.join(set), deflated)?;
        let set_in_rust = format!("Set {{ index: &{index:?}, deflated: include_bytes!({set:?}) }}");
        fs::write(out.join(format!("{set}.rs")), set_in_rust)?;
    }
    Ok(())
}

/// By name, a whole module for each kernel in the folder's files.
fn kernels(folder: &str) -> io::Result<BTreeMap<String, String>> {
    let mut kernels = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_file() {
            let module = fs::read_to_string(path)?;
            let mut parts = module.split(ENTRY);
            let declarations = parts.next().unwrap_or_default();
            for body in parts {
                let (name, _) = body.split_once('(').expect("a kernel has parameters");
                kernels.insert(name.into(), [declarations, ENTRY, body].concat());
            }
        }
    }
    Ok(kernels)
}
