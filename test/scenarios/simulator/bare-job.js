// As much of a simulated job as the model programs need, with no judge and no faults.
import { Clock } from "../../fake-github/model/clock.js";
import { Hub } from "../../fake-github/model/hub.js";
import { Cloud } from "../../simulator/engine/cloud.js";
import { Repository } from "../../simulator/git/repository.js";
import { Disk } from "../../simulator/machine/disk.js";
import { Random } from "../../simulator/random.js";

export function bareJob(clock = new Clock()) {
  const hub = new Hub({ people: {}, on: {}, clock, repository: new Repository(clock) });
  const judge = new Proxy({}, { get: () => () => undefined });
  return {
    world: { hub, clock, judge, cloud: new Cloud(new Random(1)) },
    record: { token: hub.issueToken({ contents: "write" }) },
    disk: new Disk(() => 0),
    clones: new Map(),
    lastApplied: new Map(),
    call: async (_request, effect) => effect(),
  };
}
