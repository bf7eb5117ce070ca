// Pull requests that meet in a train.
import { MODULE, moduleCall, resource } from "../team/code.js";
import { EDITS } from "../team/moves.js";
import { issuesOf } from "../team/people.js";
import { isMode, need } from "./stage.js";

const fits = isMode("train");

/** They join the line before the train starts. */
async function inLine(stage, ...edits) {
  const pulls = [];
  for (const edit of edits) pulls.push(await stage.approved(edit));
  for (const pull of pulls) stage.say(pull, "queue");
  await stage.settle();
}

export const TRAINS = {
  "two members conflict": {
    fits,
    play(stage) {
      const path = `${stage.anyDir()}/r_both.tf`;
      const write = ({ files, tag }) => ((files[path] = resource("r_both", `"v-${tag}"`)), `writes ${path}`);
      return inLine(stage, write, write);
    },
  },
  "two members interact": {
    fits: (stage) => fits(stage) && !stage.hasScopes,
    play(stage) {
      const dir = stage.anyDir();
      need(!stage.files[`${dir}/module.tf`] && stage.files[`${MODULE}/r_shared.tf`]);
      const call = ({ files }) => ((files[`${dir}/module.tf`] = moduleCall(dir)), `calls the module from ${dir}`);
      const update = (edit) => `${EDITS.updateModule(edit)}, and ${EDITS.newStack(edit)}`;
      return inLine(stage, call, update);
    },
  },
  "a member needs two workflows": {
    weight: 8,
    fits: (stage) => fits(stage) && stage.hasScopes,
    play: (stage) => inLine(stage, "addToTwo"),
  },
  "a train that GitHub will not merge is rolled back": {
    fits,
    async play(stage) {
      const { settings } = stage.world.hub;
      await stage.followUntil(await stage.approved(), "merge a pull request");
      settings.requiredStatuses.push("audit");
      stage.tell("For a while, the branch requires one more check");
      await stage.settle();
      settings.requiredStatuses.pop();
      await stage.command(need(issuesOf(stage.world).find(({ title }) => title.startsWith("The train"))), "rollback");
    },
  },
};
