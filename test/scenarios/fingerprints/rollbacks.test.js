import { parsePlan } from "../../../src/core/domain/plan/json/parse.js";
import { judgeRollback } from "../../../src/core/domain/plan/rollback.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { about, batches, layer } from "./cases/layers.js";
import { ROLLBACKS } from "./cases/rollbacks.js";
import { inRoot, onEachEngine } from "./root.js";

async function failAndJudge(root, cases) {
  const base = layer(cases, "base");
  await root.apply(base);
  const earlier = Object.values(root.cloud.servers).map(withoutEtag);
  await root.plan("bad", base, layer(cases, "bad"));
  const applied = [parsePlan(await root.show("bad"))];
  const failure = await root.attempt("apply", "bad");
  for (const { outside } of Object.values(cases)) outside?.(root.cloud);

  await root.checkOut(base);
  const stateList = (await root.succeed("state", "list")).split("\n");
  const { code } = await root.attempt("plan", "-out=rollback");
  const rollback = code === 0 ? parsePlan(await root.show("rollback")) : undefined;
  const verdict = judgeRollback({ rollback, applied, stateList }, new Scrubber());
  if (!verdict.safe) return { failure, verdict };

  await root.succeed("apply", "rollback");
  const replan = await root.attempt("plan", "-detailed-exitcode");
  return { failure, verdict, replan, earlier, restored: Object.values(root.cloud.servers).map(withoutEtag) };
}

const withoutEtag = (server) => ({ ...server, etag: null });

const linesOf = ({ changes, orphaned, lasting }) => [
  ...changes.map(({ action, address, reason }) => `${action} ${address.replace(/ \w+\)$/, ")")} ${reason}`),
  ...orphaned.map((address) => `orphaned ${address}`),
  ...lasting.map(({ kind, address }) => `${kind} ${address}`),
];

onEachEngine((engine) => {
  describe.each(batches(ROLLBACKS, ({ safe }) => (safe ? "safe" : "unsafe")))("%s", (title, cases) => {
    let result;
    beforeAll(async () => {
      result = await inRoot(engine, (root) => failAndJudge(root, cases));
    });

    test.each(Object.entries(cases))("%s", (name, { reasons, safe = false, planned = true }) => {
      const { failure, verdict } = result;
      expect(failure.code).toBe(1);
      expect(about(name, linesOf(verdict)).sort()).toEqual(reasons.toSorted());
      expect(verdict).toMatchObject({ safe, planned });
      const unsafe = { ...verdict, changes: verdict.changes.filter((change) => !change.safe), lasting: [] };
      expect(about(name, linesOf(unsafe)).length > 0).toBe(planned && !safe);
    });

    if (title === "safe") {
      test("applying it restores the cloud, and the last good commit plans empty", () => {
        expect(result.restored).toEqual(result.earlier);
        expect(result.replan.code).toBe(0);
      });
    }
  });
});
