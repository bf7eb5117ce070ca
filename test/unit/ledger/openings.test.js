import { decide } from "../../../src/core/domain/ledger/decide.js";
import { isAsRead } from "../../../src/core/domain/ledger/openings.js";
import { statusesOf } from "../../../src/core/domain/ledger/stack-status.js";
import { keysByRoute } from "../../../src/core/domain/ledger/state-keys.js";
import { emptyLedger } from "../../../src/core/domain/ledger/state.js";
import * as events from "./events.js";

/** A stack whose key is its name. */
const guessed = (name, more) => events.affected(name, { key: name, route: `route:${name}`, ...more });
const deleted = (name, more) => guessed(name, { presence: "deleted", unsure: true, ...more });
const opens = ({ route, key, presence }, identity, more) => ({
  ...{ route, key, identity, former: presence === "deleted" },
  ...more,
});

function start(from = emptyLedger()) {
  let [ledger, run] = [from, 0];
  const send = (event) => {
    const decision = decide(ledger, { ...event, ...events.stamp(++run, events.START + run) });
    ({ ledger } = decision);
    return decision;
  };
  const records = (holder) => ledger.changes[holder].stacks;
  const observe = (holder, ...stacks) => send(events.observed(holder, stacks, { replan: events.replan(holder) }));
  const plan = (holder, more) => {
    const plans = records(holder).flatMap((each) =>
      each.presence === "present" ? events.planResult(ledger, holder, each, more) : [],
    );
    send(events.planned(holder, holder, plans));
  };
  const claim = (holder) => send(events.claimed(holder, `head${holder}`, holder, records(holder)));
  return {
    ...{ observe, plan, claim, send, records },
    ledger: () => ledger,
    open: (holder, openings, compared = [], living = []) =>
      send({ kind: "opened", holder, ticket: holder, openings, compared, living }),
    apply(holder, more) {
      plan(holder, more);
      expect(claim(holder).kind).toBe("accepted");
      send(events.finished(holder, [records(holder)[0].name]));
    },
    locks: () => Object.entries(ledger.locks).map(([key, { holder, dirty }]) => [key, holder, Boolean(dirty)]),
    waiters: () => ledger.queue.map(({ holder, wants }) => [holder, ...Object.keys(wants)]),
    statuses: (holder) =>
      Object.fromEntries(statusesOf(ledger, holder, events.START).map((each) => [each.record.name, each.status.kind])),
    woken: () => ledger.outbox.flatMap(({ holder, task }) => (task.kind === "wake" ? holder : [])),
  };
}

const [blue, green] = [guessed("blue"), guessed("green")];

test.each([
  ["#1", "#2"],
  ["#2", "#1"],
])("of two holders on one state, the first to lock keeps it, whether %s or %s opens it first", (...order) => {
  const at = start();
  const stacks = { "#1": blue, "#2": green };
  for (const holder of ["#1", "#2"]) at.observe(holder, stacks[holder]);
  for (const holder of order) at.open(holder, [opens(stacks[holder], "s3:one")]);

  const { key } = at.records("#1")[0];
  expect([at.locks(), at.waiters()]).toEqual([[[key, "#1", false]], [["#2", key]]]);
  expect(at.records("#2")[0].key).toBe(key);
});

test("a dirty lock outranks an older clean one, and the history stays with it", () => {
  const at = start();
  at.observe("#1", blue);
  at.observe("#2", green);
  at.apply("#2");
  at.open("#1", [opens(blue, "s3:one")]);
  at.open("#2", [opens(green, "s3:one")]);
  expect([at.locks(), at.waiters()]).toEqual([[["green", "#2", true]], [["#1", "green"]]]);
  expect(at.ledger().states).toEqual({ green: expect.objectContaining({ applies: 2, identity: "s3:one" }) });
});

test("two holders that have both applied keep their locks, and neither may apply again", () => {
  const at = start();
  for (const [holder, stack] of Object.entries({ "#1": blue, "#2": green })) {
    at.observe(holder, stack);
    at.apply(holder);
  }
  at.open("#1", [opens(blue, "s3:one")]);
  at.open("#2", [opens(green, "s3:one")]);
  expect(at.locks()).toHaveLength(2);
  at.observe("#2", { ...green, inputs: "newer" });
  at.plan("#2", { identity: "s3:one" });
  expect(at.claim("#2").refusal).toEqual({ kind: "state-shared", stack: "green", other: "blue" });
});

