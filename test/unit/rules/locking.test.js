import { lockingFor } from "../../../src/core/domain/rules/locking.js";

test.each([
  ["on-plan", undefined, false, "take"],
  ["on-apply", undefined, false, "keep"],
  ["on-plan", undefined, true, "keep"],
  ["on-plan", "after-merge", false, "keep"],
  ["on-plan", "train", false, "keep"],
])("with `locks.take: %s`, in the mode %s, and by a bot: %s, a plan's locking is %s", (take, mode, byBot, locking) => {
  expect(lockingFor({ locks: { take } }, { mode }, byBot)).toBe(locking);
});
