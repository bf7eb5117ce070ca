// Nothing here is timed. It shows that the benchmark can still replay what the action runs.
import { recordCommands, runBare, stackName } from "../../scripts/bench/bare.js";
import { locateTools } from "../../scripts/tools/locate.js";
import { story } from "../world/story.js";

const stack = stackName(0);
const code = { [`${stack}/main.tf`]: 'resource "terraform_data" "server" {}\n' };
const backend = (world, state) => ({ [`${stack}/backend.tf`]: world.backend(state) });

story(
  "the benchmark's bare engine plans and applies with the commands that the action ran",
  { files: (world) => backend(world, "action") },
  async (world) => {
    const { tofu } = locateTools();
    const pull = world.openPull({ files: code });
    const plan = await recordCommands(world, tofu);
    pull.approve("tomas");
    pull.say("mira", "planlock apply");
    const apply = await recordCommands(world, tofu);

    const bare = { tofu, dir: world.dir, files: { ...backend(world, "bare"), ...code }, count: 1 };
    await runBare(bare, plan);
    await runBare(bare, apply);

    expect(Object.keys(world.resources("bare"))).toEqual(["terraform_data.server"]);
  },
);
