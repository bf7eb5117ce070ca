// A loop that cannot catch up must not leave a green gate behind it.
import { gateStateOf, verdictOf } from "../../../src/core/domain/rules/gate.js";
import { followBase } from "../../../src/core/flows/sync/follow-base.js";
import { reconcile } from "../../../src/core/flows/sync/reconcile.js";
import * as make from "../ledger/events.js";
import { Playing } from "../ledger/playing.js";

/** #1 has a green gate. `meanwhile` is what other runs do before each read. */
function withGreenPull(meanwhile = () => undefined) {
  const it = new Playing();
  it.plan("#1", []);
  const ledger = {
    current: async () => it.ledger,
    read: async () => (meanwhile(it), it.ledger),
    commit: async (event) => it.commit(event),
    takeOutdated: () => [],
  };
  return { it, ledger };
}

test.each([
  ["the head cannot be fetched", false, "head-missing"],
  ["the base keeps moving", true, "base-kept-moving"],
])("following the base shuts the gate where %s", async (_, hasHead, kind) => {
  const { it, ledger } = withGreenPull();
  let fetches = 0;
  const workspace = {
    fetchTip: async (branch) => (branch === "main" ? `tip${++fetches}` : undefined),
    fetchCommits: async () => hasHead,
    fetchHeads() {},
  };
  // No stack is looked for on a branch that is not deployed, which spares this test a repository.
  const rules = { mode: "before-merge", destination_branches: [] };
  await followBase({ ledger, workspace, rules, defaultBranch: "trunk", scrubber: { scrub: (text) => text } }, "main");

  const verdict = verdictOf(it.view("#1"));
  expect([gateStateOf(verdict), verdict.problem.kind]).toEqual(["failure", kind]);
  expect(it.ledger.changes["#1"].base).not.toBe(`tip${fetches}`);
});

test("publishing takes its green gate back, and fails, where the ledger keeps changing", async () => {
  let pushes = 0;
  const { ledger } = withGreenPull((it) => it.plan("#1", [], { head: `push${++pushes}` }));
  const gates = [];
  const ports = {
    ...{ ledger, now: () => make.START, job: { run: 1 }, token: {}, notes: new Map(), links: {} },
    ...{ defaultBranch: "main", rules: { automerge: {} }, budget: {} },
    comments: { lookAhead() {}, planShown: async () => undefined },
    checks: { lookAhead() {}, setGate: async (gate) => gates.push(gate) },
  };

  await expect(reconcile(ports, "#1")).rejects.toThrow("kept changing");
  const [published, withheld] = gates.slice(-2);
  expect([published.state, withheld]).toMatchObject(["success", { state: "pending", commit: published.commit }]);
});
