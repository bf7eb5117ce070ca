// PLANLOCK_SEED is the first seed, and PLANLOCK_ROUNDS the number of seeds.
import { Dice } from "../../../scripts/soak/dice.js";
import { onBothEngines } from "../../world/story.js";
import { chains } from "./property/chains.js";
import { filesAt } from "./property/edits.js";
import { applyBare, tapPlans } from "./property/engine.js";
import { actionsBetween, changesIn, excessesOver, isLoss, objectsIn } from "./property/oracle.js";

const FIRST_SEED = Number(process.env.PLANLOCK_SEED ?? 1);
const SEEDS = Array.from({ length: Number(process.env.PLANLOCK_ROUNDS ?? 1) }, (_, round) => FIRST_SEED + round);

const OPTIONS = {
  needs: ["terragrunt"],
  files: { ".github/planlock.yml": "checks:\n  fmt: false\n" },
  on: { pull_request: { types: ["opened"] }, issue_comment: { types: ["created"] } },
};

const namesIn = (some) => some.flatMap(({ stacks }) => stacks.map(({ name }) => name));
const readersIn = (some) => some.flatMap((chain) => namesIn([chain]).slice(1));

function setOutside(world, value) {
  world.seed("outside", {});
  world.stateBackend.write("outside", { ...world.state("outside"), outputs: { value: { value, type: "string" } } });
}

/** Builds the chains as the base has them, and opens one pull request that changes them all. */
async function open(world, all) {
  const files = Object.assign({}, ...all.map((chain) => chain.files));
  const base = filesAt(files, "before");
  setOutside(world, "as-forecast");
  world.push("main", base);
  await applyBare(
    world,
    base,
    all.flatMap(({ stacks }) => stacks.filter(({ isNew }) => !isNew)),
  );
  const pull = world.openPull({ author: "mira", files: filesAt(files, "after") });
  const { stepSummary } = await world.last();
  // The job summary is the comment with more room, so its table has every stack.
  return { pull, comment: stepSummary };
}

/** A stack's row in the comment's table. */
function rowOf(comment, name) {
  const row = comment.split("\n").find((line) => line.startsWith(`| \`${name}\` |`));
  if (!row) throw new Error(`The comment has no row for ${name}:\n${comment}`);
  const [, , destroy, replace, , , , status] = row.split("|").map((cell) => cell.replaceAll("*", "").trim());
  return { losses: Number(destroy) + Number(replace), status };
}

const claimsAll = ({ status }) => /^(Forecast:|Saved|No changes)/.test(status);

const unsettledIn = (world, { number }) =>
  world
    .ledger()
    .changes[`#${number}`].stacks.filter(({ plan }) => plan.forecast || !(plan.used || plan.outcome === "empty"))
    .map(({ name }) => name)
    .sort();

const lossesIn = (plan) =>
  Object.entries(changesIn(plan))
    .map(([address, { action }]) => ({ address, action }))
    .filter(isLoss);

const without = (losses, others) => losses.filter(({ address }) => !others.some((each) => each.address === address));

async function play(world, seed) {
  const all = chains(new Dice(`forecast ${seed}`), world);
  const newestPlans = tapPlans(world);
  const { pull, comment } = await open(world, all);
  const statesNow = () => Object.fromEntries(namesIn(all).map((name) => [name, objectsIn(world, name)]));
  const [first, approved] = [statesNow(), newestPlans()];

  const [plain, twisted] = [all.filter(({ twist }) => !twist), all.filter(({ twist }) => twist)];
  const incomplete = namesIn(all).filter((name) => !claimsAll(rowOf(comment, name)));
  expect(incomplete).toEqual(readersIn(all.filter(({ twist }) => twist === "blind")));

  pull.approve("tomas");
  setOutside(world, "a-surprise");
  // A refusal ends a command, so each chain that must be refused has its own.
  for (const group of [plain, ...twisted.map((chain) => [chain])]) {
    pull.say("mira", `planlock apply ${namesIn(group).join(" ")}`);
    await world.settle();
  }
  const last = statesNow();
  const excesses = namesIn(all).flatMap((name) =>
    excessesOver(approved[name], first[name], last[name]).map((excess) => `${name}: ${excess}`),
  );
  expect({ excesses, needASecondApproval: unsettledIn(world, pull) }).toEqual({
    excesses: [],
    needASecondApproval: readersIn(twisted),
  });
  expect(pull.replies.join("\n")).not.toContain("apply failed");

  const tally = { stacks: 0, forecast: 0, overstated: 0 };
  for (const name of namesIn(plain).filter((each) => rowOf(comment, each).status.startsWith("Forecast:"))) {
    const [foreseen, real] = [lossesIn(approved[name]), actionsBetween(first[name], last[name]).filter(isLoss)];
    expect({ name, losses: rowOf(comment, name).losses }).toEqual({ name, losses: foreseen.length });
    expect({ name, unforeseen: without(real, foreseen) }).toEqual({ name, unforeseen: [] });
    tally.stacks += 1;
    tally.forecast += foreseen.length;
    tally.overstated += without(foreseen, real).length;
  }
  expect(tally.forecast).toBeGreaterThan(tally.overstated);

  return tally;
}

for (const seed of SEEDS)
  onBothEngines(`random chains do no more than their forecasts, with seed ${seed}`, OPTIONS, async (world) => {
    const { stacks, forecast, overstated } = await play(world, seed);
    process.stderr.write(
      `Seed ${seed} (${world.engine}): ${overstated} of the ${forecast} destroys and replacements in ${stacks} whole forecasts did not happen.\n`,
    );
  });
