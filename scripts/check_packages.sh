#!/usr/bin/env bash
# Installs the last commit in each way that Rust users do, and runs it outside the clone.
set -euo pipefail
cd "$(dirname "$0")/.."
url=file://$PWD
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target/packages}
away=$(mktemp --directory)
trap 'rm -rf "$away"' EXIT

rm -rf "$CARGO_TARGET_DIR/package"
cargo package --workspace --exclude gsmax-emulator --locked --no-verify
cd "$away"

# No registry has these crates, so each is patched in from its own package.
mkdir crates
for crate in "$CARGO_TARGET_DIR"/package/*.crate; do tar --extract --file "$crate" --directory crates; done
{
    echo '[patch.crates-io]'
    for folder in "$away"/crates/gsmax-[a-z]*; do
        name=${folder##*/}
        echo "${name%-*}.path = '$folder'"
    done
} > patches.toml

cargo install --config patches.toml --path crates/gsmax-[0-9]* --root from-crates
cargo install --locked --git "$url" gsmax --root from-git
for root in from-crates from-git; do
    $root/bin/gsmax demo --out $root/demo
done

# A program that depends on the library alone.
cargo new --quiet outside
cp "${url#file://}/examples/own_network.rs" outside/src/main.rs
(cd outside && cargo add --quiet gsmax --git "$url" --no-default-features && cargo run --release)
echo "Every package installs and runs."
