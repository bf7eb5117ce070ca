import { QUICK } from "./test/quick.js";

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
  // A busy machine must fail no test, so this is a last resort. A story that hangs ends sooner: see test/world/stall.js.
  testTimeout: 3_600_000,
  testSequencer: "<rootDir>/test/sequencer.js",
  projects: [
    { ...common, displayName: "unit", testMatch: ["<rootDir>/test/unit/**/*.test.js"] },
    { ...scenarios, displayName: "scenarios", testMatch: QUICK.map((glob) => `<rootDir>/${glob}`) },
    {
      ...scenarios,
      displayName: "thorough",
      testMatch: ["<rootDir>/test/scenarios/**/*.test.js", ...QUICK.map((glob) => `!**/${glob}`)],
    },
  ],
};
