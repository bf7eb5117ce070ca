import fc from "fast-check";
import { stringify } from "yaml";
import { DEFAULT_CONFIG } from "../../../src/core/domain/config/parse.js";
import { readYaml } from "../../../src/core/domain/config/yaml-file.js";
import { errorsOf, OWN, parse, yaml } from "./files.js";

test.each(["", "\n", "# nothing yet\n", "---\n", "locks:\n  # store: issues\n"])("%j gives the defaults", (content) => {
  expect(parse(content)).toEqual({ ...DEFAULT_CONFIG, source: OWN });
});

test.each(["\r\n", "\r"])("a byte order mark and %j change nothing", (lineBreak) => {
  const content = yaml`
    # A comment ends with its line.
    workflows:
      - tag_query: >
          prod
        plan: [{ type: plan }]
    env:
      NOTE: |
        two
        lines
  `;
  expect(parse(`\uFEFF${content.replaceAll("\n", lineBreak)}`)).toEqual(parse(content));
});

test("numbers keep their spelling", () => {
  const config = parse("engine: { version: 1.10 }\nenv: { ACCOUNT: 012345678901, DEBUG: true }");
  expect([config.engine.version, config.env]).toEqual(["1.10", { ACCOUNT: "012345678901", DEBUG: "true" }]);
});

test("a map's own keys beat merged ones, and earlier merges later ones", () => {
  const config = parse(yaml`
    definitions:
      - &first { A: first, B: first }
      - &second { B: second, C: second }
    env:
      A: own
      <<: [*first, *second]
  `);
  expect(config.env).toEqual({ A: "own", B: "first", C: "second" });
});

test("one anchor can serve hundreds of directories", () => {
  const dirs = Array.from({ length: 500 }, (_, n) => `  app${n}: { <<: *app }`);
  const config = parse(["definitions: &app { tags: [app] }", "dirs:", ...dirs].join("\n"));
  expect(config.dirs.app499.tags).toEqual(["app"]);
});

test("an error in an anchor is reported where it is written", () => {
  const content = yaml`
    definitions:
      app: &app
        tgas: [app]
    dirs:
      web: { <<: *app }
  `;
  expect(errorsOf(content)).toEqual(["3: Unknown key `tgas` in `dirs.web`. Did you mean `tags`?"]);
});

const bomb = (wrap) =>
  [
    "l0: &l0 { a: b }",
    ...Array.from({ length: 12 }, (_, n) => `l${n + 1}: &l${n + 1} ${wrap(Array(9).fill(`*l${n}`))}`),
  ].join("\n");

test.each([
  ["an alias bomb", bomb((aliases) => `[${aliases}]`), /too large or too deep/],
  ["a merge key bomb", bomb((aliases) => `{ <<: [${aliases}] }`), /too large or too deep/],
  ["an alias inside its anchor", "definitions: &loop [*loop]", /^1: .*too large or too deep/],
  ["very deep nesting", `definitions: ${"[".repeat(20_000)}${"]".repeat(20_000)}`, /^1: /],
  ["more than 1 MiB", "#".repeat(1024 * 1024 + 1), /^1: .*limit of 1 MiB/],
  ["UTF-16", Buffer.from("\uFEFFenabled: true", "utf16le"), /^1: .*Save it as UTF-8/],
  ["a repeated key", "dirs:\n  app:\n  app:\n", /^3: `app` is set twice/],
  ["two documents", "enabled: true\n---\nenabled: false", /^2: .*more than one YAML document/],
  ["a no-break space", "enabled:\u00a0true\nmode: before-merge", /^1: .*no-break space/],
  ["a tab", "locks:\n\tstore: issues", /^2: .*Tabs are not allowed/],
  ["an unquoted exclusion", "ignore:\n  - !main", /^2: .*Put quotes/],
  ["an unquoted star", "ignore:\n  - *", /^2: .*Put quotes/],
  ["an unquoted glob", "ignore:\n  - **/test", /^2: .*Put quotes/],
  ["an unquoted glob as a key", "dirs:\n  app:\n  **/test :\n", /^3: .*Put quotes/],
  ["a merge of text", "env:\n  <<: defaults", /^2: `<<` takes a map/],
  ["a list for a file", "- app", /^1: The file must be a map, not a list/],
])("%s is refused", (_, content, cause) => {
  expect(errorsOf(content)).toEqual([expect.stringMatching(cause)]);
});

test("what a YAML library writes is read back", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.string(),
      fc.boolean(),
      fc.array(tie("value")),
      fc.dictionary(fc.stringMatching(/^[\w./* ]+$/), tie("value")),
    ),
  }));
  fc.assert(
    fc.property(value, (written) => {
      expect(readYaml(OWN, Buffer.from(stringify(written))).value).toEqual(written);
    }),
    { seed: 1, numRuns: 200 },
  );
});
