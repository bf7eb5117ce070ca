import { Client } from "../../../src/core/adapters/github/client.js";
import { Comments } from "../../../src/core/adapters/github/comments.js";
import { LockDeployments } from "../../../src/core/adapters/github/lock-deployments.js";
import { LockIssues } from "../../../src/core/adapters/github/lock-issues.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { PERMISSIONS } from "../../world/defaults.js";
import { story } from "../../world/story.js";

const issueOf = (world, id) => world.issues.find(({ number }) => number === id);
const deploymentOf = (world, id) => world.deployments.find((deployment) => deployment.id === id);

/** How each store is made, and how a person sees and closes its records. */
const STORES = {
  deployments: {
    make: (client) => new LockDeployments(client, "main"),
    creation: "repos/create-deployment",
    titles: (world) => world.deployments.filter(({ state }) => state === "in_progress").map((it) => it.description),
    close: (world, id, by) => deploymentOf(world, id).deactivate(by),
    lastWord: (world, id) => deploymentOf(world, id).statuses.at(-1).description,
  },
  issues: {
    make: (client) => new LockIssues(client, new Comments(client)),
    creation: "issues/create",
    titles: (world) => world.issues.filter(({ state }) => state === "open").map(({ title }) => title),
    close: (world, id, by) => issueOf(world, id).close(by),
    lastWord: (world, id) => issueOf(world, id).replies.at(-1),
  },
};

const APP = { holder: "#7", serial: 3, stacks: { "key-app": "app" } };
const BOTH = { holder: "#7", serial: 5, stacks: { "key-app": "app", "key-db": "db" } };

function clientOf(world, permissions) {
  const token = world.token({ ...PERMISSIONS, ...permissions });
  return new Client({ token, apiUrl: world.url, owner: "acme", repo: "infra" }, new Scrubber([]));
}

describe.each(Object.entries(STORES))("locks as %s", (permission, { make, creation, titles, close, lastWord }) => {
  const contract = (name, tell) => story(name, { needs: [] }, (world) => tell(make(clientOf(world)), world));

  contract("a holding is shown to people and listed as it was given", async (store, world) => {
    expect(await store.list()).toEqual([]);
    await store.show(APP, world.tip());
    expect(await store.list()).toEqual([{ ...APP, id: expect.any(Number), state: "open" }]);
    expect(titles(world)).toEqual(["#7 holds the lock on app"]);
  });

  contract("a new holding takes the place of the outdated one, open or closed", async (store, world) => {
    await store.show(APP, world.tip());
    await store.show(BOTH, world.tip(), (await store.list())[0]);
    const [both, ...others] = await store.list();
    expect([both, others]).toMatchObject([{ ...BOTH, state: "open" }, []]);
    expect(titles(world)).toEqual(["#7 holds the lock on app, db"]);

    close(world, both.id, "tomas");
    await store.show({ ...APP, serial: 8 }, world.tip(), (await store.list())[0]);
    expect(await store.list()).toMatchObject([{ serial: 8, state: "open" }]);
    expect(titles(world)).toEqual(["#7 holds the lock on app"]);
  });

  contract("a closed record names who closed it, and comes back with the reason", async (store, world) => {
    await store.show(APP, world.tip());
    const [{ id }] = await store.list();
    close(world, id, "tomas");
    const [closed] = await store.list();
    expect(closed).toEqual({ ...APP, id, state: "closed", closedBy: "tomas" });

    await store.restore(closed, "Still locked, for a reason");
    expect(await store.list()).toEqual([{ ...APP, id, state: "open" }]);
    expect(lastWord(world, id)).toContain("Still locked, for a reason");
  });

  contract("retiring a record, even twice, leaves only the others", async (store, world) => {
    await store.show(APP, world.tip());
    await store.show({ holder: "#8", serial: 4, stacks: { "key-db": "db" } }, world.tip());
    const record = (await store.list()).find(({ holder }) => holder === "#7");
    await store.retire(record);
    await store.retire(record);
    expect(await store.list()).toMatchObject([{ holder: "#8", state: "open" }]);
    expect(titles(world)).toEqual(["#8 holds the lock on db"]);
  });

  contract("a lost reply makes no second record", async (store, world) => {
    world.faults.inject(creation, "lost-reply");
    await store.show(APP, world.tip());
    expect(world.faults.count).toBe(1);
    expect(titles(world)).toEqual(["#7 holds the lock on app"]);
  });

  contract("records are listed past the first page", async (store, world) => {
    const holders = Array.from({ length: 101 }, (_, index) => `#${index + 1}`);
    const commit = world.tip();
    for (const holder of holders) await store.show({ ...APP, holder }, commit);
    expect((await store.list()).map(({ holder }) => holder).sort()).toEqual(holders.sort());
  });

  contract("a holder of thousands of stacks still fits GitHub's limits", async (store, world) => {
    const names = Array.from({ length: 5000 }, (_, index) => `accounts/production/stack-${index}`);
    await store.show({ ...APP, stacks: Object.fromEntries(names.map((name) => [`key-${name}`, name])) }, world.tip());
    expect(await store.list()).toMatchObject([{ holder: "#7", serial: 3, state: "open" }]);
  });

  contract("a missing permission is named", async (_, world) => {
    const store = make(clientOf(world, { [permission]: "read" }));
    await expect(store.show(APP, world.tip())).rejects.toThrow(`lacks the \`${permission}: write\` permission`);
  });
});

story("a person's copy of a lock issue is no lock record", { needs: [] }, async (world) => {
  const store = STORES.issues.make(clientOf(world));
  await store.show(APP, world.tip());
  const [{ number, title, body, labels }] = world.issues;
  world.openIssue({ author: "tri", title, body, labels });
  expect(await store.list()).toMatchObject([{ id: number }]);
});
