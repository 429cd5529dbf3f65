#!/usr/bin/env bash
# Builds the wheel, installs it in a clean environment outside the clone, and runs the main job there.
# Arguments go to `maturin build`; the default is `--release`.
set -euo pipefail
cd "$(dirname "$0")/.."
away=$(mktemp --directory)
trap 'rm -rf "$away"' EXIT

maturin build "${@:---release}" --out "$away/wheels"
cd "$away"
unset PYTHONPATH
python3 -m venv clean
clean/bin/pip install --quiet --no-compile wheels/*-abi3-*.whl

clean/bin/python - << 'PYTHON'
import numpy as np
import pandas as pd

rows = np.random.default_rng(0).normal(size=(200, 16)) + 9 * np.eye(16)[np.arange(200) % 4]
pd.DataFrame(rows).add_prefix("x").assign(label=np.arange(200) % 2).to_csv("rows.csv", index=False)
PYTHON
# With nothing else on the path, the command cannot lean on a Rust build.
PATH=$away/clean/bin gsmax discover rows.csv --out run
PATH=$away/clean/bin gsmax predict run rows.csv --out placed.csv
clean/bin/python - << 'PYTHON'
import pandas as pd

import gsmax

rows, placed = pd.read_csv("rows.csv"), pd.read_csv("placed.csv")
model = gsmax.Discoverer().fit(rows.drop(columns="label"), rows["label"])
assert placed["subclass"].nunique() == 4
assert (model.labels_ == placed["subclass"]).all() and (gsmax.load("run").labels_ == model.labels_).all()
PYTHON
echo "The wheel installs and runs."
