// An upstream stack's change replaces an object of a stack that reads it.
import * as code from "../team/code.js";
import { follow } from "../team/follow.js";
import { issuesOf } from "../team/people.js";
import { isMode, need } from "./stage.js";

const hasChain = ({ files }) =>
  Boolean(files["net/backend.tf"] && files["db/reads_net.tf"] && files["app/reads_db.tf"]);

const setOutput = ({ files, tag }) => ((files["net/output.tf"] = code.unknownOutput(tag)), "sets the output of net");

/** Follows a thread's advice for as long as there is any. */
async function seeThrough(stage, thread) {
  const tries = new Map();
  for (let left = 6; left > 0 && thread.state === "open"; left--) {
    stage.tell(need(follow(stage.world, thread, tries)));
    await stage.settle();
  }
}

export const FORECASTS = {
  "a forecast is approved": {
    weight: 8,
    fits: hasChain,
    play: async (stage) => seeThrough(stage, await stage.approved(setOutput)),
  },
  "an upstream is planned again under a forecast": {
    weight: 8,
    fits: hasChain,
    async play(stage) {
      await seeThrough(stage, await stage.approved(setOutput));
      const [source] = need(/terraform_data\.source_\w+/.exec(stage.files["net/output.tf"]));
      const pull = await stage.approved(({ files, tag }) => {
        files["net/r_net.tf"] = code.resource("r_net", `"v-${tag}"`);
        return "changes net/r_net.tf";
      });
      await stage.command(pull, `plan net --replace ${source}`);
      await seeThrough(stage, pull);
    },
  },
  "the first stack of a chain cannot be planned": {
    weight: 4,
    fits: hasChain,
    async play(stage) {
      const pull = await stage.approved(({ files, tag }) => {
        files["net/fails_plan.tf"] = code.resource("fails", "var.missing");
        files["db/output.tf"] = code.output(`out-${tag}`);
        files[`app/reads_${tag}.tf`] = code.reader(`reads_${tag}`, "db", "shared");
        return "breaks the plan of net, and reads a new output of db in app";
      });
      await seeThrough(stage, pull);
    },
  },
  "only the upstream of a forecast is approved": {
    weight: 8,
    fits: (stage) => hasChain(stage) && isMode("after-merge")(stage),
    async play(stage) {
      stage.pushToMain(setOutput);
      await stage.settle();
      const issue = need(issuesOf(stage.world).at(-1));
      const [, id] = need(/^\| `net` .* as `(\w+)`/m.exec(issue.body));
      await stage.command(issue, `apply ${id}`);
      await seeThrough(stage, issue);
    },
  },
};
