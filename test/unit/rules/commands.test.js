import { COMMANDS, openingOf, readCommand } from "../../../src/core/domain/rules/commands.js";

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
  ["planlock apply --force", "has no `--force`"],
  ["planlock status app", "takes no stacks"],
  ["planlock adopt", "needs the stacks"],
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
