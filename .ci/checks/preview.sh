# The preview's page works in a real browser.
source .ci/lib.sh
need_apt chromium
need_node

node .ci/preview.mjs "$SPARKREEL" "$(command -v chromium)" "$SCRATCH"
