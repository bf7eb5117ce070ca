import { resolve } from "node:path";
import { RuleTester } from "eslint";
import { folderOrder } from "../../../scripts/lint/folder-order.js";

const inFolder = (folder, code) => ({
  ...{ name: `${folder}: ${code}`, code, filename: resolve(folder, "file.js") },
  options: [["src/top", "src/middle", "src/middle/inner", "src/bottom"]],
});
const UPWARD = [{ messageId: "upward", data: { from: "src/middle", to: "src/top" } }];

new RuleTester().run("folder-order", folderOrder, {
  valid: [
    'import "./beside.js";',
    'import "./inner/a.js";',
    'import "../bottom/a.js";',
    'import "../../package.json";',
    'import "a-package/../../top/a.js";',
    "export const a = 1;",
    "import(name);",
  ].map((code) => inFolder("src/middle", code)),
  invalid: [
    ...[
      'import { a } from "../top/a.js";',
      'import("../top/a.js");',
      'export { a } from "../top/a.js";',
      'export * from "../top/a.js";',
    ].map((code) => ({ ...inFolder("src/middle", code), errors: UPWARD })),
    { ...inFolder("src/middle/inner", 'import "../a.js";'), errors: [{ messageId: "upward" }] },
    {
      ...inFolder("src/new", 'import "../top/a.js";'),
      errors: [{ messageId: "unlisted", data: { folder: "src/new" } }],
    },
  ],
});
