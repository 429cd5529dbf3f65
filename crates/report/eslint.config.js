import { createRequire } from "node:module";

// CI installs its tools among the build's outputs.
const require = createRequire(new URL("../../target/node/", import.meta.url));

export default [
  require("@eslint/js").configs.recommended,
  { languageOptions: { globals: { URL: "readonly" } }, rules: { eqeqeq: "error", "prefer-const": "error" } },
  // The views are joined into one script, so each uses names from the others.
  { files: ["src/page/*.js"], rules: { "no-undef": "off", "no-unused-vars": ["error", { vars: "local" }] }, languageOptions: { sourceType: "script" } },
];
