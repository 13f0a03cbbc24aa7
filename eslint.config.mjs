// ESLint and its rules are installed in .venv; the README has the commands.

import { createRequire } from "node:module";

const require = createRequire(new URL(".venv/", import.meta.url));
const [js, globals] = [require("@eslint/js"), require("globals")];

export default [
  { ignores: [".venv/"] },
  js.configs.recommended,
  // A property may be named only to leave it out of the rest.
  { rules: { "no-unused-vars": ["error", { ignoreRestSiblings: true }] } },
  { files: ["chanviz/**", "tests/browser/**"], languageOptions: { globals: globals.browser } },
  { files: ["tests/web/**", "*.mjs"], languageOptions: { globals: globals.node } },
];
