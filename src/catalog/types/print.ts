import { docComment, notesOn } from "./comments.ts";
import { quote } from "./kinds.ts";
import {
  type Direction,
  isRequired,
  mayNestItself,
  type Named,
  type ObjectType,
  type Property,
  type Type,
  UNKNOWN,
  union,
} from "./type-tree.ts";

export interface Style {
  direction: Direction;
  /** Goes before the name of a named type. */
  qualifier: string;
  /** The longest description, in characters. 0 for no comments. */
  comments: number;
  /** Reject nothing that the schema allows. */
  open?: boolean;
  /** An argument takes the unlisted keys that its schema allows. Without this the compiler refuses them in a literal. */
  extraKeys?: boolean;
  /** A Date does for any string. */
  datesAsStrings?: boolean;
  /** A BigInt does for any number. */
  bigIntsAsNumbers?: boolean;
}

export const INDENT = "  ";

/** Every object seems to have these, so an optional property of such a name must allow for the inherited one. */
const INHERITED = new Set(
  "constructor hasOwnProperty isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf".split(" "),
);

export function propertyKey(name: string): string {
  return /^[A-Za-z_$][\w$]*$/.test(name) && name !== "new" ? name : quote(name);
}

/** The members of the union that a type is printed as. */
function alternatives(type: Type, style: Style, indent: string): string[] {
  const input = style.direction === "input";
  switch (type.is) {
    case "union":
      return [...new Set(type.members.flatMap((member) => alternatives(member, style, indent)))];
    case "intersection":
      return [[...new Set(type.members.map((member) => operand(member, style, indent)))].join(" & ")];
    case "string":
      return input && style.datesAsStrings ? ["string", "Date"] : ["string"];
    case "date-time":
      return input ? ["string", "Date"] : ["string"];
    case "binary":
      return style.open ? ["string", "object"] : ["Uint8Array", "string"];
    case "atom":
      return input && style.bigIntsAsNumbers && type.text === "number" ? ["number", "bigint"] : [type.text];
    case "literal":
      return [type.text];
    case "named":
      return [style.qualifier + type.named.name];
    case "array":
      return [`${style.open ? "readonly " : ""}${element(type.item, style, indent)}[]`];
    case "Map":
      return [`Map<unknown, ${printType(type.item, style, indent)}>`];
    case "Set":
      return [`Set<${printType(type.item, style, indent)}>`];
    case "tuple": {
      const optional = (item: Type): string => element(mayNestItself(item) ? UNKNOWN : item, style, indent);
      const items = type.items.map((item, index) => {
        return index < type.required ? element(item, style, indent) : `${optional(item)}?`;
      });
      if (type.rest.is !== "never") items.push(`...${optional(type.rest)}[]`);
      return [`${style.open ? "readonly " : ""}[${items.join(", ")}]`];
    }
    case "object":
      return [printObject(type, style, indent)];
    default:
      return [type.is];
  }
}

function operand(type: Type, style: Style, indent: string): string {
  const members = alternatives(type, style, indent);
  return members.length > 1 ? `(${members.join(" | ")})` : members.join("");
}

function element(type: Type, style: Style, indent: string): string {
  const members = alternatives(type, style, indent);
  const text = members.join(" | ");
  const loose = type.is === "intersection" || type.is === "union" || text.startsWith("readonly ");
  return members.length > 1 || loose ? `(${text})` : text;
}

function propertyType(property: Property, style: Style): Type {
  const inherited = !isRequired(property, style.direction) && INHERITED.has(property.name);
  return inherited ? union([property.type, { is: "atom", text: "Function" }]) : property.type;
}

/** An index signature must cover the listed properties too. Only short types are worth saying twice. */
function indexType({ properties, rest }: ObjectType, style: Style): Type | undefined {
  const takesMore = style.open || (style.extraKeys && style.direction === "input");
  if (rest === undefined) return takesMore || properties.length === 0 ? UNKNOWN : undefined;
  if (properties.length === 0) return rest;
  const types = properties.map((property) => propertyType(property, style));
  if (rest.is === "never") return undefined;
  if (!types.every((type) => "text" in type || type.is === "string" || type.is === "named")) return UNKNOWN;
  const optional = properties.some((property) => !isRequired(property, style.direction));
  return union([rest, ...types, ...(optional ? [{ is: "atom", text: "undefined" } as const] : [])]);
}

function printObject(type: ObjectType, style: Style, indent: string): string {
  const inner = indent + INDENT;
  const members = type.properties.map((property) => {
    const mark = isRequired(property, style.direction) ? "" : "?";
    return {
      comment: docComment(notesOn(property.schema, style.comments), inner),
      text: `${propertyKey(property.name)}${mark}: ${printType(propertyType(property, style), style, inner)}`,
    };
  });
  const index = indexType(type, style);
  if (index !== undefined) {
    // Only `any` also admits instances of classes and interfaces.
    const text =
      (style.open || (style.extraKeys && style.direction === "input")) && index.is === "unknown"
        ? "any"
        : printType(index, style, inner);
    members.push({ comment: "", text: `[key: string]: ${text}` });
  }
  if (style.comments === 0 || members.every(({ comment, text }) => comment === "" && !text.includes("\n"))) {
    return `{ ${members.map(({ text }) => text).join("; ")} }`;
  }
  return `{\n${members.map(({ comment, text }) => `${comment}${inner}${text};\n`).join("")}${indent}}`;
}

export function printType(type: Type, style: Style, indent: string): string {
  return alternatives(type, style, indent).join(" | ");
}

export function printNamed(named: Named, style: Style, indent: string, keyword = "type"): string {
  const comment = docComment(notesOn(named.schema, style.comments), indent);
  return `${comment}${indent}${keyword} ${named.name} = ${printType(named.type(), style, indent)};\n`;
}
