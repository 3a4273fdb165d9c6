import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target"] },
  js.configs.recommended,
  { files: ["server/console/**", "lab/browser/**"], languageOptions: { globals: globals.browser } },
  { files: ["lab/browser/**"], languageOptions: { globals: globals.node } },
];
