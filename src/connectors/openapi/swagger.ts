import { kindOfType } from "./media.ts";
import { follow, listOf, type Node, nodeOf } from "./nodes.ts";

const NOT_SCHEMA = new Set(["allowEmptyValue", "collectionFormat", "in", "name", "required", "schema"]);
const DELIMITED: Node = { ssv: "spaceDelimited", tsv: "tabDelimited", pipes: "pipeDelimited" };

function schemaOf(parameter: Node): Node {
  const keywords = Object.entries(parameter).filter(([key]) => !NOT_SCHEMA.has(key));
  const file = parameter.type === "file" && { type: "string", format: "binary" };
  return { ...nodeOf(parameter.schema), ...Object.fromEntries(keywords), ...file };
}

function styleOf({ collectionFormat, type, in: place }: Node): Node {
  const named = place === "query" || place === "formData";
  if (type === "object" && named) return { style: "deepObject" };
  return {
    style: DELIMITED[String(collectionFormat)] ?? (named ? "form" : "simple"),
    explode: named && collectionFormat === "multi",
  };
}

function contentOf(types: string[], media: Node): Node {
  return Object.fromEntries(types.map((type) => [type, media]));
}

function formOf(fields: Node[], consumes: string[]): Node {
  const required = fields.filter((field) => field.required === true).map((field) => field.name);
  const each = (make: (field: Node) => Node): Node => Object.fromEntries(fields.map((f) => [f.name, make(f)]));
  const schema = { type: "object", properties: each(schemaOf), required };
  const declared = consumes.filter((type) => ["form", "multipart"].includes(kindOfType(type)));
  const plain = declared.length > 0 ? declared : ["application/x-www-form-urlencoded"];
  const types = fields.some((field) => field.type === "file") ? ["multipart/form-data"] : plain;
  return { required: required.length > 0, content: contentOf(types, { schema, encoding: each(styleOf) }) };
}

/** The parameters, body and responses of a Swagger 2.0 operation, as OpenAPI 3 would write them. */
export function upgrade(root: Node, operation: Node, parameters: Node[]): Node & { parameters: Node[] } {
  const typesOf = (key: string, fallback: string): string[] => {
    const types = listOf(operation[key] ?? root[key]).map(String);
    return types.length > 0 ? types : [fallback];
  };
  const consumes = typesOf("consumes", "application/json");
  const body = parameters.find((parameter) => parameter.in === "body");
  const fields = parameters.filter((parameter) => parameter.in === "formData");
  const form = fields.length > 0 ? formOf(fields, consumes) : undefined;
  const responses = Object.entries(nodeOf(operation.responses)).map(([status, response]) => {
    const { schema } = status.startsWith("2") ? follow(root, response) : nodeOf(undefined);
    return [status, schema ? { content: contentOf(typesOf("produces", "*/*"), { schema }) } : {}];
  });
  return {
    parameters: parameters.map((parameter) => {
      const { name, required } = parameter;
      return { name, in: parameter.in, required, schema: schemaOf(parameter), ...styleOf(parameter) };
    }),
    requestBody: body ? { ...body, content: contentOf(consumes, { schema: body.schema }) } : form,
    responses: Object.fromEntries(responses),
  };
}
