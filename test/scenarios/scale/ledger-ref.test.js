// A write is first tried on the tip that the run last saw, which is sound only if every other tip refuses it.
import { LedgerRef } from "../../../src/core/adapters/git/ledger-ref.js";
import { githubRemote, isolatedGit } from "../../../src/core/adapters/git/remote.js";
import { emptyLedger } from "../../../src/core/domain/ledger/state.js";
import { PERMISSIONS } from "../../world/defaults.js";
import { LEDGER_REF } from "../../world/ledger.js";
import { story } from "../../world/story.js";

const MOVES = {
  "moved on": (world) => world.rewriteLedger((ledger) => ({ ...ledger, sequence: 9 })),
  "been wound back": (world, first) => world.hub.repository.setRef(LEDGER_REF, first),
  "been deleted": (world) => world.deleteLedger(),
};

for (const [name, move] of Object.entries(MOVES)) {
  story(`a push does not land on a ledger that has ${name}`, { needs: [] }, async (world) => {
    const remote = githubRemote(world.serverUrl, "acme/infra", world.token(PERMISSIONS));
    const ref = await LedgerRef.open(world.dir, isolatedGit({ PATH: process.env.PATH }), remote, LEDGER_REF);
    const append = (sequence) => ref.append(ref.lastSeen()?.commit, { ...emptyLedger(), sequence }, "Count\n");
    await append(1);
    const first = ref.lastSeen().commit;
    expect(await append(2)).toEqual({ kind: "landed" });

    move(world, first);
    const moved = world.ledger()?.sequence;
    expect((await append(3)).kind).toBe("unsure");
    expect(world.ledger()?.sequence).toBe(moved);
    expect((await ref.read())?.ledger.sequence).toBe(moved);
  });
}
