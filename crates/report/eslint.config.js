import { createRequire } from "node:module";

// CI installs its tools among the build's outputs.
const require = createRequire(new URL("../../target/node/", import.meta.url));

export default [
  require("@eslint/js").configs.recommended,
  { languageOptions: { globals: { URL: "readonly" } }, rules: { eqeqeq: "error", "prefer-const": "error" } },
];
