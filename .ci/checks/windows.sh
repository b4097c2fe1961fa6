# The Windows program, under Wine: wildcards, long paths, and outputs that another program has open.
source .ci/lib.sh
source .ci/platforms.sh
need_windows_build
x86_64-w64-mingw32-gcc -Wall -Wextra -Werror .ci/hold-open.c -o "$SCRATCH/hold-open.exe"
mkdir "$SCRATCH/work"
cd "$SCRATCH/work"

fail() {
    echo "$*" >&2
    exit 1
}

scene() {
    mkdir -p "$(dirname "./$1")"
    printf 'canvas = [16, 16]\nduration = 0.2\n[[layer]]\nname = "dot"\nemit = { burst = 9 }\nspeed = 20\n' >"./$1"
}

# refused WORDS ARGUMENT…: the program ends with 2, and says so.
refused() {
    local code=0
    wine "$SPARKREEL_EXE" "${@:2}" 2>../said || code=$?
    ((code == 2)) && grep -qF -- "$1" ../said || fail "${*:2}: exit $code: $(cat ../said)"
}

# renders OPERANDS NAME…: cmd, given those operands, renders the scenes of those names and no others.
renders() {
    rm -rf out
    printf '@"%s" render %s -q -o out\\{name}.gif\r\n' "$(winepath -w "$SPARKREEL_EXE")" "$1" >../line.bat
    wine cmd /c '..\line.bat'
    diff <(ls -A out | sort) <(printf '%s.gif\n' "${@:2}" | sort) || fail "render $1"
}

echo "== wildcards"
for name in fx1.toml FX2.TOML 'fx[1].toml' -dash.toml ._fx1.toml 'my fx [old]/'{rain,snow}.toml; do
    scene "$name"
done
renders '*.toml' fx1 FX2 'fx[1]' -dash
renders '.\fx?.toml' fx1 FX2
renders 'fx[1].toml' 'fx[1]'
renders 'fx[*' 'fx[1]'
renders 'my*/r*.toml fx1.*' rain fx1
# PowerShell puts quotes around an argument that has a space, whatever the user typed.
renders '"my fx [old]\*.toml"' rain snow
renders "\"$(winepath -w "$PWD")\\my fx [old]\\s*\"" snow
renders "\"\\\\?\\$(winepath -w "$PWD")\\fx1.toml\"" fx1
refused 'no file matches none*.toml' render 'none*.toml'

# A flag's value is text, even where a file matches it.
touch 'seed=1' 'fx1-1.gif'
refused '*' render fx1.toml --set 'seed=*'
wine "$SPARKREEL_EXE" render 'fx1.*' -q --set 'canvas=[8,8]' -o '{name}-[1].gif'
"$SPARKREEL" render fx1.toml -q --set 'canvas=[8,8]' -o ../small.gif
cmp 'fx1-[1].gif' ../small.gif
refused 'cannot write' render fx1.toml -o 'fx1-?.gif'
[ ! -s fx1-1.gif ] || fail "a wildcard in -o chose a file"
# One pattern gives both operands.
cp out/fx1.gif out/twin.gif
wine "$SPARKREEL_EXE" diff -q 'out\*.gif'

echo "== long paths"
long=$(printf 'a-folder-with-a-long-name-%s/' {10..21})
((${#long} > 260))
"$SPARKREEL" render fx1.toml -q -o ../linux.gif
"$SPARKREEL" render fx1.toml -q -o ../linux/
for _ in new again; do
    # Wine takes a name of any length. Windows needs the prefix \\?\, which Wine's log shows.
    WINEDEBUG=-all,+file wine "$SPARKREEL_EXE" render fx1.toml -q -o "${long//\//\\}x.gif" 2>../log
    [ "$(grep MoveFile ../log | grep -oF 'L"\\\\?\\' | wc -l)" = 2 ] || fail "$(grep MoveFile ../log)"
    wine "$SPARKREEL_EXE" render fx1.toml -q -o "${long}frames/" --resume
    cmp "$long/x.gif" ../linux.gif
    diff -r -x '.*' "$long/frames" ../linux
done

# hold FILE SHARING: another program has the file open, until `release`.
hold() {
    coproc HOLDER { wine ../hold-open.exe "$@"; }
    holder=$HOLDER_PID lever=${HOLDER[1]}
    read -r _ <&"${HOLDER[0]}"
}

release() {
    exec {lever}>&-
    wait "$holder"
}

echo "== an output that is open elsewhere"
for sharing in shard viewer; do
    echo earlier >held.gif
    hold held.gif $sharing
    wine "$SPARKREEL_EXE" render fx1.toml -q -o held.gif {lever}>&- &
    render=$!
    # The holder lets go only after the new file is whole, and has had its chance to fail.
    until cmp -s .sparkreel-*.tmp ../linux.gif || ! kill -0 $render 2>/dev/null; do sleep 0.1; done
    sleep 1
    release
    wait $render || fail "held by a $sharing"
    cmp held.gif ../linux.gif
done
echo earlier >held.gif
hold held.gif viewer
refused 'close any program that has it open' render fx1.toml -o held.gif
release
[ "$(cat held.gif)" = earlier ] || fail "the earlier output is lost"

echo "== shards at once"
shards=()
for shard in {1..4}; do
    wine "$SPARKREEL_EXE" render fx1.toml -q -o 'shards\' --shard "$shard/4" --resume &
    shards+=($!)
done
for shard in "${shards[@]}"; do wait "$shard"; done
diff -r -x '.*' shards ../linux
refused 'is an input' render fx1.toml --frame 0 --set 'background.image=shards\frame_0000.png' -o 'SHARDS\Frame_0000.png'
[ -z "$(find . -name '.sparkreel-*.tmp')" ] || fail "a temporary file is left"
