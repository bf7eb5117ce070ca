// One run for each thing that a person does. The events in between, such as pushes to a base, are dropped: runs are slow.

/** Runs the newest queued event of that name. */
export function runNewest(world, name = "pull_request") {
  return world.run(world.events.splice(0).findLast((event) => event.name === name));
}

export function command(world, pull, text, by = pull.author) {
  pull.say(by, `planlock ${text}`);
  return runNewest(world, "issue_comment");
}

export function approveAndApply(world, pull) {
  pull.approve("tomas");
  return command(world, pull, "apply");
}
