import { about, batches, brief, layer } from "./cases/layers.js";
import { REPLANS } from "./cases/replans.js";
import { inRoot, onEachEngine } from "./root.js";

async function replan(root, cases, placement) {
  const [base, change, other, edit] = ["base", "change", "other", "edit"].map((it) => layer(cases, it, placement));
  await root.apply(base);
  await root.plan("reviewed.plan", base, change);
  await root.apply(base, other);
  for (const { outside } of Object.values(cases)) await outside?.(root.cloud);
  await root.plan("new.plan", base, other, change, edit);
  return root.compare(["reviewed.plan"], "new.plan");
}

const kindOf = ({ differs }) => (differs.length > 0 ? "another plan" : "the same plan");

onEachEngine((engine) => {
  describe.each([
    ["at the root", { wrapped: false }],
    ["in a child module", { wrapped: true }],
  ])("%s", (_, placement) => {
    describe.each(batches(REPLANS, kindOf, placement))("%s", (_, cases) => {
      let result;
      beforeAll(async () => {
        result = await inRoot(engine, (root) => replan(root, cases, placement));
      });

      test.each(Object.entries(cases))("%s", (name, { differs }) => {
        expect(about(name, result.differences.map(brief))).toEqual(differs);
        expect(result.code).toBe(differs.length > 0 ? 2 : 0);
      });
    });
  });
});
