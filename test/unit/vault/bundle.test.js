import { packBundle, unpackBundle } from "../../../src/core/adapters/vault/bundle.js";
import { assertMadeFor, BUNDLE_FORMAT } from "../../../src/core/domain/plan/manifest.js";

const file = (from, path, text, executable = false) => ({ from, path, executable, data: Buffer.from(text) });

const bundle = {
  manifest: {
    ...{ format: BUNDLE_FORMAT, repository: "acme/infra", holder: "#7", stack: "app", workspace: "default" },
    ...{ backend: "http", engine: "tofu 1.11.5", head: "head", base: "base", inputs: "inputs", key: "0a0b0c0d" },
  },
  plan: Uint8Array.from({ length: 256 }, (_, byte) => byte),
  files: [
    file("workspace", "app/build é.sh", "#!/bin/sh\n", true),
    file("workspace", "tfplan", "not the plan"),
    file("engine", "tfplan", "nor is this"),
    file("engine", "empty", ""),
    file("engine", "../beside.zip", "in Terragrunt's cache"),
    { ...file("temp", "/tmp/build.zip", "a step's"), byStep: true },
  ],
};

const reopened = (change) => unpackBundle(packBundle({ ...bundle, ...change }));

test("a bundle keeps its manifest, its plan and its files, whatever they are called", () => {
  expect(reopened()).toEqual(bundle);
});

test("no entry leads out of the folder that a bundle is unpacked into", () => {
  expect(Object.keys(packBundle(bundle)).filter((name) => /\.\.|\/\//.test(name))).toEqual([]);
});

test("a newer format is refused", () => {
  expect(() => reopened({ manifest: { ...bundle.manifest, format: BUNDLE_FORMAT + 1 } })).toThrow("newer version");
});

test.each(["../outside", "app/../../outside", "/outside"])("a file at %s is refused", (path) => {
  expect(() => reopened({ files: [file("workspace", path, "")] })).toThrow(
    expect.objectContaining({ remedy: expect.objectContaining({ kind: "comment", command: "plan" }) }),
  );
});

test.each(["manifest.json", "tfplan", "engine/empty"])("a bundle without its %s is refused", (name) => {
  const others = Object.entries(packBundle(bundle)).filter(([entry]) => entry !== name);
  expect(() => unpackBundle(Object.fromEntries(others))).toThrow(`lacks ${name}`);
});

test("a plan that holds another checkout's path is refused with more than a new plan, which would hold it too", () => {
  const check = () => assertMadeFor({ root: "/runner-1/infra" }, { root: "/runner-2/infra" });
  expect(check).toThrow(
    expect.objectContaining({
      remedy: {
        kind: "in-order",
        parts: [expect.stringContaining("relative paths"), { kind: "comment", command: "plan" }],
      },
    }),
  );
});
