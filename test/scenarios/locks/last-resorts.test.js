import { writeFileSync } from "node:fs";
import { story } from "../../world/story.js";
import { approveAndApply, command, open } from "./events.js";
import { laptop } from "../../world/laptop.js";
import { adding, stacks } from "./stacks.js";

story(
  "a state that only the log could take is whole there, whatever `redact` matches",
  { files: stacks(["app"], { redact: ["[A-Za-z0-9/+]{40}"] }) },
  async (world) => {
    const pull = await open(world, { files: adding("first", "app") });
    world.stateBackend.refuseWrites = true;
    const isRescue = ({ operation, body }) =>
      operation === "artifact/CreateArtifact" && JSON.stringify(body).includes("errored-state");
    world.faults.inject(isRescue, "error-before", { status: 403, times: Infinity });

    const { log } = await approveAndApply(world, pull);

    const me = await laptop(world);
    writeFileSync(me.path("errored.sealed"), /Sealed errored.tfstate of app:\n(.*)/.exec(log)[1], "base64");
    const { stdout } = await me.planlock(["unseal", "errored.sealed"], { env: { PLANLOCK_KEY: world.key } });
    expect(JSON.parse(stdout).resources).toMatchObject([{ name: "first" }]);
  },
);

const post = ["success", "failure", "always"].map((run_on) => ({ type: "run", cmd: ["echo", `on ${run_on}`], run_on }));

story(
  "`unlock-state` runs the hooks that clean up, and those for a failure only if it fails",
  { files: stacks(["app"], { hooks: { apply: { post } } }) },
  async (world) => {
    world.push("main", adding("old", "app"));
    const pull = await open(world, { files: adding("first", "app") });
    const hooksOf = async (text) => (await command(world, pull, "maya", text)).log.match(/^on \w+$/gm);

    world.stateBackend.hold("app");
    const { ID } = world.stateBackend.lockOf("app");

    expect(await hooksOf(`planlock unlock-state app ${ID} --reason stuck`)).toEqual(["on always"]);
    expect(world.stateBackend.lockOf("app")).toBeUndefined();

    pull.push({ "app/broken.tf": 'module "gone" {\n  source = "./gone"\n}\n' });
    await world.settle();
    expect(await hooksOf(`planlock unlock-state app ${ID} --reason stuck`)).toEqual(["on failure", "on always"]);
  },
);
