import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist"] },
  {
    files: ["src/**/*.ts"],
    extends: [js.configs.recommended, typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  // opencode's plugin, which .ci/vscode gives on stdin because it lies outside this folder.
  { files: ["opencode_plugin.js"], extends: [js.configs.recommended] },
);
