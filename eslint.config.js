import js from "@eslint/js";
import { createTypeScriptImportResolver } from "eslint-import-resolver-typescript";
import { importX } from "eslint-plugin-import-x";
import { defineConfig } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

const ENTRIES = ["./src/actions", "./src/cli"];

// Imports point one way: entries to flows, flows to adapters and domain, adapters to domain.
const zones = [
  { target: "./src/core", from: ENTRIES },
  { target: "./src/core/adapters", from: "./src/core/flows" },
  { target: "./src/core/domain", from: ["./src/core/flows", "./src/core/adapters"] },
  { target: "./src/actions", from: "./src/cli" },
];

const noEnvironment = { object: "process", property: "env", message: "Only entries read the environment." };

export default defineConfig(
  { ignores: ["dist", ".tools", "coverage"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: "error", "prefer-const": "error", "no-unused-vars": ["error", { ignoreRestSiblings: true }] },
  },
  { files: ["test/**/*.test.js"], languageOptions: { globals: globals.jest } },
  {
    files: ["src/**/*.ts"],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { "import-x": importX },
    settings: {
      "import-x/extensions": [".ts"],
      "import-x/parsers": { "@typescript-eslint/parser": [".ts"] },
      "import-x/resolver-next": [createTypeScriptImportResolver()],
    },
    rules: {
      "import-x/no-restricted-paths": ["error", { zones }],
      "import-x/no-cycle": ["error", { ignoreExternal: true }],
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
      "@typescript-eslint/no-confusing-void-expression": "off",
      "@typescript-eslint/switch-exhaustiveness-check": ["error", { considerDefaultExhaustiveForUnions: true }],
    },
  },
  {
    files: ["src/core/**/*.ts"],
    rules: {
      "no-restricted-properties": [
        "error",
        noEnvironment,
        { property: "getInput", message: "Only entries read inputs." },
      ],
    },
  },
  // The cache library takes its settings for tar from this process's environment alone.
  { files: ["src/core/adapters/engine/provider-entries.ts"], rules: { "no-restricted-properties": "off" } },
  {
    files: ["src/core/domain/**/*.ts"],
    rules: {
      "no-restricted-globals": ["error", "process", "fetch", "console", "setTimeout"],
      "no-restricted-properties": [
        "error",
        { object: "Date", property: "now" },
        { object: "Math", property: "random" },
      ],
      "no-restricted-imports": [
        "error",
        {
          paths: [{ name: "node:util", allowImportNames: ["parseArgs"], message: "The domain is pure." }],
          patterns: [
            { regex: "^(node:(?!crypto$|path/posix$|util$)|@actions/|@octokit/)", message: "The domain is pure." },
          ],
        },
      ],
    },
  },
);
