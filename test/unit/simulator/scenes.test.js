import { expect, test } from "@jest/globals";
import { play } from "../../simulator/history.js";
import { Reached } from "../../simulator/reached.js";
import { startOf } from "../../simulator/team/start.js";
import { product } from "../in-memory/product.js";

const TRAIN = { mode: "train" };
const SANDBOX = { sandbox: { tag_query: "dir:app" } };
const BY_DIRECTORY = { layout: "a workflow for each directory" };
const BY_VAR_FILE = { layout: "a workflow for each var file" };

test.each([
  ["an unlock during an apply", "live-claim", {}],
  ["an unlock just before a claim", "lock-lost", {}],
  ["a freeze just before a claim", "frozen", {}],
  ["a freeze between two layers", "partly-applied", {}],
  ["main keeps moving", "base-kept-moving", {}],
  ["a review is awaited", "reviews-awaited", {}],
  ["a push overtakes a command", "shown-later", {}],
  ["GitHub lists a push late", "pusher-unknown", {}],
  ["an apply on an issue names no plan", "needs-plan-id", {}],
  ["a repair is opened into another branch", "other-base", {}],
  ["a head is dropped before planlock hears of the next", "head-missing", {}],
  ["the cloud refuses a sandbox's teardown", "teardown-failed", SANDBOX],
  ["the code of a sandbox is dropped", "code-lost", SANDBOX],
  ["a member leaves a train that applies", "under-way", TRAIN],
  ["a member is closed while its train applies", "applied-unmerged", TRAIN],
  ["a member with nothing to apply becomes a draft", "member-unmerged", TRAIN],
  ["main changes a stack that a train applies", "train-mismatch", TRAIN],
  ["main changes a stack of a train that then dies", "train-overtaken", TRAIN],
  ["a train that GitHub will not merge is rolled back", "train-undone", TRAIN],
  ["two members conflict", "member-conflicts", TRAIN],
  ["two members interact", "member-interacts", TRAIN],
  ["a directory is misspelt in a workflow", "empty-directory", BY_DIRECTORY],
  ["a directory is misspelt in a workflow", "other-scope", BY_DIRECTORY],
  ["a workflow becomes a matrix", "scopes-clash", BY_DIRECTORY],
  ["a workflow is given the other's state", "other-state", BY_VAR_FILE],
  ["a stack is given the state of another workflow's", "contested", BY_DIRECTORY],
  ["a member needs two workflows", "member-spans", { ...BY_VAR_FILE, ...TRAIN }],
])("%s: it leads to %s, and every promise holds", async (scene, name, options) => {
  const reached = new Reached();
  const steps = [{ move: "scene", scene, tag: "ab12" }];
  const { violation, story } = await play(product, reached, { start: startOf(options), steps, isShrunk: true });
  expect(violation && story.join("\n")).toBeUndefined();
  expect({ ...reached.counts.refusals, ...reached.counts.results }).toHaveProperty(name);
});
