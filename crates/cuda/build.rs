//! Names this version of the kernels.

fn main() -> std::io::Result<()> {
    gsmax_fingerprint::export("src")
}
