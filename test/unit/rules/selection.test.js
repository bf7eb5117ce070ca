import { namedById, select, selectableByName } from "../../../src/core/domain/rules/selection.js";
import { commandOf } from "./facts.js";

const STACKS = [
  { name: "net", dir: "net", workspace: "default", tags: ["core"], planId: "91be07c2" },
  { name: "apps/web@dev", dir: "apps/web", workspace: "dev", tags: ["env:dev"] },
  { name: "apps/web@prod", dir: "apps/web", workspace: "prod", tags: ["env:prod", "core"] },
  { name: "apps/[old]", dir: "apps/[old]", workspace: "default", tags: [] },
];
const [NET, DEV, PROD, OLD] = STACKS.map(({ name }) => name);

const chosen = (words, where) => select({ words: words.split(" ").filter(Boolean), ...where }, STACKS);

test.each([
  ["", {}, [NET, DEV, PROD, OLD]],
  ["apps/web@prod net", {}, [NET, PROD]],
  ["./apps/web/", {}, [DEV, PROD]],
  ["apps/*", {}, [DEV, PROD, OLD]],
  ["apps/[old]", {}, [OLD]],
  ["apps/* !apps/web@prod", {}, [DEV, OLD]],
  ["!apps/web", {}, [NET, OLD]],
  ["91BE07C2", {}, [NET]],
  ["core and not env:prod", {}, [NET]],
  ["env:dev or env:prod", {}, [DEV, PROD]],
  ["", { dir: "apps/web/", workspace: "dev" }, [DEV]],
  ["", { project: "core" }, [NET, PROD]],
  ["core", { dir: "net" }, [NET]],
])("%j with %j chooses %j", (words, where, names) => {
  expect(chosen(words, where)).toEqual(names);
});

test.each([
  ["nett", {}],
  ["net nett", {}],
  ["not working", {}],
  ["core or nothing", {}],
  ["net", { workspace: "prod" }],
  ["net apps/web", { dir: "net" }],
  ["!nett", {}],
])("%j with %j is refused, and the stacks are listed", (words, where) => {
  expect(() => chosen(words, where)).toThrow(
    expect.objectContaining({
      message: expect.stringContaining("No stack here matches"),
      remedy: expect.stringContaining("`apps/web@dev`"),
    }),
  );
});

test("a stack that only the ledger knows is chosen by its directory, and one in the layout by its tags too", () => {
  const stacks = selectableByName(["gone@prod", NET], STACKS);
  expect(select({ words: [], dir: "gone" }, stacks)).toEqual(["gone@prod"]);
  expect(select({ words: ["core"] }, stacks)).toEqual([NET]);
  expect(select({ words: [], workspace: "default" }, stacks)).toEqual([NET]);
});

test("an empty word chooses nothing", () => {
  expect(() => select({ words: [""] }, STACKS)).toThrow("No stack here matches");
});

test.each([
  ["apply 91be07c2", ["net"]],
  ["apply 0A1B2C3D 91be07c2", ["app", "net"]],
  ["apply", []],
  ["apply net", []],
  ["apply 91be07c2 app", []],
  ["apply 91be07c", []],
  ["apply 91be07c2 -d net", []],
])("`%s` names the plans of %j by id", (text, names) => {
  const records = [
    { name: "net", plan: { fingerprint: "91be07c2ffff" } },
    { name: "app", plan: { fingerprint: "0a1b2c3dffff" } },
    { name: "unplanned" },
  ];
  expect(namedById(commandOf(text).selector, records).map(({ name }) => name)).toEqual(names);
});
