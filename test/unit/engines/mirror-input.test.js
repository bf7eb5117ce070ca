import { expect, test } from "@jest/globals";
import { INPUTS } from "../../../src/actions/inputs.js";

const parse = (value) => INPUTS.root.shape["engine-mirror"].safeParse(value);

test("a mirror's address loses its last slash", () => {
  expect(parse("https://mirror.example/engines/").data).toBe("https://mirror.example/engines");
});

test.each(["http://mirror.example", "http://localhost.example", "https://me:secret@mirror.example", "mirror.example"])(
  "%s is no mirror",
  (value) => expect(parse(value).success).toBe(false),
);
