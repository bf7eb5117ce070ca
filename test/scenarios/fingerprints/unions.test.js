import { about, batches, brief, layer } from "./cases/layers.js";
import { DELETED_REFERENCE, UNIONS } from "./cases/unions.js";
import { inRoot, onEachEngine } from "./root.js";

/** Leaves the reviewed plans in the root, and all the changes checked out. */
async function planSingly(root, cases) {
  const base = layer(cases, "base");
  const changes = ["first", "second", "third"].filter((name) => Object.values(cases).some((it) => name in it));
  await root.apply(base);
  for (const name of changes) await root.plan(name, base, layer(cases, name));
  await root.checkOut(base, ...changes.map((name) => layer(cases, name)));
  return changes;
}

const BATCHES = batches(UNIONS, ({ differs }) => (differs.length > 0 ? "changes that interact" : "the union"));

onEachEngine((engine) => {
  describe.each(BATCHES)("%s", (_, cases) => {
    let result, applied;
    beforeAll(() =>
      inRoot(engine, async (root) => {
        const reviewed = await planSingly(root, cases);
        await root.succeed("plan", "-out=joint");
        result = await root.compare(reviewed, "joint");
        if (result.equal) applied = await root.attempt("apply", "-parallelism=1", "joint");
      }),
    );

    test.each(Object.entries(cases))("%s", (name, { differs, applyFails }) => {
      expect(about(name, result.differences.map(brief))).toEqual(differs);
      expect(result.code).toBe(differs.length > 0 ? 2 : 0);
      if (applyFails) expect(applied.stderr).toMatch(applyFails);
    });
  });

  test("deleted-reference", () =>
    inRoot(engine, async (root) => {
      const reviewed = await planSingly(root, { DELETED_REFERENCE });
      expect((await root.attempt("plan", "-out=joint")).stderr).toMatch(/Reference to undeclared resource/);
      expect((await root.planlock("compare", ...reviewed, "--with", "joint")).code).not.toBe(0);
    }));
});
