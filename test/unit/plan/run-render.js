import { jest } from "@jest/globals";
import { render } from "../../../src/cli/render.js";

/** Runs `planlock render` in this process, and collects what it prints. */
export async function runRender(...args) {
  const printed = { stdout: "", stderr: "" };
  const spies = Object.keys(printed).map((stream) =>
    jest.spyOn(process[stream], "write").mockImplementation((text) => (printed[stream] += text)),
  );
  try {
    return { code: await render(args), ...printed };
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}
