//! Deflates the PTX, which is a seventh of the `gsmax` binary as text.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=ptx");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    for entry in fs::read_dir("ptx")? {
        let entry = entry?;
        let deflated = miniz_oxide::deflate::compress_to_vec(&fs::read(entry.path())?, 6);
        fs::write(out.join(entry.file_name()), deflated)?;
    }
    Ok(())
}
