# Other programs' validators accept every shipped scene by `sparkreel schema`, and refuse mistakes.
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
              {"layer": [{"name": "a", "draw": {"shape": "dsic"}}]},
              {"duration": "long"}, {"layer": {"name": "a", "life": {"min": 1, "keyframes": []}}}]:
    assert not validator.is_valid(wrong), wrong
for table in [schema, *schema["definitions"].values()]:
    for name, key in table.get("properties", {}).items():
        assert key["description"].strip(), f"{name} has no help"
print(f"the schema accepts {len(scenes)} scenes")
PYTHON

# The same in taplo, the editors' TOML server, which reads a schema in ways of its own.
need_conda taplo taplo=0.10
need_apt jq
taplo=$TOOLS/taplo/bin/taplo
export RUST_LOG=error
lint() { "$taplo" lint --no-auto-config --colors never --schema "file://$SCRATCH/schema.json" - 2>&1; }

for scene in scenes/*.toml scenes/sprites/*.toml tests/pieces/*.toml; do
    lint <"$scene" || { echo "taplo refuses $scene"; exit 1; }
done

# blames WORD KEYS: a layer with these keys gets few errors, and each of them names the slip.
blames() {
    local errors
    errors=$(printf '[[layer]]\nname = "a"\nspeed = { min = 1, max = 2 }\n%s\n' "$2" | lint | grep '^error') || true
    if [ -z "$errors" ] || grep -qvF -- "$1" <<<"$errors" || (($(wc -l <<<"$errors") > 5)); then
        printf 'taplo should blame %s for %s, and says:\n%s\n' "$1" "$2" "$errors"
        exit 1
    fi
}
blames "'lfie' was unexpected" 'lfie = 1'
blames "'mni' was unexpected" 'life = { mni = 1, max = 2 }'
blames "'sped' was unexpected" 'force = [{ type = "noise", sped = 1 }]'
blames '"dsic" is not one of' 'draw = { shape = "dsic" }'
blames '"ad" is not one of' 'draw = { blend = "ad" }'
blames 'less than the minimum' 'drag = -1'
blames 'more than 3 items' 'area = { shape = "points", points = [1, 2, 3, 4] }'

coproc SERVER { exec timeout 120 "$taplo" lsp --no-auto-config stdio; }
exec {from_server}<&"${SERVER[0]}" {to_server}>&"${SERVER[1]}"
server=$SERVER_PID
trap 'kill "$server" 2>/dev/null; rm -rf "$SCRATCH"' EXIT

# Sends the message that jq makes of these arguments.
send() {
    local body
    body=$(jq -acn "$@" | jq -ac '. + {jsonrpc: "2.0"}')
    printf 'Content-Length: %d\r\n\r\n%s' "${#body}" "$body" >&"$to_server"
}

# Prints the next message of which a jq condition holds.
receive() {
    local LC_ALL=C length body
    while read -r -u "$from_server" _ length && read -r -u "$from_server" _; do
        read -r -u "$from_server" -N "${length%$'\r'}" body
        jq -ce "select($1)" <<<"$body" && return
    done
    return 1
}

send '{id: 0, method: "initialize", params: {capabilities: {}}}'
receive '.id == 0' >/dev/null
send '{method: "initialized", params: {}}'
# With no catalogs, taplo asks the network for nothing.
asked=$(receive '.method == "workspace/configuration"')
send --argjson asked "$asked" '{id: $asked.id, result: [{schema: {catalogs: []}}]}'

# offers LABEL HELP TEXT: at the | in a scene's text, each completion has help, and LABEL has HELP.
id=0
offers() {
    local uri=file://$SCRATCH/$((++id)).toml text=$'#:schema ./schema.json\n'$3$'\n'
    send --arg uri "$uri" --arg text "${text/|/}" \
        '{method: "textDocument/didOpen", params: {textDocument: {$uri, $text, languageId: "toml", version: 1}}}'
    receive ".params.uri == \"$uri\"" >/dev/null
    send --argjson id "$id" --arg uri "$uri" --arg before "${text%%|*}" '($before | split("\n")) as $lines |
        {$id, method: "textDocument/completion", params: {textDocument: {$uri},
            position: {line: ($lines | length - 1), character: ($lines[-1] | length)}}}'
    receive ".id == $id and .method == null" | jq -e --arg name "$1" --arg help "$2" '.result |
        all(.documentation.value | length > 0) and
        any(.label == $name and (.documentation.value | contains($help)))' >/dev/null ||
        { echo "taplo should offer $1 with its help in: $3"; exit 1; }
}
layer=$'[[layer]]\nname = "a"\n'
offers fps 'Frames a second' '|'
offers layer 'What is drawn' '[[|]]'
offers tile_size 'The side of a tile' $'[collider.a]\n|'
offers life 'Seconds that a particle lives' "$layer|"
offers gravity 'Pixels a second squared' "${layer}gra|"
offers twinkle 'waver' "${layer}draw = { | }"
offers '"glow"' 'A soft light' "${layer}draw = { shape = \"|\" }"
offers '"add"' 'Adds its light' "${layer}draw.blend = |"
offers '"auto"' 'when the last particle' 'duration = "|"'
echo "taplo accepts the scenes, names each slip and completes with help"
