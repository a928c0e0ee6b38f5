import { isFile, type Media } from "./media.ts";
import { listOf, type Node, nodeOf, partsOf } from "./nodes.ts";
import { GROUPS, type Operation } from "./operation.ts";

const TEXT = { type: "string" };
const BYTES = { type: "string", format: "binary" };
const NAMED_FILE = {
  type: "object",
  properties: { data: BYTES, filename: TEXT, contentType: TEXT },
  required: ["data"],
  additionalProperties: false,
};

function union(schemas: Node[]): Node {
  const distinct = [...new Map(schemas.map((schema) => [JSON.stringify(schema), schema])).values()];
  if (distinct.some((schema) => Object.keys(schema).length === 0)) return {};
  return distinct.length > 1 ? { anyOf: distinct } : (distinct[0] ?? {});
}

function objectOf(fields: [name: string, schema: Node, required: boolean][]): Node {
  const required = fields.filter((field) => field[2]).map(([name]) => name);
  return {
    type: "object",
    properties: Object.fromEntries(fields),
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
}

export function fieldsOf(root: Node, schema: unknown): Node {
  return Object.fromEntries(partsOf(root, schema).flatMap((part) => Object.entries(nodeOf(part.properties))));
}

export function holdsFiles(root: Node, field: unknown): boolean {
  return isFile(root, field) || partsOf(root, field).some(({ items }) => isFile(root, items));
}

/** Lets each file of a multipart body be given with a name and a type. */
function withNamedFiles(root: Node, schema: unknown): Node {
  const parts = partsOf(root, schema);
  const fields = Object.entries(fieldsOf(root, schema));
  if (!fields.some(([, field]) => holdsFiles(root, field))) return nodeOf(schema);
  const file = { anyOf: [BYTES, NAMED_FILE] };
  const properties = fields.map(([name, field]) => {
    if (!holdsFiles(root, field)) return [name, field];
    const { description } = nodeOf(field);
    const shape = isFile(root, field) ? file : { type: "array", items: file };
    return [name, description === undefined ? shape : { description, ...shape }];
  });
  const { $ref: _ref, allOf: _allOf, ...rest }: Node = Object.assign({}, ...parts.toReversed());
  const required = [...new Set(parts.flatMap((part) => listOf(part.required)))];
  return { ...rest, type: "object", properties: Object.fromEntries(properties), required };
}

function sent(root: Node, { kind, schema }: Media): Node {
  if (kind === "binary") return BYTES;
  if (kind === "text") return isFile(root, schema) ? BYTES : TEXT;
  return kind === "multipart" ? withNamedFiles(root, schema) : nodeOf(schema);
}

/** The headers by which a program picks among the forms of a body or an answer, where there is a choice. */
function choices({ body, answers }: Operation): [string, Node, boolean][] {
  const types = body?.media.map(({ type }) => type) ?? [];
  const open = body?.media.some(({ type, kind }) => kind !== "json" && type.includes("*"));
  const kinds = new Set(body?.media.map(({ kind }) => kind));
  const offered = answers.flatMap(({ media }) => media.map(({ type }) => type));
  const headers: [string, Node, boolean][] = [];
  if (open) headers.push(["Content-Type", { ...TEXT, description: types.join(", ") }, false]);
  else if (kinds.size > 1 || (types.length > 1 && !kinds.has("form"))) {
    headers.push(["Content-Type", { ...TEXT, enum: types }, false]);
  }
  if (answers.some(({ media }) => new Set(media.map(({ kind }) => kind)).size > 1)) {
    headers.push(["Accept", { ...TEXT, description: [...new Set(offered)].join(", ") }, false]);
  }
  return headers;
}

/** The schema of `{ path, query, headers, cookies, body }`. Its references point into the document. */
export function inputOf(root: Node, operation: Operation): Node {
  const groups: [string, Node, boolean][] = [];
  for (const [place, group] of Object.entries(GROUPS)) {
    const fields = operation.parameters
      .filter((parameter) => parameter.place === place)
      .map(({ name, schema, required }): [string, Node, boolean] => [name, schema, required]);
    if (place === "header") fields.push(...choices(operation));
    if (fields.length > 0) groups.push([group, objectOf(fields), fields.some((field) => field[2])]);
  }
  if (operation.body) {
    const { media, description, required } = operation.body;
    const schema = union(media.map((each) => sent(root, each)));
    groups.push(["body", description ? { ...schema, description } : schema, required]);
  }
  return objectOf(groups);
}

/** Nothing, if the document does not say what comes back. */
export function outputOf({ answers, route }: Operation): Node | undefined {
  if (route.method === "HEAD") return { type: "null" };
  const described = answers.some(({ media }) => media.length > 0);
  const schemas = answers.map(({ status, media: [first] }): Node => {
    if (first === undefined) return described || status === "204" || status === "205" ? { type: "null" } : {};
    if (first.kind === "json") return nodeOf(first.schema);
    return first.kind === "text" || first.kind === "form" ? TEXT : BYTES;
  });
  const schema = union(schemas);
  return Object.keys(schema).length === 0 ? undefined : schema;
}
