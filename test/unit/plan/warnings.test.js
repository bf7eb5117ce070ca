import { lockingWarnings } from "../../../src/core/domain/plan/warnings.js";

test("an S3 backend gets a warning unless it locks in either way", () => {
  const warned = (settings) => lockingWarnings("s3", { use_lockfile: null, dynamodb_table: null, ...settings }).length;
  expect([{}, { use_lockfile: false }, { use_lockfile: true }, { dynamodb_table: "locks" }].map(warned)).toEqual([
    1, 1, 0, 0,
  ]);
  expect(lockingWarnings("gcs", {})).toEqual([]);
});
