// No cloud provider is installed, so conftest is given the part of a plan's JSON that the examples read.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "@jest/globals";
import { locateTools } from "../../../scripts/tools/locate.js";
import { lacksTools } from "../../world/story.js";

function judge(example, changes) {
  const resource_changes = Object.entries(changes).map(([address, change]) => ({
    ...{ address, mode: "managed", type: address.split(".")[0], change },
  }));
  const folder = fileURLToPath(new URL(`../../../examples/policies/${example}`, import.meta.url));
  const args = ["test", "--all-namespaces", "--output=json", "--parser=json", `--policy=${folder}`, "-"];
  const { stdout } = spawnSync(locateTools().conftest, args, { input: JSON.stringify({ resource_changes }) });
  const [{ failures = [], warnings = [] }] = JSON.parse(stdout);
  const named = (findings) => findings.map(({ msg }) => msg.split(" ")[0]).sort();
  return { denied: named(failures), warned: named(warnings) };
}

const created = (after, after_unknown = {}) => ({ actions: ["create"], before: null, after, after_unknown });

if (!lacksTools("the example policies", ["conftest"])) {
  test("owner-tags denies what is new and has no owner, and warns of what is old", () => {
    expect(
      judge("owner-tags", {
        "aws_vpc.blank": created({ tags: { owner: "" } }),
        "aws_vpc.untagged": created({ tags: null }),
        "aws_vpc.old": { actions: ["update"], before: {}, after: { tags: { team: "web" } } },
        "aws_vpc.by_default": created({ tags: null, tags_all: { owner: "web" } }),
        "aws_vpc.computed": created({ tags: {} }, { tags: { owner: true } }),
        "aws_vpc.gone": { actions: ["delete"], before: { tags: null }, after: null },
        "google_storage_bucket.labelled": created({ labels: { owner: "web" } }),
        "aws_route.untaggable": created({ gateway_id: "igw-1" }),
      }),
    ).toEqual({ denied: ["aws_vpc.blank", "aws_vpc.untagged"], warned: ["aws_vpc.old"] });
  });

  test("protected-databases denies a destroy and a replacement in either order", () => {
    const guarded = (deletion_protection) => ({ deletion_protection });
    expect(
      judge("protected-databases", {
        "aws_db_instance.destroyed": { actions: ["delete"], before: guarded(true), after: null },
        "aws_rds_cluster.replaced": { actions: ["create", "delete"], before: {}, after: {} },
        "aws_db_instance.exposed": { actions: ["update"], before: guarded(true), after: guarded(false) },
        "aws_db_instance.fresh": created(guarded(false)),
        "aws_vpc.other": { actions: ["delete"], before: {}, after: null },
      }),
    ).toEqual({
      denied: ["aws_db_instance.destroyed", "aws_rds_cluster.replaced"],
      warned: ["aws_db_instance.exposed"],
    });
  });
}
