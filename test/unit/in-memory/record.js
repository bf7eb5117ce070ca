// A team with `app`, and somebody who writes to its state.
import { historyIn } from "../../simulator/judge/record.js";
import { landed, serverStack } from "./steps.js";
import { config, stack } from "./story.js";

export const filesWith = (settings) => ({ ...stack("app"), ...config(settings) });
export const files = filesWith({});
export const deploy = (world, command = "apply") => landed(world, serverStack("app"), command);

export function writeState({ cloud }, edit, name = "app") {
  const state = cloud.state(name);
  cloud.states.set(name, { ...state, serial: state.serial + 1, resources: edit(state.resources) });
}

export function addRogue(world, name = "app") {
  const rogue = { id: world.cloud.newId(), input: "x", triggers: null };
  world.cloud.objects.set(rogue.id, { state: name, address: "terraform_data.rogue", value: "x" });
  writeState(world, (resources) => ({ ...resources, "terraform_data.rogue": rogue }), name);
}

export const empty = (world) => writeState(world, () => ({}));
export const alarmsIn = (world) => world.issues.filter(({ title }) => title.endsWith("outside planlock"));
export const approvalIn = (reply) => /restore \S+ --approve \w+ --reason WHY/.exec(reply)[0];

export const withDashboard = (more) => ({ files: filesWith({ dashboard: true, ...more }) });
export const rowsIn = (world) => historyIn(world).rows;
export const dashboardIn = ({ hub }) => hub.issues.find(({ title }) => title === "planlock dashboard").body;
export const needsIn = (world) => /### Needs a person\n\n([^]*?)\n\n###/.exec(dashboardIn(world))[1];
