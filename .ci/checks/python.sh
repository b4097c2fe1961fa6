# Lints and type-checks the Python. Release 1's two scripts are older than this check.
source .ci/lib.sh
need_python ruff mypy numpy

mapfile -t scripts < <(find .ci benches docs -name '*.py' -not -path '*/node_modules/*' -not -path '*/target/*' \
    -not -path .ci/formats.py -not -path benches/encoders.py)
"$PYTHON" -m ruff check --no-cache --line-length 100 "${scripts[@]}"
"$PYTHON" -m ruff format --no-cache --line-length 100 --check "${scripts[@]}"
"$PYTHON" -m mypy --strict --ignore-missing-imports --cache-dir "$SCRATCH" "${scripts[@]}"
