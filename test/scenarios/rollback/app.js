import { marker } from "../monorepo/marker.js";

/** Created after the server has been changed, and fails then. */
export const BROKEN = `resource "terraform_data" "migration" {
  input = terraform_data.server.output

  provisioner "local-exec" {
    command = "exit 1"
  }
}
`;

export const LARGER = { "app/server.tf": marker("server", '"large"') };
export const AS_BEFORE = { "terraform_data.database": "database", "terraform_data.server": "small" };

export const app = (configuration) => ({
  files(world) {
    world.seed("app", { database: { input: "database" }, server: { input: "small" } });
    return {
      ...(configuration && { ".github/planlock.yml": configuration }),
      "app/backend.tf": world.backend("app"),
      "app/database.tf": marker("database"),
      "app/server.tf": marker("server", '"small"'),
    };
  },
});
