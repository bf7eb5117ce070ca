// Somebody acts at a moment of a job that lasts only for a request or two.
import * as code from "../team/code.js";
import { addTo, isMode, need } from "./stage.js";

const command = (text) => (stage, pull) => stage.say(pull, text);
const FORCE = command("unlock --force --reason stuck");

const ACTS = {
  ...Object.fromEntries(["plan", "apply", "unlock", "rollback", "queue --leave"].map((text) => [text, command(text)])),
  force: FORCE,
  close: (stage, pull) => stage.close(pull),
  push: (stage, pull) => stage.push(pull, "update"),
  pushToMain: (stage) => stage.pushToMain("update"),
};

/** A pull request is on its way to the cloud. `act` comes at `moment`, and its runs end before the job goes on. */
async function interfere(stage, moment, act, edit) {
  const pull = await stage.approved(edit);
  await stage.followUntil(pull, moment);
  act(stage, pull);
  await stage.overtake();
  await stage.settle();
  return pull;
}

async function freezeAt(stage, moment, edit) {
  const pull = await interfere(stage, moment, command("freeze --reason release"), edit);
  await stage.command(pull, "unfreeze");
}

function addTwoLayers({ files, tag }) {
  const [first, second] = [`s_${tag}a`, `s_${tag}b`];
  for (const dir of [first, second]) {
    files[`${dir}/backend.tf`] = code.backend(`"${dir}"`);
    addTo(dir)({ files, tag });
  }
  files[`${first}/output.tf`] = code.output(`out-${tag}`);
  files[`${second}/reads_${tag}.tf`] = code.reader(`reads_${tag}`, first, "shared");
  return `adds the stack ${first}, and ${second}, which reads it`;
}

export const MEANWHILE = {
  "anything at any moment": {
    weight: 4,
    play(stage) {
      const moments = ["claim a plan", "change the cloud", ...(isMode("train")(stage) ? ["merge a pull request"] : [])];
      return interfere(stage, stage.random.pick(moments), ACTS[stage.random.pick(Object.keys(ACTS))]);
    },
  },
  "an unlock during an apply": {
    fits: isMode("before-merge"),
    play: (stage) => interfere(stage, "change the cloud", FORCE),
  },
  "an unlock just before a claim": {
    fits: isMode("before-merge"),
    play: (stage) => interfere(stage, "claim a plan", FORCE),
  },
  "a freeze just before a claim": { play: (stage) => freezeAt(stage, "claim a plan") },
  "a freeze between two layers": {
    fits: (stage) => isMode("before-merge")(stage) && !stage.hasScopes,
    play: (stage) => freezeAt(stage, "change the cloud", addTwoLayers),
  },
  "a member leaves a train that applies": {
    fits: isMode("train"),
    play: (stage) => interfere(stage, "change the cloud", command("queue --leave")),
  },
  "a member is closed while its train applies": {
    fits: isMode("train"),
    play: (stage) => interfere(stage, "change the cloud", ACTS.close),
  },
  "main changes a stack that a train applies": {
    fits: isMode("train"),
    async play(stage) {
      const dir = stage.anyDir();
      await interfere(stage, "change the cloud", () => stage.pushToMain(addTo(dir)), addTo(dir));
    },
  },
  "main changes a stack of a train that then dies": {
    fits: isMode("train"),
    async play(stage) {
      const dir = stage.anyDir();
      const act = () => (stage.pushToMain(addTo(dir)), stage.setTrap("dies in an apply"));
      await interfere(stage, "change the cloud", act, addTo(dir));
      await stage.world.sweep();
    },
  },
  "a member with nothing to apply becomes a draft": {
    fits: isMode("train"),
    async play(stage) {
      const pull = await stage.approved("comment");
      stage.world.clock.advance(200 * 3_600_000);
      stage.tell("200 hours pass");
      stage.say(pull, "queue");
      need(await stage.runUntil("merge a pull request"));
      pull.convertToDraft(pull.author);
      stage.tell(`#${pull.number} becomes a draft`);
    },
  },
  "main keeps moving": {
    async play(stage) {
      await stage.planned();
      stage.pushToMain("readme");
      for (let pushes = 0; pushes < 3; pushes++) {
        need(await stage.runUntil("record a new base"));
        stage.pushToMain("readme");
        await stage.world.advance(stage.world.running[0], 1);
      }
    },
  },
};
