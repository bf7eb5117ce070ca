import fc from "fast-check";
import { readCommand } from "../../../src/core/domain/rules/commands.js";
import { requestFrom } from "../../../src/core/domain/rules/request.js";
import { refuseUnusedOptions } from "../../../src/core/domain/rules/issue-commands.js";

const SEEDED = { seed: 1, numRuns: 1000 };
const commandOf = (text) => readCommand(text).command;
const causeOf = (text) => readCommand(text).problem?.cause;

const textOf = (...pieces) => fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 5 });
const key = textOf(..."aB \"'\\[]=$`“’—\u00a0", " --reason ", " -d ", "😀");
const address = fc
  .array(fc.oneof(key, fc.nat(9)), { maxLength: 2 })
  .map((keys) => `${keys.map((key) => `module.M[${JSON.stringify(key)}].`).join("")}a.B`);
/** The ways in which people write an address, each without a shell to take its quotes off. */
const spelling = fc.constantFrom(
  (address) => address,
  (address) => `'${address}'`,
  (address) => `"${address}"`,
  (address) => `"${address.replace(/["\\$`]/g, "\\$&")}"`,
);
const name = textOf(..."aB/@*", "x y").map((name) => `s${name}`);
const quoted = (name) => (name.includes(" ") ? `"${name}"` : name);
const gap = fc.constantFrom(" ", "=", "  ");

const stack = name.map((value) => ({ field: "words", value, typed: quoted(value) }));
const place = fc
  .tuple(fc.constantFrom("dir", "workspace", "project"), fc.boolean(), gap, name)
  .map(([field, short, gap, value]) => ({
    field,
    value,
    typed: `-${short ? field[0] : `-${field}`}${gap}${quoted(value)}`,
  }));
const flag = fc
  .tuple(fc.constantFrom("replace", "target"), gap, spelling, address)
  .map(([field, gap, spell, value]) => ({ field, value, typed: `--${field}${gap}${spell(value)}` }));
const reason = fc
  .tuple(gap, textOf("why ", "it's ", "a-d ", "- ", "-1 "))
  .map(([gap, text]) => ({ field: "reason", value: text.trim(), typed: `--reason${gap}"${text}"` }));

test.each([
  ["plan", [stack, place, flag]],
  ["lock", [stack, place, reason]],
])("every part of a %s reaches the command unchanged and in any order, or all is refused", (verb, kinds) => {
  const outcomes = new Set();
  const property = fc.property(fc.array(fc.oneof(...kinds), { maxLength: 5 }), (parts) => {
    const given = (field) => parts.filter((part) => part.field === field).map(({ value }) => value);
    const reading = readCommand([verb, ...parts.map(({ typed }) => typed)].join(" "));
    outcomes.add(reading.kind);
    const repeated = ["dir", "workspace", "project", "reason"].find((field) => new Set(given(field)).size > 1);
    if (repeated) return void expect(reading.problem.cause).toContain(`--${repeated}`);

    const [[dir], [workspace], [project], [reason = ""]] = ["dir", "workspace", "project", "reason"].map(given);
    const { replace = [], target = [] } = reading.command.options ?? {};
    expect([replace, target, reading.command.reason]).toEqual([given("replace"), given("target"), reason]);
    expect(reading.command.selector).toEqual({ words: given("words"), dir, workspace, project });
  });
  fc.assert(property, SEEDED);
  expect([...outcomes].sort()).toEqual(["command", "invalid"]);
});

test("whatever stands around a name, an accepted command still holds it", () => {
  const noise = fc.constantFrom(..."-d -w -p -- --reason --target --force \" ' = [ ] \\ —".split(" "), " ", " ", " ");
  const pieces = fc.array(fc.oneof(noise, fc.constant("NAME")), { maxLength: 8 });
  let accepted = 0;
  const property = fc.property(fc.constantFrom("plan", "unlock", "unlock-state"), pieces, (verb, pieces) => {
    const text = pieces.map((piece, index) => piece.replace("NAME", `N${index}x`)).join("");
    const command = commandOf(`${verb} ${text}`);
    if (!command) return;
    accepted += 1;
    for (const name of text.match(/N\dx/g) ?? []) expect(JSON.stringify(command)).toContain(name);
  });
  fc.assert(property, SEEDED);
  expect(accepted).toBeGreaterThan(100);
});

