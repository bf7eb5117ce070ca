// Stories that begin on the released bundles, and end on those that were just built.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@jest/globals";
import { RELEASED, unpackActions } from "../../world/released.js";
import { story } from "../../world/story.js";

const threadsOf = (world) => [...world.pulls, ...world.issues];
const commentIds = (world) => threadsOf(world).flatMap(({ comments }) => comments.map(({ id }) => id));

function expectNoTwins(entries) {
  const markers = entries.flatMap(({ body }) => /^<!-- planlock:.*?-->/.exec(body ?? "") ?? []);
  expect(markers).toEqual([...new Set(markers)]);
}

/**
 * `tell` gets the world, `upgrade()`, and the released bundles' folder. Whatever it does, no comment from before the
 * upgrade may be gone at the end, and no comment or issue may be there twice.
 */
export function acrossUpgrade(name, options, tell) {
  story(name, options, async (world) => {
    const released = join(world.dir, "released");
    mkdirSync(released);
    world.defaults.action = unpackActions(RELEASED, released);
    let earlier;
    const upgrade = () => {
      world.defaults.action = "root";
      earlier = commentIds(world);
    };

    await tell(world, upgrade, released);

    expect(commentIds(world)).toEqual(expect.arrayContaining(earlier));
    expectNoTwins(world.issues);
    for (const { comments } of threadsOf(world)) expectNoTwins(comments);
  });
}

/** The command with which a comment or an issue offers its plan. */
export const applyIn = (text) => /planlock apply [0-9a-f]{8}/.exec(text)[0];
