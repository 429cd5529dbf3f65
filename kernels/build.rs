//! Deflates the PTX, which would be a quarter of the `gsmax` binary as text, and lists it.

use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=ptx");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    for (set, folder) in [("ampere", "ptx"), ("volta", "ptx/volta")] {
        let mut paths =
            fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        paths.sort();
        let mut list = String::new();
        for path in paths.into_iter().filter(|path| path.is_file()) {
            let op = path.file_stem().and_then(|it| it.to_str()).expect("an op has a name");
            let deflated = miniz_oxide::deflate::compress_to_vec(&fs::read(&path)?, 3);
            fs::write(out.join(format!("{op}.{set}")), deflated)?;
            _ = writeln!(list, r#"("{op}", include_bytes!("{op}.{set}")),"#);
        }
        fs::write(out.join(format!("{set}.rs")), format!("&[{list}]"))?;
    }
    Ok(())
}
