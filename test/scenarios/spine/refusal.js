import { expect } from "@jest/globals";
import { apply } from "./app.js";

export const stateWrites = (world) => world.stateBackend.history.filter(({ type }) => type === "write").length;

/** Comments `planlock apply`, and expects an answer with that cause and remedy, no write to a state, and a shut gate. */
export async function expectRefusedApply(world, pull, { cause, remedy, code = 1, result = "refused", ...options }) {
  const [writes, replies] = [stateWrites(world), pull.replies.length];
  const run = await apply(world, pull, options);

  expect(run).toMatchObject({ code, result });
  const answers = pull.replies.slice(replies);
  expect(answers).toHaveLength(1);
  expect(answers[0]).toMatch(cause);
  expect(answers[0]).toMatch(remedy);
  expect(stateWrites(world)).toBe(writes);
  expect(pull.gate?.state).not.toBe("success");
  return answers[0];
}
