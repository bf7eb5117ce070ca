import { Client } from "../../../src/core/adapters/github/client.js";
import { Scrubber } from "../../../src/core/domain/scrubber.js";
import { PERMISSIONS } from "../../world/defaults.js";

export const clientOf = (world) =>
  new Client({ token: world.token(PERMISSIONS), apiUrl: world.url, owner: "acme", repo: "infra" }, new Scrubber([]));
