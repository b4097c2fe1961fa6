# Another program's validator accepts every shipped scene by `sparkreel schema`, and refuses mistakes.
source .ci/lib.sh
need_python jsonschema

"$SPARKREEL" schema >"$SCRATCH/schema.json"
"$PYTHON" - "$SCRATCH/schema.json" <<'PYTHON'
import json, pathlib, sys, tomllib
from jsonschema import Draft7Validator

schema = json.loads(pathlib.Path(sys.argv[1]).read_text())
Draft7Validator.check_schema(schema)
validator = Draft7Validator(schema)
scenes = sorted(pathlib.Path("scenes").rglob("*.toml"))
assert len(scenes) >= 18
for scene in scenes:
    validator.validate(tomllib.loads(scene.read_text()))
for wrong in [{"fps": 0}, {"layer": [{}]}, {"layer": [{"name": "a", "gravty": [0, 1]}]},
              {"layer": [{"name": "a", "draw": {"shape": "dsic"}}]}]:
    assert not validator.is_valid(wrong), wrong
for table in [schema, *schema["definitions"].values()]:
    for name, key in table.get("properties", {}).items():
        assert key["description"].strip(), f"{name} has no help"
print(f"the schema accepts {len(scenes)} scenes")
PYTHON
