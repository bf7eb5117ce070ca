import { changeIdOf } from "../../../src/core/domain/ledger/holder.js";

test.each([
  ["#12", { kind: "pull-request", pull: 12 }],
  ["sandbox:#12", { kind: "sandbox", pull: 12 }],
  ["branch:release/1", { kind: "branch", branch: "release/1" }],
  ["branch:#12", { kind: "branch", branch: "#12" }],
  ["train:main", { kind: "train", branch: "main" }],
  ["drift:main:apps/a:b@prod", { kind: "drift", branch: "main", stack: "apps/a:b@prod" }],
  ["rollback:#12", { kind: "rollback", of: "#12" }],
  ["rollback:train:main", { kind: "rollback", of: "train:main" }],
])("%s is %j", (holder, id) => {
  expect(changeIdOf(holder)).toEqual(id);
});

test.each(["", "12", "#", "#1x", "doctor", "other:#12", "sandbox:main", "branch:", "drift:main"])(
  "%j names no change",
  (holder) => {
    expect(changeIdOf(holder)).toBeUndefined();
  },
);
