# Both forms of a trace load in pandas with no options, as numbers that obey the scene.
source .ci/lib.sh
need_python pandas

cat >"$SCRATCH/scene.toml" <<'TOML'
duration = 2

[[layer]]
name = 'shell, "é"'
emit = { rate = 4 }
life = 0.5
position = [10, 20]
gravity = [0, 100]

[[layer]]
name = "spark"
emit = { from = 'shell, "é"', on = "death", count = 5 }
speed = { min = 0, max = 1e-6 }
TOML
"$SPARKREEL" trace "$SCRATCH/scene.toml" >"$SCRATCH/trace.csv"
"$SPARKREEL" trace "$SCRATCH/scene.toml" --json >"$SCRATCH/trace.jsonl"

"$PYTHON" - "$SCRATCH" <<'PYTHON'
import sys
import numpy as np
import pandas as pd

rows = pd.read_csv(f"{sys.argv[1]}/trace.csv")
columns = "frame,time,layer,id,parent,generation,age,x,y,z,vx,vy,vz,size,r,g,b,a".split(",")
assert list(rows.columns[: len(columns)]) == columns
assert list(rows.select_dtypes("integer")) == ["frame", "id", "generation"], rows.dtypes
assert list(rows.select_dtypes(exclude="number")) == ["layer"], rows.dtypes

shells, sparks = rows[rows.layer == 'shell, "é"'], rows[rows.layer == "spark"]
assert shells.id.nunique() == 8 and shells.parent.isna().all()
np.testing.assert_allclose(shells.y, 20 + 50 * shells.age**2, atol=1e-4)
assert sparks.parent.isin(shells.id).all()
assert (sparks.groupby("parent").id.nunique() == 5).all() and len(sparks) > 100

lines = pd.read_json(f"{sys.argv[1]}/trace.jsonl", lines=True)
pd.testing.assert_frame_equal(lines, rows, check_dtype=False)
print(f"pandas read {len(rows)} rows")
PYTHON
