// Something is lost that planlock will need: a commit, the ledger, or a sandbox's way down.
import { addTo, need } from "./stage.js";

const maySandbox = ({ config, files }) => config.sandbox && files["app/backend.tf"];

async function sandboxed(stage) {
  const pull = await stage.planned(addTo("app"));
  await stage.command(pull, "sandbox");
  return pull;
}

export const LOSSES = {
  "a head is dropped before planlock hears of the next": {
    async play(stage) {
      stage.rewrite(await stage.planned(), "readme");
      stage.loseEvents();
      stage.pushToMain("readme");
    },
  },
  "a sandbox follows its pull request": {
    weight: 2,
    fits: maySandbox,
    play: async (stage) => stage.push(await sandboxed(stage), addTo("app")),
  },
  "the cloud refuses a sandbox's teardown": {
    weight: 2,
    fits: maySandbox,
    async play(stage) {
      const pull = await sandboxed(stage);
      stage.setTrap("is refused by the cloud");
      stage.close(pull);
    },
  },
  "the code of a sandbox is dropped": {
    weight: 2,
    fits: maySandbox,
    async play(stage) {
      const pull = await sandboxed(stage);
      stage.rewrite(pull, "readme");
      stage.close(pull);
    },
  },
  "the ledger is deleted": {
    async play(stage) {
      const pull = await stage.planned();
      const { repository } = stage.world.hub;
      need(repository.ref("refs/planlock/ledger"));
      for (const ref of [...repository.refs.keys()]) if (ref.startsWith("refs/planlock/")) repository.setRef(ref);
      stage.world.judge.lastQueue = undefined;
      stage.tell("A push with `--mirror` deletes the ledger");
      await stage.command(pull, "plan");
      if (pull.replies.at(-1)?.includes("planlock rebuild")) await stage.command(pull, "rebuild --reason lost");
    },
  },
};
