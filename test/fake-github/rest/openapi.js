// GitHub's OpenAPI description: finds operations, judges messages and fills in the fields that the model lacks.
import { importOnce } from "../import-once.js";

const { description } = await importOnce(new URL("description.js", import.meta.url));

export function findOperation(method, path) {
  const operation = description().operations.find((each) => each.method === method && each.pattern.test(path));
  if (!operation) return undefined;
  const groups = Object.entries(operation.pattern.exec(path).groups);
  return { operation, params: Object.fromEntries(groups.map(([name, value]) => [name, decodeURIComponent(value)])) };
}

/** What is wrong with the value, or undefined. Ajv keeps each compiled schema. */
export function problemWith(schema, value) {
  const { ajv } = description();
  const validate = ajv.compile(schema);
  return validate(value) ? undefined : ajv.errorsText(validate.errors);
}

const resolve = (schema) => (schema.$ref ? description().schemas[schema.$ref.split("/").pop()] : schema);

const FORMATS = { "date-time": "2020-01-01T00:00:00Z", email: "nobody@example.com" };

function neutral(schema) {
  if (schema.enum) return schema.enum[0];
  if (schema.type === "string") return FORMATS[schema.format] ?? (schema.format ? "http://github.localhost/" : "");
  return { integer: 0, number: 0, boolean: false, array: [], object: {} }[schema.type] ?? null;
}

/** Adds a neutral value for each required field that is absent, at any depth. */
export function complete(reference, value) {
  const schema = resolve(reference);
  const choices = schema.anyOf ?? schema.oneOf;
  if (value === null || (value === undefined && choices?.some(({ type }) => type === "null"))) return null;
  if (schema.allOf) return schema.allOf.reduce((sum, part) => complete(part, sum), value);
  if (choices) {
    const fitting = choices.find((choice) => value === undefined || resolve(choice).type === typeof value);
    return complete(fitting ?? choices[0], value);
  }
  const given = value ?? neutral(schema);
  if (Array.isArray(given)) return given.map((item) => complete(schema.items ?? {}, item));
  if (!schema.properties || typeof given !== "object") return given;
  const result = { ...given };
  for (const [name, property] of Object.entries(schema.properties)) {
    if (given?.[name] !== undefined || schema.required?.includes(name))
      result[name] = complete(property, given?.[name]);
  }
  return result;
}

export const completeAs = (name, value) => complete({ $ref: name }, value);
