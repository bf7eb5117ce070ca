import { RuleTester } from "eslint";
import { usedPorts } from "../../../scripts/lint/used-ports.js";

// Node's own loader, since Jest's takes many seconds over the compiler.
const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);
const { parser } = require("typescript-eslint");
const ts = require("typescript");

const FILE = "/flow.ts";
const PORTS = `
  interface All { ledger: 1; runs: 2; now: 3 }
  type Ports<Name extends keyof All> = { [Each in Name]: All[Each] };
  type SyncPorts = Ports<"ledger" | "runs">;
  declare function read(s: Ports<"ledger">): void;
  declare function sync(s: SyncPorts): void;
`;

/** Gives each case a program of one file, without the standard library. */
function parseForESLint(code, options) {
  const settings = { noLib: true, types: [] };
  const getSourceFile = (name) => ts.createSourceFile(name, code, ts.ScriptTarget.Latest, true);
  const program = ts.createProgram([FILE], settings, { ...ts.createCompilerHost(settings), getSourceFile });
  return parser.parseForESLint(code, { ...options, filePath: FILE, programs: [program] });
}

const flow = (code) => ({ name: code, code: PORTS + code });

new RuleTester({ languageOptions: { parser: { parseForESLint } } }).run("used-ports", usedPorts, {
  valid: [
    "(s: SyncPorts) => s.ledger + s.runs;",
    "({ ledger, runs }: SyncPorts) => ledger + runs;",
    "(s: SyncPorts) => { const { ledger, runs } = s; };",
    "(s: SyncPorts) => sync(s);",
    "(s: SyncPorts) => sync({ ...s });",
    "(other: All) => other.now;",
  ].map(flow),
  invalid: [
    ["(s: SyncPorts) => 0;", "ledger, runs"],
    ["(s: SyncPorts) => s.ledger;", "runs"],
    ["({ runs }: SyncPorts) => runs;", "ledger"],
    ["(s: SyncPorts) => { const { runs } = s; };", "ledger"],
    ["(s: SyncPorts) => read(s);", "runs"],
    ["(s: SyncPorts) => read({ ...s });", "runs"],
    ['function f(s: SyncPorts & Ports<"now">) { sync(s); }', "now"],
  ].map(([code, names]) => ({ ...flow(code), errors: [{ messageId: "unused", data: { names } }] })),
});