test.each([
  ["plan --target a.b[“it’s”]", { options: { target: ['a.b["it’s"]'] } }],
  [String.raw`plan --target a.b\[\"k\"\]`, { options: { target: ['a.b["k"]'] } }],
  ["plan -DApp", { selector: { dir: "App" } }],
  ["plan -- -App", { selector: { words: ["-App"] } }],
  ["unlock --force --reason stuck -d app", { reason: "stuck", selector: { dir: "app" } }],
  ['unlock --force --reason "stuck" app', { reason: "stuck", selector: { words: ["app"] } }],
  ['unlock --reason "do not --force" app', { reason: "do not --force", force: false }],
  ["unlock --force --reason 'it's stuck'", { reason: "it's stuck" }],
  ["freeze --reason somebody ran rm -rf", { reason: "somebody ran rm -rf" }],
])("%s is read as typed", (text, command) => {
  expect(commandOf(text)).toMatchObject(command);
});

test.each([
  ['apply "east west', "never closed"],
  ['unlock --force --reason "stuck -d app', "never closed"],
  ['apply ""', "is empty"],
  ["apply -d ' '", "is empty"],
  ["plan --target=", "is empty"],
  ["apply -d= app", "without its value"],
  ["sandbox -destroy", "does not know"],
  ["unlock --reason stuck -force", "does not know"],
  ["unlock --reason --force", "recorded with its reason"],
  ["plan --reason", "has no `--reason`"],
  ["apply --reason urgent", "only with `--break-glass`"],
  ["unlock-state app 1 -w prod --reason dead", "has no `--workspace`"],
  ["-d app apply", "not a planlock command"],
  ["aply -d app -w prod", "not a planlock command"],
  ["import a.b id", "not a planlock command"],
])("%s is refused", (text, cause) => {
  expect(causeOf(text)).toContain(cause);
});

describe("further lines", () => {
  const comment = (body) => ({
    action: "created",
    issue: { number: 1 },
    comment: { id: 1, body, user: { type: "User" } },
  });
  const read = (body) => readCommand(requestFrom("issue_comment", comment(body), "mira").text);

  test.each([
    "planlock apply east\r\nplanlock apply west",
    "planlock apply\n\n`/Planlock unlock`",
    "```sh\nplanlock apply\n  -d east\n```",
    "terraform apply east\nterraform apply west",
  ])("%j is refused whole", (body) => {
    expect(read(body).problem.cause).toContain("one line only");
  });

  test("that are prose are left alone", () => {
    expect(read("planlock apply\n- thanks\n---\n> planlock plan\nplanlock is quick").kind).toBe("command");
  });

  test.each(["apply\neast", "planlock apply\neast"])("of the input %j are refused", (command) => {
    expect(causeOf(requestFrom("workflow_dispatch", { inputs: { command } }, "mira").text)).toContain("one line only");
  });
});

describe("away from a pull request", () => {
  const [drift, branch] = [{ kind: "drift", stack: "app@prod" }, { kind: "branch" }];
  const refusalOf = (text, changeId) => refuseUnusedOptions(commandOf(text), changeId);

  test.each([
    ["apply", undefined],
    ["plan app", branch],
    ["plan -d app -w prod", drift],
    ["apply 91be07c2", drift],
  ])("%s is carried out at %j", (text, changeId) => {
    expect(refusalOf(text, changeId)).toBeUndefined();
  });

  test.each([
    ["apply east", undefined],
    ["apply --break-glass --reason outage", undefined],
    ["plan --target a.b", branch],
    ["plan --replace a.b", { kind: "train" }],
  ])("%s is refused at %j", (text, changeId) => {
    expect(refusalOf(text, changeId).refusals).toHaveLength(1);
  });

  test.each(["plan db", "apply 91be07c2 -w dev"])("%s is refused on another stack's drift issue", (text) => {
    expect(() => refusalOf(text, drift)).toThrow("No stack here matches");
  });
});
