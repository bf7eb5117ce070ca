import { block, grant, value } from "./cases/layers.js";
import { inRoot, onEachEngine } from "./root.js";

const plain = (text) => text.replaceAll("@", "");
const GRANT = { "main.tf": plain(grant('file("role.txt")')), "role.txt": "reader" };

onEachEngine((engine) => {
  test("says that a plan is the reviewed one, until its workspace or a file that it reads is another", () =>
    inRoot(engine, async (root) => {
      const compare = (next) => root.planlock("compare", "reviewed", "--with", next, "--engine", engine);
      await root.plan("reviewed", GRANT);
      await root.plan("again", GRANT);
      expect(await compare("again")).toEqual({
        code: 0,
        stdout: "The plan is the reviewed one: 2 changes.\n",
        stderr: "",
      });

      root.env.TF_WORKSPACE = "prod";
      await root.plan("edited", GRANT, { "role.txt": "admin" });
      expect(await compare("edited")).toEqual({
        code: 2,
        stdout: [
          "The plan is not the reviewed one.",
          "- The plan was made in another workspace.",
          '- `terraform_data.grant` depends on a change that no diff shows, in `file("role.txt")`.\n',
        ].join("\n"),
        stderr: "Written after a plan that does not hold it, so taken as changed: `role.txt`.\n",
      });
    }));
});

onEachEngine(
  (engine) => {
    test("a plan that failed part of the way does not even equal itself", () =>
      inRoot(engine, async (root) => {
        const condition = block("precondition", "condition = path.module == 0", 'error_message = "No."');
        await root.checkOut({ "main.tf": plain(value("a", 1, block("lifecycle", condition))) });
        await root.attempt("plan", "-out=failed");
        expect(await root.compare(["failed"], "failed")).toMatchObject({
          code: 2,
          differences: [{ kind: "incomplete" }, { kind: "incomplete" }],
        });
      }));

    test.each([
      ["a", /one new plan after `--with`/],
      ["a --with b --engine pulumi", /There is no engine `pulumi`/],
      ["a --with missing", /Cannot read missing/],
      ["notes --with notes", /`tofu show` cannot read notes/],
    ])("`compare %s` is an error", (args, message) =>
      inRoot(engine, async (root) => {
        root.write("notes", "Not a plan.");
        const result = await root.planlock("compare", ...args.split(" "));
        expect(result).toEqual({ code: 1, stdout: "", stderr: expect.stringMatching(message) });
      }),
    );
  },
  ["tofu"],
);
