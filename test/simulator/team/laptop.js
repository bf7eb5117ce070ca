// Somebody writes to a state from a laptop, and takes the backend's lock as any engine does.

function fromLaptop({ world, random }, edit) {
  const { cloud, judge } = world;
  const isFree = (name) => !name.includes("/") && !cloud.locks.has(name) && !cloud.unsaved.has(name);
  const hasObjects = (name) => Object.keys(cloud.state(name).resources).length > 0;
  const name = random.pick([...cloud.states.keys()].filter((each) => isFree(each) && hasObjects(each)));
  if (!name) return undefined;
  const { resources: before, serial, ...rest } = cloud.state(name);
  const resources = edit(before);
  const addresses = Object.keys({ ...before, ...resources }).filter(
    (address) => before[address] !== resources[address],
  );
  if (addresses.length === 0) return undefined;
  for (const address of addresses) {
    cloud.objects.delete(before[address]?.id);
    if (resources[address])
      cloud.objects.set(resources[address].id, { state: name, address, value: resources[address].input });
    judge.changedByHand({ state: name, address });
  }
  cloud.states.set(name, { ...rest, resources, serial: serial + 1 + random.below(3) });
  judge.record.wroteOutside(name, addresses, Object.keys(resources).length === 0);
  return `Somebody applies to ${name} from a laptop, which changes ${addresses.join(" and ")}`;
}

export const LAPTOP = {
  applyFromLaptop: (step) =>
    fromLaptop(step, (resources) => {
      const { world, random, tag } = step;
      const address = random.pick(Object.keys(resources).filter((each) => each.includes(".r_")));
      const input = `laptop-${tag}`;
      const { [address]: chosen, ...others } = resources;
      const added = { id: world.cloud.newId(), input, triggers: null, sensitive: false, tainted: false };
      if (!chosen || random.chance(0.4)) return { ...resources, [`terraform_data.r_laptop${tag}`]: added };
      return random.chance(0.3) ? others : { ...others, [address]: { ...chosen, input } };
    }),
  destroyFromLaptop: (step) =>
    // What other stacks read stays, or nothing could plan them.
    fromLaptop(step, (resources) =>
      Object.fromEntries(Object.entries(resources).filter(([address]) => address.endsWith(".seed"))),
    ),
};
