import { story } from "../../world/story.js";
import { approveAndApply, command, open, runNewest } from "./events.js";
import { adding, stacks } from "./stacks.js";

const files = stacks(["app"]);

story("a comment is acknowledged, or corrected", { files, needs: [] }, async (world) => {
  const pull = world.openPull({ files: adding("first", "app") });
  const hear = async (by, text) => {
    const before = pull.replies.length;
    const comment = pull.say(by, text);
    const { result } = await runNewest(world);
    return { result, reactions: comment.reactions, reply: pull.replies.slice(before).join("") };
  };

  expect(await hear("mira", "  `/Planlock  HELP` \r\nThanks!")).toEqual({
    result: "done",
    reactions: ["eyes"],
    reply: expect.stringContaining("planlock adopt STACKS"),
  });
  expect(await hear("mira", "planlock aply")).toEqual({
    result: "refused",
    reactions: ["confused"],
    reply: expect.stringContaining("Did you mean `planlock apply`?"),
  });
  expect(world.ledger()).toBeUndefined();
});

story("a freeze stops applies, says who and why, and only a maintainer lifts it", { files }, async (world) => {
  const pull = await open(world, { files: adding("first", "app") });
  const frozen = /`maya` froze all applies at .*: `moving the bucket`/;

  world.dispatch({ command: "freeze --reason moving the bucket" }, { by: "maya" });
  expect((await runNewest(world)).result).toBe("done");
  expect(pull.gate.description).toMatch(/^Frozen\./);

  expect((await command(world, pull, "mira", "planlock unfreeze")).result).toBe("refused");
  expect(pull.replies.at(-1)).toContain("`mira` lacks the maintain role");
  expect((await approveAndApply(world, pull)).result).toBe("refused");
  expect(pull.replies.at(-1)).toMatch(frozen);
  expect(world.state("app")).toBeUndefined();

  const issue = world.openIssue();
  await command(world, issue, "tomas", "planlock status");
  expect(issue.replies.at(-1)).toMatch(frozen);
  expect(issue.replies.at(-1)).toContain("#1 holds `app`");

  await command(world, issue, "maya", "planlock unfreeze");
  expect(pull.comment).not.toMatch(frozen);
  expect(pull.gate.description).toBe("Plan: 1 to add.");
  expect(world.ledger().freeze).toBeUndefined();
});
