// `node scripts/record-formats.js NAME`: keeps what this version writes, in test/fixtures/formats/NAME, for later
// versions to open. It plays the demo's stories, each only as far as it must. A file that is there is never replaced.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { playUntil } from "./demo/play-until.js";
import { setUp } from "./tools/set-up.js";

const [name] = process.argv.slice(2);
if (!/^[\w.]+$/.test(name ?? "")) {
  console.error("Usage: node scripts/record-formats.js NAME");
  process.exit(1);
}

const has = (kind) => (ledger) => Object.keys(ledger.pulls).some((holder) => holder.startsWith(`${kind}:`));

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

/** Most holders come and go within a run, so the ledger's history is searched, for its fullest state. */
function ledgerWith(world, isWanted) {
  const { repository } = world.hub;
  if (!repository.ref(LEDGER)) return undefined;
  return repository
    .git(["rev-list", LEDGER])
    .trim()
    .split("\n")
    .map((commit) => repository.read(commit, "state.json"))
    .filter((text) => isWanted(JSON.parse(text)))
    .sort((a, b) => b.length - a.length)[0];
}

function markedTexts(world) {
  const threads = [...world.pulls, ...world.issues];
  const bodies = [...threads, ...threads.flatMap(({ comments }) => comments)].map(({ body }) => body ?? "");
  return {
    bodies: bodies.filter((body) => body.startsWith("<!-- planlock:")),
    deployments: world.deployments.map(({ payload }) => payload).filter((payload) => payload?.marker),
  };
}

function savedPlan(world, ledger) {
  const [{ plan }] = JSON.parse(ledger).pulls["#1"].stacks;
  const read = ({ artifact, file }) => world.artifacts.find(({ id }) => id === artifact).files[file];
  return {
    "bundle.sealed": read(plan.bundle),
    "bundle.json": json({ key: world.key }),
    "report.json": read(plan.report),
  };
}

const { missing } = await setUp(["tofu"]);
if (missing.length > 0) throw new Error("The stories need tofu.");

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
