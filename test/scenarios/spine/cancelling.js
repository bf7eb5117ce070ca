/** A configuration whose apply first waits for as many seconds as the job's `SLOW` says. */
export const SLOW_WHEN_ASKED = `workflows:
  - tag_query: ""
    apply:
      - type: init
      - { type: run, cmd: [sh, -c, 'exec sleep $(printenv SLOW || echo 0)'] }
      - type: apply
`;

/** Gives a command, and cancels its job once the job has claimed its plan. */
export async function cancelWhileApplying(world, thread, text) {
  world.events.splice(0);
  thread.say("mira", text);
  const hasClaim = () => Object.values(world.ledger()?.locks ?? {}).some(({ claim }) => claim);
  const claimed = world.faults.pause(hasClaim, { when: "before" });
  const job = world.start(world.events[0], { env: { SLOW: "600" } });
  await claimed.reached;
  job.signal("SIGINT");
  claimed.resume();
  return job.finished;
}
