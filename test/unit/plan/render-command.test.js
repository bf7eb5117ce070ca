import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { MAX_PLAN_BYTES } from "../../../src/core/domain/plan/json/parse.js";
import { UserError } from "../../../src/core/domain/user-error.js";
import { fixturePath, planJson, resource } from "./plans.js";
import { runRender } from "./run-render.js";

const folder = mkdtempSync(join(tmpdir(), "planlock-render-"));
afterAll(() => rmSync(folder, { recursive: true }));

function fileWith(content) {
  const file = join(folder, "plan.json");
  writeFileSync(file, content);
  return file;
}

test("prints the verdict, the dangers, then the rest", async () => {
  const { code, stdout } = await runRender(fixturePath("tofu", "mixed.json"));
  const [verdict, dangers, rest] = stdout.trim().split("\n\n");
  expect(code).toBe(0);
  expect(verdict).toBe(
    "### Plan: 2 to destroy, 2 to replace, 1 to forget, 1 to update, 1 to add, 1 to import, 1 to move, 1 output to change",
  );
  expect(dangers).toMatch(/^> \[!CAUTION\]\n> - `terraform_data.removed` will be destroyed, because/);
  expect(rest.split("\n")).toEqual([
    "- `terraform_data.updated` will be updated in place.",
    "- `terraform_data.added` will be created.",
    "- `terraform_data.imported` will be imported.",
    "- `terraform_data.new_name` will be moved from `terraform_data.old_name`.",
    "- `output.size` will be changed.",
    "- `data.local_file.later` will be read during the apply.",
  ]);
});

test("--json prints one value", async () => {
  const { stdout } = await runRender("--json", fixturePath("terraform", "deposed.json"));
  expect(JSON.parse(stdout)).toMatchObject({ create: 0, replace: 1, delete: 1, errored: false, hasChanges: true });
});

test("prints no secret", async () => {
  const { stdout } = await runRender(fixturePath("tofu", "sensitive.json"));
  expect(stdout).toContain("`triggers.k` changes (sensitive)");
  expect(stdout).not.toContain("SEC");
});

test("an errored plan without changes does not read as an empty one", async () => {
  expect((await runRender(fileWith(planJson({})))).stdout).toBe("### No changes\n");
  expect((await runRender(fileWith(planJson({ errored: true })))).stdout).toMatch(/^### The plan failed\n/);
});

test("an unknown action is named, and exits 2", async () => {
  expect(await runRender(fileWith(planJson({ resource_changes: [resource("a.b", "teleport")] })))).toEqual({
    code: 2,
    stdout: expect.stringContaining("a.b has the unknown action [teleport]"),
    stderr: expect.stringContaining("cannot review"),
  });
});

test.each([
  [[], /exactly one file/],
  [["a.json", "b.json"], /exactly one file/],
  [["--yaml", "a.json"], /--yaml/],
  [[join(folder, "missing.json")], /Cannot read .*missing\.json/],
  [[folder], /Cannot read/],
])("refuses bad arguments: %#", async (args, problem) => {
  await expect(runRender(...args)).rejects.toBeInstanceOf(UserError);
  await expect(runRender(...args)).rejects.toThrow(problem);
});

test("refuses a file over the limit, even one too large to read", async () => {
  const file = fileWith("");
  truncateSync(file, MAX_PLAN_BYTES * 10);
  await expect(runRender(file)).rejects.toThrow(/1 GiB/);
});
