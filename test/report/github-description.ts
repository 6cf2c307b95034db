import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import Ajv from "ajv";
import type { GraphQLSchema, IntrospectionQuery } from "graphql";
import { sha256 } from "../../src/support/hash.ts";
import { asArray, asObject, asText, isPlainObject, type JsonObject, parseJson } from "../../src/support/json.ts";

interface Operation {
  method: string;
  /** A regular expression, with a named group for each part of the path. */
  pattern: string;
  /** JSON schemas. `parameters` covers the path and the query. */
  parameters: JsonObject;
  body?: JsonObject;
}

const OPTIONS = { strict: false, validateFormats: false, allErrors: true };
const checkers = { parameters: new Ajv({ ...OPTIONS, coerceTypes: true }), body: new Ajv(OPTIONS) };
let operations: Operation[] | undefined;
let graphQlSchema: GraphQLSchema | undefined;

/** How a request departs from GitHub's published REST description or GraphQL schema. */
export async function findMismatches(method: string, url: URL, sent: string): Promise<string[]> {
  const route = url.pathname.replace(/^\/api\/v3/, "");
  const isGraphQl = method === "POST" && url.pathname === "/api/graphql";
  const found = isGraphQl ? await checkGraphQl(asObject(parseJson(sent))) : checkRest(method, route, url, sent);
  return found.map((text) => `${method} ${route}: ${text}`);
}

function checkRest(method: string, route: string, { searchParams }: URL, sent: string): string[] {
  operations ??= loadOperations();
  const operation = operations.find((each) => each.method === method && new RegExp(each.pattern).test(route));
  if (!operation) return ["no such operation"];
  const parameters = { ...new RegExp(operation.pattern).exec(route)?.groups, ...Object.fromEntries(searchParams) };
  const check = (part: keyof typeof checkers, value: unknown) => {
    const validate = checkers[part].compile(operation[part] ?? { type: "object", maxProperties: 0 });
    return (validate(value) ? [] : (validate.errors ?? [])).map(({ instancePath, message, params }) =>
      [part + instancePath, message, params.additionalProperty].filter(Boolean).join(" "),
    );
  };
  return [...check("parameters", parameters), ...check("body", parseJson(sent || "{}"))];
}

async function checkGraphQl({ query, variables }: JsonObject): Promise<string[]> {
  const { buildClientSchema, getOperationAST, getVariableValues, parse, validate } = await import("graphql");
  graphQlSchema ??= buildClientSchema((await import("@octokit/graphql-schema")).schema.json as IntrospectionQuery);
  try {
    const document = parse(asText(query));
    const definitions = getOperationAST(document)?.variableDefinitions ?? [];
    const { errors = [] } = getVariableValues(graphQlSchema, definitions, asObject(variables));
    return [...validate(graphQlSchema, document), ...errors].map(({ message }) => message);
  } catch (error) {
    return [String(error)];
  }
}

/** The description has 13 MB, so the little that requests are checked against is kept between runs. */
function loadOperations(): Operation[] {
  const source = createRequire(import.meta.url).resolve("@octokit/openapi/generated/api.github.com.json");
  const key = sha256(`${fs.statSync(source).size} ${fs.readFileSync(new URL(import.meta.url))}`).slice(0, 16);
  const cache = path.resolve(`node_modules/.cache/github-operations-${key}.json`);
  if (!fs.existsSync(cache)) {
    fs.mkdirSync(path.dirname(cache), { recursive: true });
    const description = JSON.parse(fs.readFileSync(source, "utf8"));
    fs.writeFileSync(`${cache}.${process.pid}`, JSON.stringify(listOperations(description)));
    fs.renameSync(`${cache}.${process.pid}`, cache);
  }
  return JSON.parse(fs.readFileSync(cache, "utf8"));
}

/** The fewest placeholders first, because /issues/comments/{id} also fits /issues/{number}/{word}. */
function listOperations(description: JsonObject): Operation[] {
  const templates = Object.keys(asObject(description.paths)).filter((each) => /^\/(repos\/|user$)/.test(each));
  return templates
    .sort((a, b) => a.split("{").length - b.split("{").length)
    .flatMap((template) =>
      Object.entries(asObject(asObject(description.paths)[template])).map(([method, operation]) => {
        const { parameters, requestBody } = asObject(operation);
        const named = asArray(tighten(parameters, description)).map(asObject);
        const body = asObject(asObject(asObject(requestBody).content)["application/json"]).schema;
        return {
          method: method.toUpperCase(),
          pattern: `^${template.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`,
          parameters: {
            type: "object",
            properties: Object.fromEntries(named.map(({ name, schema }) => [name, schema])),
            required: named.filter(({ required }) => required).map(({ name }) => name),
            additionalProperties: false,
          },
          body: body ? asObject(tighten(body, description)) : undefined,
        };
      }),
    );
}

/** Resolves references and drops prose. GitHub ignores an unknown property, but from us it is a mistake. */
function tighten(value: unknown, description: JsonObject): unknown {
  if (Array.isArray(value)) return value.map((each) => tighten(each, description));
  if (!isPlainObject(value)) return value;
  if (typeof value.$ref === "string") {
    const keys = value.$ref.split("/").slice(1);
    return tighten(
      keys.reduce((owner, key) => asObject(owner[key]), description),
      description,
    );
  }
  const kept = Object.entries(value).filter(
    ([key, each]) => !(key === "description" && typeof each === "string") && !(key === "nullable" && !value.type),
  );
  const isClosed = value.type === "object" && value.properties && !value.oneOf && !value.anyOf && !value.allOf;
  const tightened = Object.fromEntries(kept.map(([key, each]) => [key, tighten(each, description)]));
  return isClosed ? { additionalProperties: false, ...tightened } : tightened;
}
