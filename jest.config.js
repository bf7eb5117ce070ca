import { THOROUGH } from "./test/thorough.js";

const common = {
  testEnvironment: "node",
  extensionsToTreatAsEsm: [".ts"],
  moduleNameMapper: {
    "^(\\.{1,2}/.*)\\.js$": "$1",
    // As in the bundle, importing a .wasm file gives its path from the importer.
    "([\\w-]+)\\.wasm$": "<rootDir>/test/unit/stacks/wasm/$1.js",
  },
  modulePathIgnorePatterns: ["<rootDir>/.tools", "<rootDir>/dist"],
  transform: { "\\.ts$": ["@swc/jest", { jsc: { target: "es2023", parser: { syntax: "typescript" } } }] },
};

const scenarios = { ...common, testEnvironment: "<rootDir>/test/world/jest-environment.js" };

export default {
  testTimeout: 240_000,
  testSequencer: "<rootDir>/test/sequencer.js",
  projects: [
    { ...common, displayName: "unit", testMatch: ["<rootDir>/test/unit/**/*.test.js"] },
    {
      ...scenarios,
      displayName: "scenarios",
      testMatch: ["<rootDir>/test/scenarios/**/*.test.js", ...THOROUGH.map((glob) => `!**/${glob}`)],
    },
    { ...scenarios, displayName: "thorough", testMatch: THOROUGH.map((glob) => `<rootDir>/${glob}`) },
  ],
};
