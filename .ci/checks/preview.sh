# The preview's page is tidy, and works in a real browser.
source .ci/lib.sh
need_apt chromium
need_node
PATH=$PWD/.ci/node_modules/.bin:$PATH

prettier --print-width 110 --check 'src/preview/page/*.{js,ts}' .ci/preview
eslint --config .ci/eslint.config.js src/preview/page .ci/preview
tsc --project .ci
node .ci/preview/check.mjs "$SPARKREEL" "$(command -v chromium)"
