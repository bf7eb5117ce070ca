import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { differences } from "../../../src/core/domain/plan/fingerprint.js";
import { about, brief, layer } from "./cases/layers.js";
import { layersOf, specimen } from "./cases/specimens.js";
import { printOf } from "./print.js";
import { inRoot, onEachEngine } from "./root.js";

const FIRST_SEED = Number(process.env.PLANLOCK_SEED ?? 5);
const SEEDS = Array.from({ length: Number(process.env.PLANLOCK_ROUNDS ?? 1) }, (_, round) => FIRST_SEED + round);
const SPECIMENS = 40;

/** Plans and applies one version of every specimen, and says what each has left behind. */
async function play(root, specimens, isEdited) {
  const cases = Object.fromEntries(specimens.map((it, index) => [`s${index}`, layersOf(it, isEdited)]));
  await root.apply(layer(cases, "base"));
  await root.plan("plan", layer(cases, "base"), layer(cases, "change"));
  const print = await printOf(root, "plan");
  await root.succeed("apply", "plan");

  const { outputs } = JSON.parse(root.read("terraform.tfstate"));
  const resultOf = (name) => ({
    servers: Object.values(root.cloud.servers).filter((it) => it.name === `${name}__sink`),
    output: outputs[`${name}__result`],
    written: root.read(`${name}__result`),
  });
  return { print, results: Object.keys(cases).map(resultOf) };
}

onEachEngine((engine) => {
  test.each(SEEDS)("plans with different results are never equal, and the others are (seed %i)", async (seed) => {
    // Each engine gets specimens of its own.
    const specimens = fc.sample(specimen, { seed: seed * 2 + Number(engine === "tofu"), numRuns: SPECIMENS });
    const reviewed = await inRoot(engine, (root) => play(root, specimens, false));
    const edited = await inRoot(engine, (root) => play(root, specimens, true));

    const found = differences(edited.print, [reviewed.print]).map(({ kind, address }) => brief({ kind, address }));
    const verdicts = specimens.map((it, index) => ({
      ...it,
      isEqual: about(`s${index}`, found).length === 0,
      hasSameResult: isDeepStrictEqual(reviewed.results[index], edited.results[index]),
    }));
    expect(verdicts.filter(({ isEqual, hasSameResult }) => isEqual && !hasSameResult)).toEqual([]);
    expect(verdicts.filter(({ isEqual, hasSameResult }) => !isEqual && hasSameResult)).toEqual([]);
    expect(verdicts.filter(({ hasSameResult }) => !hasSameResult).length).toBeGreaterThan(SPECIMENS / 3);
    expect(verdicts.filter(({ isEqual }) => isEqual)).not.toEqual([]);
  });
});
