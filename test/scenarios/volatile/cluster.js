// A stack whose provider signs in with a token from a data source, as one for a Kubernetes cluster does.
import { startCloud } from "../fingerprints/provider/cloud.js";

export const PROVIDER = `data "cloud_lookup" "token" {
  key = "token"
}

data "cloud_lookup" "region" {
  key = "region"
}

locals {
  cluster = { region = sensitive(data.cloud_lookup.region.value), bearer = data.cloud_lookup.token.value }
}

provider "cloud" {
  alias  = "cluster"
  region = local.cluster.region
  token  = local.cluster.bearer
}
`;

export const server = (name, size = 1) => ({
  [`app/${name}.tf`]: `resource "cloud_server" "${name}" {
  provider = cloud.cluster
  name     = "${name}"
  size     = ${size}
}
`,
});

export const ALWAYS = `resource "terraform_data" "always" {
  triggers_replace = [timestamp(), uuid()]

  provisioner "local-exec" {
    command = "true"
  }
}

output "run" {
  value = terraform_data.always.id
}
`;

/** Each read gives a new token, and ends the life of all earlier ones. */
export const withCloud = (tell) => async (world) => {
  const cloud = await startCloud();
  let issued = 0;
  cloud.lookups.region = "north";
  cloud.lookups.token = () => {
    cloud.expired.add(`bearer-${issued}`);
    return `bearer-${++issued}`;
  };
  world.defaults.env = { ...world.defaults.env, ...cloud.env };
  try {
    await tell(world, cloud);
  } finally {
    cloud.close();
  }
};
