import fc from "fast-check";
import * as pulls from "./histories.js";
import { Simulation as PullSimulation } from "./simulation.js";

const SEED = Number(process.env.MODEL_SEED ?? 1);

function describe({ event, decision }) {
  const stacks = (event.affected ?? event.stacks ?? event.plans ?? event.results ?? []).map((stack) =>
    typeof stack === "string"
      ? stack
      : [
          stack.name ?? stack.stack,
          stack.inputs,
          stack.baseInputs && `base ${stack.baseInputs}`,
          stack.plan?.outcome ?? stack.outcome,
        ]
          .filter(Boolean)
          .join(" "),
  );
  const flags = ["draft", "problem", "merged", "force", "next", "replan"].filter(
    (flag) => event[flag] ?? event.details?.[flag],
  );
  const words = [event.kind, event.holder, event.head, event.claim, event.locking, ...flags].filter(Boolean);
  return `${words.join(" ")} [${stacks.join(", ")}]: ${decision}`;
}

/** Plays random histories until an oracle objects. Returns its objection with the events that led to it, if any. */
export function check(product, oracleClasses, { runs, shrink = true, afterEach, model }) {
  const { histories, play, Simulation = PullSimulation } = model ?? pulls;
  const property = fc.property(histories, (history) => {
    const failing =
      ({ promise }) =>
      (why) => {
        const events = sim.log
          .filter(({ decision }) => decision !== "unchanged")
          .slice(0, 50)
          .map(describe);
        throw new Error([`${promise}: ${why}`, ...events].join("\n"));
      };
    const sim = new Simulation(
      product,
      oracleClasses.map((Oracle) => new Oracle(failing(Oracle))),
    );
    play(sim, history);
    afterEach?.(sim);
    for (const oracle of sim.oracles) oracle.finish?.(sim);
  });
  const { failed, errorInstance } = fc.check(property, { seed: SEED, numRuns: runs, endOnFailure: !shrink });
  return failed ? errorInstance : undefined;
}