test("a stack whose state another of its change opens has moved, and hands on its dirt", () => {
  const at = start();
  at.observe("#1", blue);
  at.apply("#1");
  at.observe("#1", { ...green, baseInputs: ["absent"] }, deleted("blue"));
  at.open("#1", [opens(green, "s3:one"), opens(deleted("blue"), "s3:one")], ["blue"], [green.route]);
  expect(at.records("#1")).toMatchObject([{ name: "green", key: "blue", baseInputs: ["blue-base"] }]);
  expect(at.locks()).toEqual([["blue", "#1", true]]);
});

describe("a deleted stack", () => {
  const after = (openings) => {
    const at = start();
    at.observe("#1", deleted("blue"));
    at.open("#1", openings, ["blue"], [green.route]);
    at.plan("#1");
    return [at.statuses("#1").blue, ...at.woken()];
  };

  test("is offered for destruction once every living stack is known to open another state", () => {
    expect(after([opens(blue, "s3:one"), opens(green, "s3:two")])).toEqual(["deleted"]);
  });

  test("is not while it, or a living stack, has not been opened", () => {
    expect(after([opens(blue, "s3:one")])).toEqual(["unopened"]);
    expect(after([opens(green, "s3:two")])).toEqual(["unopened"]);
  });

  test("whose state an unaffected stack opens calls for a run that plans that stack", () => {
    expect(after([opens(blue, "s3:one"), opens(green, "s3:one")])).toEqual(["unopened", "#1"]);
  });

  test("is compared by lineage where an address is not known, and only there", () => {
    const withLineages = (identities, lineages) =>
      after([blue, green].map((stack, at) => opens(stack, identities[at], { lineage: lineages[at] })))[0];
    expect(withLineages([undefined, "s3:one"], ["a", "a"])).toBe("unopened");
    expect(withLineages([], ["a", "b"])).toBe("deleted");
    expect(withLineages([], ["a"])).toBe("deleted");
    expect(withLineages(["s3:one", "s3:copy"], ["a", "a"])).toBe("deleted");
  });
});

test("a dirty stack that is pointed at another state leaves its dirt with the old one", () => {
  const at = start();
  at.observe("#1", blue);
  at.open("#1", [opens(blue, "s3:one")]);
  at.apply("#1");
  const repointed = { ...blue, route: "route:other", inputs: "newer" };
  at.observe("#1", repointed);
  at.open("#1", [opens(repointed, "s3:two")]);
  expect(at.locks()).toEqual([
    ["blue", "#1", true],
    ["s3:two", "#1", false],
  ]);
  expect([at.statuses("#1")["blue@earlier"], ...at.woken()]).toEqual(["unplanned", "#1"]);
});

test("a route that opens another state stays with the first, which is marked until it is opened again", () => {
  const at = start();
  const key = () => keysByRoute(at.ledger())(blue.route);
  at.observe("#1", blue);
  at.open("#1", [opens(blue, "s3:one")]);
  at.open("#2", [opens(blue, "s3:two")]);
  expect(key()).toBe("blue");
  at.open("#1", [opens(blue, "s3:two")]);
  expect([key(), at.ledger().states.blue.strayed]).toEqual(["blue", [blue.route]]);
  at.open("#1", [opens(blue, "s3:one")]);
  expect([key(), at.ledger().states.blue.strayed]).toEqual(["blue", undefined]);
});

test("an identity that an earlier release recorded from the address alone is the same state", () => {
  const at = start({ ...emptyLedger(), states: { blue: { applies: 4, identity: "pg:plain" } } });
  at.open("#1", [opens(blue, "pg:exact", { plain: "pg:plain" })]);
  expect(at.ledger().states).toEqual({ blue: { applies: 4, identity: "pg:exact", routes: [blue.route] } });
});

test("a state that is where the code says needs no write, unless it has another key", () => {
  const findings = { openings: [{ route: "s3:one", key: "s3:one", identity: "s3:one" }], compared: [], living: [] };
  const at = start();
  expect(isAsRead(at.ledger(), findings)).toBe(true);
  at.open("#1", [opens(blue, "s3:one")]);
  expect(isAsRead(at.ledger(), findings)).toBe(false);
  expect(keysByRoute(at.ledger())("s3:one")).toBe("blue");
});
