import { importOnce } from "../import-once.js";
import { parseJson, requireToken } from "../rest/service.js";

export function graphqlService(hub, { raw, grant }) {
  return {
    kind: "graphql",
    operation: "graphql",
    repeatable: true,
    async perform() {
      requireToken(grant);
      const headers = hub.budgets.spend("graphql");
      const { execute } = await importOnce(new URL("graphql-executor.js", import.meta.url));
      return { status: 200, headers, json: await execute(hub, grant, parseJson(raw)) };
    },
  };
}
