import fc from "fast-check";
import { credentialsIn } from "../../../src/core/domain/credentials.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { SEEDED } from "./plans.js";

const scrub = (secrets, text) => new Scrubber(secrets).scrub(text);

describe("Scrubber", () => {
  test.each([
    ["as it is", "hunter2!", "hunter2!"],
    ["JSON-escaped", 'pa"ss\\word', String.raw`pa\"ss\\word`],
    ["in Go's JSON", "a<b>&c", String.raw`a\u003cb\u003e\u0026c`],
    ["quoted in a diff", "pass\x1bword\u00a0x", String.raw`pass\x1bword\u00a0x`],
    ["as a key in an address", "pass${word}", "pass$${word}"],
    ["in a URL", "p@ss w/rd!", "p%40ss%20w%2Frd!"],
    ["in a query", "p@ss w/rd!", "p%40ss+w%2Frd%21"],
    ["in base64", "hunter2", "aHVudGVyMg=="],
  ])("masks a secret printed %s", (_, secret, printed) => {
    expect(scrub([secret], `x = "${printed}"`)).toBe('x = "***"');
  });

  test.each(["a", "ab", "abc"])("masks a password in the basic authorization of user %s", (user) => {
    const header = Buffer.from(`${user}:correct-horse-battery`).toString("base64");
    expect(scrub(["correct-horse-battery"], header)).toMatch(/^.{2,6}\*\*\*.{0,3}$/);
  });

  test("masks each line of a secret in a heredoc, but not its lone punctuation", () => {
    const secret = "first line\r\n  }]},\nsecond line\n";
    expect(scrub([secret], "  - first line\n  }]},\n  + second line")).toBe("  - ***\n  }]},\n  + ***");
  });

  test("leaves no fragment of secrets that overlap or contain one another", () => {
    expect(scrub(["abcd", "abcdefgh", "ghijkl"], "<abcdefghijkl>")).toBe("<***>");
  });

  test("leaves trivial values alone, yet masks a password of symbols", () => {
    expect(scrub(["", "abc", "true", "false", "null", "    ", "!@$%^&"], "abc true false null     !@$%^&")).toBe(
      "abc true false null     ***",
    );
  });

  test("`with` leaves the original as it was", () => {
    const first = new Scrubber(["first"]);
    expect(first.with(["second"]).scrub("first second")).toBe("*** ***");
    expect(first.scrub("first second")).toBe("*** second");
  });

  test("masks exactly the characters that belong to a secret", () => {
    const word = (lengths) => fc.string({ unit: fc.constantFrom("a", "b"), ...lengths });
    const secrets = fc.array(word({ minLength: 4, maxLength: 7 }), { minLength: 1, maxLength: 4 });
    const property = fc.property(secrets, word({ maxLength: 60, size: "max" }), (secrets, text) => {
      const hidden = [...text].map((_, at) =>
        secrets.some((secret) => [...secret].some((_, back) => at >= back && text.startsWith(secret, at - back))),
      );
      const expected = [...text].map((character, at) => (hidden[at] ? "*" : character)).join("");
      expect(scrub(secrets, text).replace(/\*+/g, "*")).toBe(expected.replace(/\*+/g, "*"));
    });
    fc.assert(property, SEEDED);
  });

  test("masks any secret inside JSON", () => {
    const property = fc.property(fc.string({ unit: "binary" }), (rest) => {
      expect(scrub([`key-${rest}\ud800`], JSON.stringify(`key-${rest}\ud800`))).toBe('"***"');
    });
    fc.assert(property, SEEDED);
  });

  test("copes with thousands of similar secrets in megabytes of text", () => {
    const secrets = Array.from({ length: 5000 }, (_, index) => `secret-${index}-value`);
    const text = secrets.map((secret) => `${"secret-free words ".repeat(25)}${secret}\n`).join("");
    const started = performance.now();
    expect(scrub(secrets, text) === `${"secret-free words ".repeat(25)}***\n`.repeat(5000)).toBe(true);
    expect(performance.now() - started).toBeLessThan(15_000);
  });
});

describe("credentialsIn", () => {
  test.each([
    ...["password", "secret_key", "access_key", "sas_token", "client_secret", "client_key", "credentials", "conn_str"],
    ...["encryption_key", "sse_customer_key", "client_private_key_pem", "clientSecret", "PGPASSWORD"],
    ...["AWS_SECRET_ACCESS_KEY", "TF_TOKEN_app_terraform_io", "TF_VAR_api_key", "INPUT_GITHUB-TOKEN"],
  ])("%s is one", (name) => {
    expect(credentialsIn({ [name]: "the-value" })).toEqual(["the-value"]);
  });

  test.each([
    ...["key", "bucket", "kms_key_id", "workspace_key_prefix", "secret_suffix", "shared_credentials_files"],
    ...["oidc_token_file_path", "ACTIONS_ID_TOKEN_REQUEST_URL", "PWD", "PATH", "TOKENIZERS_PARALLELISM"],
  ])("%s is none", (name) => {
    expect(credentialsIn({ [name]: "the-value" })).toEqual([]);
  });

  test("short values and other types are none", () => {
    expect(credentialsIn({ password: "test", skip_credentials_validation: true, token: null })).toEqual([]);
  });

  test("looks into blocks, headers and inline key files", () => {
    const settings = {
      assume_role: [{ role_arn: "arn:aws:iam::1:role/x", web_identity_token: "nested-token" }],
      headers: { "X-Auth": "Bearer header-token" },
      account: JSON.stringify({ project_id: "my-project", private_key: "inline-key" }),
    };
    expect(credentialsIn(settings)).toEqual(["nested-token", "Bearer header-token", "header-token", "inline-key"]);
  });

  test.each([
    ["https://mira:p%40ssword@example.com/state", ["p%40ssword", "p@ssword"]],
    ["https://just-a-token@example.com/repo.git", ["just-a-token"]],
    ["https://example.com/state?ref=release-1&access_token=query-token&sig=signed", ["query-token", "signed"]],
    ["-backend-config=password=in-arguments", ["in-arguments"]],
    ["ssh://git@example.com:2222/repo.git", []],
  ])("finds what %s holds", (address, expected) => {
    expect(credentialsIn({ address })).toEqual(expected);
  });
});
