# The progress bar shows on a terminal, and nowhere else.
source .ci/lib.sh
need_apt bsdutils

render=("$SPARKREEL" render fireworks --frames ..20 -o "$SCRATCH/x.gif")
on_terminal() { TERM=xterm script -qec "stty cols 80; ${*@Q}" /dev/null </dev/null; }

[[ $(on_terminal "${render[@]}") == *"/20 frames, ETA"* ]] || { echo "no bar on a terminal"; exit 1; }
[[ -z $(on_terminal "${render[@]}" --quiet) ]] || { echo "--quiet is not quiet"; exit 1; }
[[ -z $("${render[@]}" 2>&1) ]] || { echo "a pipe got progress"; exit 1; }
echo "the progress bar shows on a terminal only"
