// `base` is applied, and the changes are planned singly and then together. `differs` is how the joint plan differs
// from the union of the single ones.
import { block, grant, local, provider, server, value } from "./layers.js";

const LISTS = { left: local("left", '["a"]'), right: local("right", '["b"]') };
const APPENDING = { first: { left: local("left", '["a", "c"]') }, second: { right: local("right", '["b", "d"]') } };
const BOTH = "concat(local.@left, local.@right)";
const named = (address) => block(`resource "cloud_server" "@${address}"`, 'name = "taken"');

export const UNIONS = {
  independent: {
    base: { a: value("a", 1), b: value("b", 1), c: value("c") },
    first: { a: value("a", 2) },
    second: { b: value("b", 2) },
    third: { c: value("d") },
    differs: [],
  },
  "shared-parent": {
    base: { parent: value("parent", 1) },
    first: { a: value("a", "terraform_data.@parent.id") },
    second: { b: value("b", "terraform_data.@parent.id") },
    differs: [],
  },
  "for-each-keys": {
    base: { ...LISTS, a: value("a", undefined, `for_each = toset(${BOTH})`) },
    ...APPENDING,
    differs: [],
  },
  "name-clash": {
    first: { a: named("a") },
    second: { b: named("b") },
    differs: [],
    applyFails: /taken already exists/,
  },

  "same-resource": {
    base: {
      web: server("web", "size = local.@size", "tags = { team = local.@team }"),
      size: local("size", 1),
      team: local("team", '"red"'),
    },
    first: { size: local("size", 2) },
    second: { team: local("team", '"blue"') },
    differs: ["claimed-twice cloud_server.web"],
  },
  count: {
    base: { ...LISTS, a: value("a", `${BOTH}[count.index]`, `count = length(${BOTH})`) },
    ...APPENDING,
    differs: ["claimed-twice terraform_data.a[2]", "added terraform_data.a[3]"],
  },
  "for-each": {
    base: { keys: local("keys", 'toset(["x"])'), a: value("a", undefined, "for_each = local.@keys") },
    first: { keys: local("keys", 'toset(["x", "y"])') },
    second: { b: value("b", undefined, "for_each = local.@keys") },
    differs: ['added terraform_data.b["y"]'],
  },
  "two-empty-plans": {
    base: {
      a: value("a", undefined, "count = local.@left || local.@right ? 1 : 0"),
      left: local("left", true),
      right: local("right", true),
    },
    first: { left: local("left", false) },
    second: { right: local("right", false) },
    differs: ["added terraform_data.a[0]"],
  },
  "via-local": {
    base: { a: value("a", 1), copy: local("copy", "terraform_data.@a.input") },
    first: { a: value("a", 2) },
    second: { b: value("b", "local.@copy") },
    differs: ["changed terraform_data.b input"],
  },
  "unknown-local-only": {
    base: { a: value("a", "local.@role"), role: local("role", '"reader"') },
    first: { role: local("role", '"admin"') },
    second: { grant: grant("local.@role") },
    differs: ["changed terraform_data.grant <local.role>"],
  },
  "unknown-via-local": {
    base: { a: value("a", '"reader"'), role: local("role", "terraform_data.@a.output") },
    first: { a: value("a", '"admin"') },
    second: { grant: grant("local.@role") },
    differs: ["changed terraform_data.grant <terraform_data.a.output>"],
  },

  "provider-config": {
    alone: true,
    base: { a: value("a", 1), provider: provider('"dev"') },
    first: { provider: provider('"prod"') },
    second: { web: server("web") },
    differs: ["changed cloud_server.web <provider.cloud>"],
  },
};

/** Together these do not plan at all. */
export const DELETED_REFERENCE = {
  base: { a: value("a", 1), b: value("b", 1) },
  first: { a: "" },
  second: { c: value("c", "terraform_data.@a.id") },
};
