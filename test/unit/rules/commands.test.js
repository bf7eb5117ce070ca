import { readFileSync } from "node:fs";
import { COMMANDS, openingOf, readCommand } from "../../../src/core/domain/rules/commands.js";
import { renderAdvice } from "../../../src/core/domain/text/advice.js";
import { requestFrom } from "../../../src/core/domain/rules/request.js";
import { sentence } from "../../../src/core/domain/text/prose.js";

function read(comment) {
  const { trigger, rest } = openingOf(comment);
  return trigger === "planlock" ? readCommand(rest) : { kind: "prose" };
}

const problemWith = (comment) => Object.values(read(comment).problem).join(" ");

test.each([
  ["plainly", "planlock apply app"],
  ["with a slash", "/planlock apply app"],
  ["in other letter case", "PlanLock APPLY app"],
  ["in backticks", "`planlock apply app`"],
  ["in a code fence", "```sh\r\nplanlock apply app\r\n```"],
  ["with CRLF", "planlock apply app\r\n"],
  ["with stray spaces", "\n  planlock \t apply\u00a0app  "],
  ["with text on later lines", "planlock apply app\r\n\r\nThanks! planlock unlock db"],
])("a command typed %s is read", (_, comment) => {
  expect(read(comment)).toMatchObject({ kind: "command", command: { name: "apply", selector: { words: ["app"] } } });
});

test.each([
  "> planlock apply\n\nWhy did you run this?",
  "Please run\nplanlock apply",
  "`planlock apply` failed",
  "planlock is slow today",
  "planlock output looks odd",
  "planlock applied this to the wrong stack",
  "planlock's plan looks good",
  "planlocks apply",
  "",
])("%j runs nothing", (comment) => {
  expect(read(comment)).toEqual({ kind: "prose" });
});

test.each([
  ["planlock aply", "apply"],
  ["planlock paln app", "plan"],
  ["planlock unlokc", "unlock"],
])("%s is answered with the nearest command", (comment, nearest) => {
  expect(problemWith(comment)).toContain(`Did you mean \`planlock ${nearest}\`?`);
});

test("a name that every object has is no command", () => {
  expect(problemWith("planlock constructor")).toContain("not a planlock command");
});

test("the trigger alone asks for help", () => {
  expect(read("planlock").command.name).toBe("help");
});

test("stacks keep their letter case and their quoted spaces, and Atlantis's options are read", () => {
  expect(read("planlock plan App “my stack” -D net -w Prod --project core").command.selector).toEqual({
    words: ["App", "my stack"],
    dir: "net",
    workspace: "Prod",
    project: "core",
  });
});

test.each([
  "planlock unlock app --force --reason it's an outage",
  "planlock unlock app --reason it's an outage --force",
  `planlock unlock --reason="it's an outage" --force app`,
  "planlock unlock app —force —reason “it’s an outage”",
])("the reason of %s is prose", (comment) => {
  expect(read(comment).command).toMatchObject({ force: true, reason: "it's an outage", selector: { words: ["app"] } });
});

test.each([
  ["planlock apply --auto-approve", "an option that it does not know"],
  ["planlock plan -d", "without its value"],
  ["planlock run app --replce a.b", "Did you mean `--replace`?"],
  ["planlock freeze app --until 2 hours --reason x", "takes one word"],
  ["planlock freeze app --until 2027-01-05 09:00 --reason x", "takes one word"],
  ["planlock apply --force", "has no `--force`"],
  ["planlock status app", "takes no stacks"],
  ["planlock adopt", "needs the stacks"],
  ["planlock restore app db", "takes one stack"],
  ["planlock restore app --approve 1f", "recorded with its reason"],
  ["planlock restore app --reason why", "only with `--approve`"],
  ["planlock restore app --from 1 --approve 1f --reason why", "takes no `--from`"],
  ["planlock restore app --from 1 --from 2", "more than once"],
  ["planlock unlock-state app --reason dead", "needs a stack and a lock id"],
  ["planlock unlock --force", "recorded with its reason"],
  ['planlock lock --next --reason ""', "recorded with its reason"],
  ["planlock freeze --reason", "recorded with its reason"],
])("%s is refused with its usage", (comment, cause) => {
  const name = comment.split(" ")[1];
  expect(problemWith(comment)).toContain(cause);
  expect(problemWith(comment)).toContain(COMMANDS[name].usage);
});

test("a command may have 4 KiB, counted in bytes, and later lines do not count", () => {
  const longest = `plan ${"a".repeat(4091)}`;
  expect(read(`planlock ${longest}\n${"b".repeat(9000)}`).kind).toBe("command");
  expect(problemWith(`planlock ${longest}a`)).toContain("limit of 4 KiB");
  expect(problemWith(`planlock plan ${"é".repeat(2046)}`)).toContain("limit of 4 KiB");
});

const told = (comment) => sentence(read(comment).problem);

test.each([
  ["import a.b id", "`import` is not a planlock command. Add an `import` block to the code, and push."],
  ["state mv a.b a.c", "`state mv` is not a planlock command. Add a `moved` block"],
  ["state rm a.b", "Add a `removed` block"],
  ["output", "Run `tofu output` or `terraform output` in a clone"],
  ["output vpc_id", "Run `tofu output`"],
  ["taint a.b", "Comment `planlock plan` with `--replace ADDRESS`."],
  ["force-unlock 123", "`planlock unlock-state STACK ID --reason WHY`"],
  ["log", "`log` is a command of the CLI. Run it in a terminal"],
  ["log --stack app", "`log` is a command of the CLI."],
  ["plan -- -target=a.b", "Write `--target ADDRESS`"],
  ["plan -target a.b", "Write `--target ADDRESS`"],
  ["apply -d app -- -replace a.b", "Write `--replace ADDRESS`, with no lone `--` before it. Comment `planlock plan`"],
  ["plan -- -destroy", "`planlock destroy STACKS`"],
  ["plan -- -var=password=x", "A comment cannot hand `-var` to the engine. Open a pull request that adds it to"],
  ["banana", "That is not a planlock command. `planlock help` lists them all."],
])("`planlock %s` is told what to use instead", (text, answer) => {
  expect(told(`planlock ${text}`)).toContain(answer);
});

test("each command that only the CLI has is named as the CLI's", () => {
  const source = readFileSync(new URL("../../../src/cli/main.ts", import.meta.url), "utf8");
  const own = [...source.matchAll(/\["(\w+)", \{ usage/g)].map(([, name]) => name).filter((name) => !COMMANDS[name]);
  expect(own).toContain("log");
  for (const name of own) expect(told(`planlock ${name}`)).toContain("command of the CLI");
});

test.each([
  ["atlantis import a.b id", "command"],
  ["terraform import fails for me", "nothing"],
])("the comment %j asks for: %s", (body, kind) => {
  const event = { action: "created", issue: { number: 1 }, comment: { id: 1, body, user: { type: "User" } } };
  expect(requestFrom("issue_comment", event, "mira").kind).toBe(kind);
});

test.each([
  ["planlock hotfix prod", "--break-glass"],
  ["planlock revert", "`planlock rollback`"],
  ["planlock run prod -replace=a.b", "ive the command again"],
])("%s is shown the way", (comment, advice) => {
  expect(renderAdvice(read(comment).problem.remedy)).toContain(advice);
});
