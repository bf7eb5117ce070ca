import { expect, test } from "@jest/globals";
import { calls, CONFIG, s3, unseen } from "./in-memory.js";

const at = (text) => ({ mode: "160000", text });
const files = { "app/main.tf": s3("app") + calls("../called/m"), called: at("1"), "app/lib": at("1"), other: at("1") };

test.each([
  ["moved", { other: at("2") }],
  ["added", { more: at("1") }],
  ["removed", { other: null }],
])("a submodule that no stack reads is named when it is %s, and holds no gate", (_, edits) => {
  expect(unseen(files, edits)).toEqual({ unread: Object.keys(edits), hiding: [], excluded: [] });
});

test("one that affects a stack is not named, nor is an ignored one", () => {
  const edits = { called: at("2"), "app/lib": at("2"), other: at("2") };
  expect(unseen({ ...files, [CONFIG]: "ignore: [other]" }, edits).unread).toEqual([]);
});
