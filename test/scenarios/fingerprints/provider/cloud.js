// The provider `cloud`, for what `terraform_data` lacks: settings, sets, write-only arguments and names that clash.
import { once } from "node:events";
import { createServer } from "node:http2";
import { buffer } from "node:stream/consumers";
import { decodeMessage, encodeMessage, pack, UNKNOWN, unpack } from "./wire.js";

// The numbers here and below are those of the fields in tfplugin6.proto.
const [REQUIRED, OPTIONAL, COMPUTED, SENSITIVE, WRITE_ONLY] = [4, 5, 6, 7, 11].map((field) => ({ [field]: 1 }));

const SETTINGS = { region: ["string", OPTIONAL], token: ["string", OPTIONAL, SENSITIVE] };
const LOOKUP = { key: ["string", REQUIRED], value: ["string", COMPUTED] };
const SERVER = {
  id: ["string", COMPUTED],
  etag: ["string", COMPUTED],
  name: ["string", REQUIRED],
  zone: ["string", OPTIONAL],
  size: ["number", OPTIONAL],
  tags: [["map", "string"], OPTIONAL],
  ports: [["set", "string"], OPTIONAL],
  token: ["string", OPTIONAL, SENSITIVE],
  password: ["string", OPTIONAL, WRITE_ONLY],
};
const FORCE_REPLACEMENT = ["name", "zone"];

function schema(attributes) {
  const attribute = ([name, [type, ...flags]]) => Object.assign({ 1: name, 2: JSON.stringify(type) }, ...flags);
  return { 2: { 2: Object.entries(attributes).map(attribute) } };
}

const read = (field) => unpack(decodeMessage(field)[1]);
const write = (value) => ({ 1: pack(value) });

/** The engine opens a connection for each provider block, so the region belongs to the connection. */
function connect(cloud) {
  let region, token;
  const place = ({ name }) => `${region}/${name}`;
  const withoutPassword = (server) => (server ? { ...server, password: null } : null);
  return {
    GetProviderSchema: () => ({
      1: schema(SETTINGS),
      2: { 1: "cloud_server", 2: schema(SERVER) },
      3: { 1: "cloud_lookup", 2: schema(LOOKUP) },
    }),
    ConfigureProvider(request) {
      ({ region, token } = read(request[2]));
      region ??= "home";
    },
    UpgradeResourceState: (request) => ({ 1: write(JSON.parse(decodeMessage(request[3])[1])) }),
    ReadResource: (request) => ({ 1: write(withoutPassword(cloud.servers[place(read(request[2]))])) }),
    ReadDataSource(request) {
      const { key } = read(request[2]);
      const value = cloud.lookups[key] ?? key;
      return { 1: write({ key, value: typeof value === "function" ? value() : value }) };
    },
    PlanResourceChange(request) {
      const [before, after] = [read(request[2]), withoutPassword(read(request[3]))];
      if (!after) return { 1: write(null) };
      if (!before) return { 1: write({ ...after, id: UNKNOWN, etag: UNKNOWN }) };
      const changed = Object.keys(SERVER).filter((name) => !pack(before[name]).equals(pack(after[name])));
      return {
        1: write(changed.length > 0 ? { ...after, etag: UNKNOWN } : after),
        2: FORCE_REPLACEMENT.filter((name) => changed.includes(name)).map((name) => ({ 1: { 1: name } })),
      };
    },
    ApplyResourceChange(request) {
      const [before, planned, config] = [2, 3, 4].map((field) => read(request[field]));
      if (token && cloud.expired.has(token)) return { 1: write(before), 3: { 1: 1, 2: "The token has expired" } };
      if (!planned) {
        delete cloud.servers[place(before)];
        return { 1: write(null) };
      }
      if (!before && cloud.servers[place(planned)])
        return { 1: write(null), 3: { 1: 1, 2: `${place(planned)} already exists` } };
      // Ids and etags follow from the past alone, so that two applies of one change have one result.
      const etag = `${before?.etag ?? "v"}+`;
      const server = { ...planned, id: `${place(planned)}/${planned.zone}`, etag, password: config.password };
      cloud.servers[place(server)] = server;
      return { 1: write(withoutPassword(server)) };
    },
  };
}

async function answer(calls, stream, method) {
  stream.on("error", () => {});
  // The plugin's side channels stay open and silent.
  if (method.includes("Stream")) return;
  const request = await buffer(stream.iterator({ destroyOnReturn: false })).catch(() => undefined);
  if (!request || stream.destroyed) return;
  const reply = encodeMessage(calls[method]?.(decodeMessage(request.subarray(5))) ?? {});
  const frame = Buffer.alloc(5);
  frame.writeUInt32BE(reply.length, 1);
  stream.respond({ ":status": 200, "content-type": "application/grpc" }, { waitForTrailers: true });
  stream.on("wantTrailers", () => stream.sendTrailers({ "grpc-status": 0 }));
  stream.end(Buffer.concat([frame, reply]));
}

/**
 * Serves the provider from this process. An engine with `env` attaches to it, and has nothing to install or start.
 * A lookup is a value, or a function that gives one at each read.
 */
export async function startCloud() {
  const cloud = { servers: {}, lookups: {}, expired: new Set() };
  const server = createServer().on("session", (session) => {
    const calls = connect(cloud);
    session.on("stream", (stream, headers) => answer(calls, stream, headers[":path"].split("/").at(-1)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  const Addr = { Network: "tcp", String: `127.0.0.1:${server.address().port}` };
  const plugin = { Protocol: "grpc", ProtocolVersion: 6, Pid: process.pid, Test: true, Addr };
  const env = { TF_REATTACH_PROVIDERS: JSON.stringify({ "hashicorp/cloud": plugin }) };
  return Object.assign(cloud, { env, close: () => server.close() });
}
