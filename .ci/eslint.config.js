// For the preview's page and its tests. Run it from the repository's root.
import js from "@eslint/js";
import globals from "globals";

const rules = {
  ...js.configs.recommended.rules,
  eqeqeq: "error",
  "prefer-const": ["error", { destructuring: "all" }],
  "max-lines": ["error", 350],
};

export default [
  { files: ["src/preview/page/*.js"], languageOptions: { globals: globals.browser }, rules },
  {
    files: [".ci/preview/*.mjs"],
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    rules,
  },
];
