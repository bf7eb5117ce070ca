// The parts of the live check, one for each step of its workflow. See docs/live-check.md.
import { appendFileSync, readFileSync } from "node:fs";
import { ASSUMPTIONS } from "./assumptions.js";
import { api } from "./github.js";
import { planlock } from "./planlock.js";
import { sendProbes } from "./probes.js";
import { clearStage, isOurPull, openStage } from "./stage.js";
import { whileServingState } from "./state.js";
import { play, unreached, writeTable } from "./table.js";

const { GITHUB_EVENT_PATH, GITHUB_OUTPUT, GITHUB_RUN_ATTEMPT, INPUT_ANSWERS, INPUT_PART } = process.env;

const PARTS = {
  async probe() {
    appendFileSync(GITHUB_OUTPUT, `answers=${JSON.stringify(await sendProbes())}\n`);
  },

  async play() {
    writeTable(unreached(ASSUMPTIONS, "The check could not start. The run's error says why."));
    const repository = await openStage();
    // A check whose runner was lost had no clean-up.
    await clearStage(repository);
    const rows = await play(ASSUMPTIONS, { repository, answers: JSON.parse(INPUT_ANSWERS || "{}") });
    if (rows.some(({ verdict }) => verdict !== "confirmed")) process.exitCode = 1;
  },

  /** The run that planlock dispatches. It plans one of the check's open pull requests, and does nothing else. */
  async wake() {
    console.log(`Woken in attempt ${GITHUB_RUN_ATTEMPT}.`);
    const event = JSON.parse(readFileSync(GITHUB_EVENT_PATH, "utf8"));
    const { command, "pull-request": number = "" } = event.inputs;
    if (command !== "plan" || !/^\d+$/.test(number)) throw new Error("To start the check, leave both inputs empty.");
    await openStage();
    const pull = await api(`GET /pulls/${number}`);
    if (!isOurPull(pull) || pull.state !== "open") return console.log("That is no open pull request of the check.");
    const { result, said } = await whileServingState(() => planlock("root", "workflow_dispatch", event));
    if (result !== "planned") throw new Error(said);
  },

  "clean-up": async () => clearStage(await openStage()),
};

await PARTS[INPUT_PART]().catch(({ message }) => {
  console.log(`::error::${message.replace(/\s+/g, " ")}`);
  process.exitCode = 1;
});
