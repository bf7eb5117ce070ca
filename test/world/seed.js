import { randomUUID } from "node:crypto";

const typed = (value) => (value === undefined ? null : { value, type: "string" });

/** The state that applying these `terraform_data` resources would leave. Their arguments are strings. */
export function stateOf(resources) {
  return {
    ...{ version: 4, terraform_version: "1.6.0", serial: 1, lineage: randomUUID(), outputs: {} },
    resources: Object.entries(resources).map(([name, { input, triggers_replace: triggers }]) => ({
      ...{ mode: "managed", type: "terraform_data", name, provider: 'provider["terraform.io/builtin/terraform"]' },
      instances: [
        {
          schema_version: 0,
          attributes: {
            id: randomUUID(),
            input: typed(input),
            output: typed(input),
            triggers_replace: typed(triggers),
          },
        },
      ],
    })),
  };
}
