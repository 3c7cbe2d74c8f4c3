#!/usr/bin/env bash
# A new crate depends on the last commit by its git URL, with no library installed, and reads a model
# that Python saved. The package shallownn must be importable.
set -euo pipefail
repository=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cargo init -q --name consumer
cargo add -q shallownn --git "file://$repository"
cp "$repository/examples/rust/minimal.rs" src/main.rs
mkdir src/bin
cat >src/bin/read.rs <<'END'
fn main() -> shallownn::Result<()> {
    let model = shallownn::Model::load("python.snn")?;
    println!("{} {}", model.predict_row(&[0.0f64])?, model.predict_row(&[3.0f64])?);
    Ok(())
}
END
python3 -c 'import shallownn
shallownn.ELMClassifier().fit([[0], [1], [2], [3]], [7, 7, 42, 42]).save("python.snn")'

export SHALLOWNN_NO_PKG_CONFIG=1
cargo run -q --bin consumer
[[ $(cargo run -q --bin read) == "7 42" ]]
