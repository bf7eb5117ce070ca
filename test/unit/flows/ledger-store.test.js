// GitHub may answer a read from a replica that has not yet seen this run's own push.
import { emptyLedger } from "../../../src/core/domain/ledger/state.js";
import { GitLedger } from "../../../src/core/flows/sync/ledger-store.js";
import * as make from "../ledger/events.js";

/** A store on a ref in memory, whose next `lagging` reads give the commit before the tip. */
function ledgerInMemory() {
  const commits = [emptyLedger()];
  let seen;
  const ref = {
    lagging: 0,
    lastSeen: () => seen,
    async read() {
      const commit = commits.length - (ref.lagging-- > 0 ? 2 : 1);
      return (seen = { commit, ledger: commits[commit] });
    },
    async append(parent, ledger) {
      if (parent !== commits.length - 1) return { kind: "unsure", detail: "the ref has moved" };
      seen = { commit: commits.push(ledger) - 1, ledger };
      return { kind: "landed" };
    },
  };
  return {
    ref,
    store: new GitLedger(
      ref,
      { list: async () => [] },
      () => make.stamp(1, make.START),
      async (stored) => stored,
      [],
    ),
  };
}

test("a read that lags behind the run's own push does not take the run back", async () => {
  const { ref, store } = ledgerInMemory();
  const { ledger } = await store.commit(make.observed("#1", [make.affected("app")]));
  ref.lagging = 1;
  expect(await store.read()).toEqual(ledger);
  expect(await store.current()).toEqual(ledger);
});

test("no event is decided on such a read", async () => {
  const { ref, store } = ledgerInMemory();
  await store.commit(make.observed("#1", [make.affected("app")]));
  ref.lagging = 2;
  await store.read();
  // The lagging ledger has no lock to give up, and would refuse.
  expect(await store.commit(make.unlocked("#1"))).toMatchObject({ kind: "accepted", ledger: { locks: {} } });
});
