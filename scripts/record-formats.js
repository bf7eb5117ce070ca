// `node scripts/record-formats.js NAME [COMMIT]`: keeps what this version writes, or the bundles of that commit, in
// test/fixtures/formats/NAME, for later versions to open. It plays the demo's stories, each only as far as it must, and
// then those of formats/plays.js. A file that is there is never replaced.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { changesIn } from "../test/unit/compatibility/ledger-fields.js";
import { unpackActions } from "../test/world/released.js";
import { playUntil } from "./demo/play-until.js";
import { choose } from "./formats/choose.js";
import { setUp } from "./tools/set-up.js";

const [name, commit] = process.argv.slice(2);
if (!/^[\w.]+$/.test(name ?? "")) {
  console.error("Usage: node scripts/record-formats.js NAME [COMMIT]");
  process.exit(1);
}

const has = (kind) => (ledger) => Object.keys(changesIn(ledger)).some((holder) => holder.startsWith(`${kind}:`));

/** For each sample, the story in which it occurs, and how its ledger is known. */
const SAMPLES = {
  pull: ["main", ({ locks }) => Object.values(locks).some(({ dirty }) => dirty)],
  waiter: ["queue-issues", ({ queue }) => queue.length > 0],
  branch: ["after-merge", has("branch")],
  drift: ["drift", has("drift")],
  sandbox: ["sandbox", has("sandbox")],
  rollback: ["rollback", has("rollback")],
  train: ["train", has("train")],
};
const LEDGER = "refs/planlock/ledger";
const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** Most holders and all outbox tasks come and go within a run, so samples are taken from the ledger's history. */
function historyOf({ hub: { repository } }) {
  if (!repository.ref(LEDGER)) return [];
  const commits = repository.git(["rev-list", LEDGER]).trim().split("\n");
  return commits.map((each) => repository.read(each, "state.json"));
}

/** The fullest state that is wanted. */
const ledgerWith = (world, isWanted) =>
  historyOf(world)
    .filter((text) => isWanted(JSON.parse(text)))
    .sort((a, b) => b.length - a.length)[0];

function markedTexts(world) {
  const threads = [...world.pulls, ...world.issues];
  const bodies = [...threads, ...threads.flatMap(({ comments }) => comments)].map(({ body }) => body ?? "");
  return {
    bodies: bodies.filter((body) => body.startsWith("<!-- planlock:")),
    deployments: world.deployments.map(({ payload }) => payload).filter((payload) => payload?.marker),
  };
}

function savedPlan(world, ledger) {
  const [{ plan }] = changesIn(JSON.parse(ledger))["#1"].stacks;
  const read = ({ artifact, file }) => world.artifacts.find(({ id }) => id === artifact).files[file];
  return {
    "bundle.sealed": read(plan.bundle),
    "bundle.json": json({ key: world.key }),
    "report.json": read(plan.report),
  };
}

const { missing, home } = await setUp(["tofu", "conftest"]);
if (missing.length > 0) throw new Error(`The stories need ${missing.join(" and ")}.`);
if (commit) {
  mkdirSync(join(home, "earlier"));
  process.env.PLANLOCK_HOME = unpackActions(commit, join(home, "earlier"));
}

const folder = resolve(import.meta.dirname, "../test/fixtures/formats", name);
mkdirSync(folder, { recursive: true });
for (const [kind, [story, isWanted]] of Object.entries(SAMPLES)) {
  if (existsSync(resolve(folder, `ledger-${kind}.json`))) continue;
  const files = await playUntil(story, (world) => {
    const ledger = ledgerWith(world, isWanted);
    if (!ledger) return undefined;
    return {
      [`ledger-${kind}.json`]: ledger,
      [`marked-${kind}.json`]: json(markedTexts(world)),
      ...(kind === "pull" && savedPlan(world, ledger)),
    };
  });
  for (const [file, content] of Object.entries(files)) writeFileSync(resolve(folder, file), content);
  console.log(`Recorded ${Object.keys(files).join(", ")}`);
}

// These import packages, and read PLANLOCK_HOME.
const { startWorld } = await import("../test/world/index.js");
const { PLAYS } = await import("./formats/plays.js");

const states = new Map();
for (const [title, { play, ...options }] of Object.entries(PLAYS)) {
  const world = await startWorld(options);
  try {
    await play(world);
    for (const text of historyOf(world)) states.set(text, `ledger-${title}-${JSON.parse(text).sequence}.json`);
    console.log(`Played ${title}: ${world.runs.map(({ result = "killed" }) => result).join(", ")}`);
  } finally {
    await world.close();
  }
}

const kept = readdirSync(folder).filter((file) => file.startsWith("ledger-"));
const texts = kept.map((file) => readFileSync(resolve(folder, file), "utf8"));
for (const text of choose([...states.keys()], texts)) {
  writeFileSync(resolve(folder, states.get(text)), text, { flag: "wx" });
  console.log(`Recorded ${states.get(text)}`);
}
