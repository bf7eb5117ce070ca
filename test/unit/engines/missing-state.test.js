import { couldNotCreateState, lacksWorkspace } from "../../../src/core/domain/engine/missing-state.js";

test.each([
  ['writing "gs://state/app/default.tflock" failed:\ngoogleapi: Error 403: no storage.objects.create access', true],
  ["failed to lock azure state: blobs.Client#PutBlockBlob: Failure responding to request: StatusCode=403", true],
  ['leases.coordination.k8s.io is forbidden: User "plan" cannot\ncreate resource "leases"', true],
  ['writing "gs://state/app/default.tflock" failed: googleapi: Error 412: conditionNotMet', false],
  ["Failed to open state file at gs://state/app/default.tfstate: googleapi: Error 403", false],
  ["failed to lock azure state: state blob is already locked", false],
  ['secrets "tfstate-default-app" is forbidden: User "plan" cannot get resource "secrets"', false],
  ["Error refreshing state: Unable to access object in S3 bucket: StatusCode: 403", false],
])("%j shows that there is no state: %s", (errors, expected) => {
  expect(couldNotCreateState(errors)).toBe(expected);
});

test("a workspace is missing only where the backend says so of that one", () => {
  expect(lacksWorkspace('Currently selected workspace "prod"\ndoes not exist', "prod")).toBe(true);
  expect(lacksWorkspace('Currently selected workspace "default" does not exist', "prod")).toBe(false);
  expect(lacksWorkspace("Failed to get existing workspaces: 403", "prod")).toBe(false);
});
