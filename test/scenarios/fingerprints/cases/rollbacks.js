// `base` is applied, the apply of `bad` fails, and `base` is planned again. `reasons` is what is said of that plan.
import { block, command, provider, server, value } from "./layers.js";

/** Fails once those objects are done, and keeps another from starting. */
const failureAfter = (...addresses) =>
  value("failing", undefined, `depends_on = [${addresses.join(", ")}]`, command("exit 1")) +
  value("unreached", undefined, "depends_on = [terraform_data.@failing]");
const FAILURE = ["delete terraform_data.failing removes-new", "provisioner terraform_data.failing"];

const lifecycle = (...lines) => block("lifecycle", ...lines);
const postcondition = (condition) =>
  lifecycle(block("postcondition", `condition = ${condition}`, 'error_message = "No."'));
const CREATE_FIRST = lifecycle("create_before_destroy = true");

export const ROLLBACKS = {
  safe: {
    safe: true,
    base: { web: server("web", "size = 1") },
    bad: {
      web: server("web", "size = 2"),
      more: server("new") + failureAfter("cloud_server.@web", "cloud_server.@new"),
    },
    reasons: ["delete cloud_server.new removes-new", "update cloud_server.web restores-values", ...FAILURE],
  },
  postcondition: {
    safe: true,
    base: { a: value("a", 1) },
    bad: {
      a: value("a", 2, postcondition("self.output == 1")),
      b: value("b", undefined, postcondition('self.id == ""')),
    },
    reasons: ["update terraform_data.a restores-values", "delete terraform_data.b removes-new"],
  },
  counted: {
    safe: true,
    base: { a: value("a", 1) },
    bad: { a: value("a", 1, "count = 2") + failureAfter("terraform_data.@a") },
    reasons: ["move terraform_data.a moves-back", "delete terraform_data.a[1] removes-new", ...FAILURE],
  },

  destroyed: {
    base: { db: server("db"), disk: server("disk", 'zone = "a"') },
    bad: { db: "", disk: server("disk", 'zone = "b"') + failureAfter("cloud_server.@disk") },
    reasons: [
      ...["create cloud_server.db data-lost", "replace cloud_server.disk replaces"],
      ...["destroyed cloud_server.db", "destroyed cloud_server.disk", ...FAILURE],
    ],
  },
  deposed: {
    base: { a: value("a", undefined, "triggers_replace = 1", CREATE_FIRST) },
    bad: { a: value("a", undefined, "triggers_replace = 2", CREATE_FIRST, command("exit 1")) },
    reasons: [
      "delete terraform_data.a (deposed object) destroys-original",
      "replace terraform_data.a replaces",
      "provisioner terraform_data.a",
    ],
  },
  "import-forget": {
    base: { kept: value("kept") },
    bad: {
      kept: block("removed", "from = terraform_data.@kept", lifecycle("destroy = false")),
      found: value("found") + block("import", "to = terraform_data.@found", 'id = "found"'),
      failure: failureAfter("terraform_data.@found"),
    },
    reasons: [
      "delete terraform_data.found destroys-imported",
      "create terraform_data.kept duplicates-forgotten",
      ...FAILURE,
    ],
  },
  moved: {
    base: { a: value("old") },
    bad: {
      a: value("new") + block("moved", "from = terraform_data.@old", "to = terraform_data.@new"),
      failure: failureAfter("terraform_data.@new"),
    },
    reasons: ["delete terraform_data.new destroys-moved", "create terraform_data.old duplicates-moved", ...FAILURE],
  },
  drifted: {
    base: { a: server("a", "size = 1"), b: server("b", "size = 1"), c: server("c", "size = 1") },
    bad: {
      a: server("a", "size = 2"),
      b: server("b", "size = 2") + failureAfter("cloud_server.@a", "cloud_server.@b"),
    },
    outside({ servers }) {
      servers["home/drifted__a"].size = 3;
      servers["home/drifted__b"].tags = { owner: "someone" };
      servers["home/drifted__c"].size = 3;
    },
    reasons: [
      "update cloud_server.a changed-since",
      "update cloud_server.b foreign",
      "update cloud_server.c foreign",
      ...FAILURE,
    ],
  },

  "provider-default": {
    alone: true,
    base: { a: value("a", 1) },
    bad: { web: provider('"north"') + server("web") + failureAfter("cloud_server.@web") },
    reasons: ["orphaned cloud_server.web", ...FAILURE],
  },
  "provider-removed": {
    alone: true,
    planned: false,
    base: { a: value("a", 1) },
    bad: {
      web: provider('"north"', 'alias = "north"') + server("web", "provider = cloud.north"),
      failure: failureAfter("cloud_server.@web"),
    },
    reasons: ["provisioner terraform_data.failing"],
  },
};
