import type { ErrorObject } from "ajv";
import { formatPath, type Step } from "../values/path.ts";
import { keyOfToken } from "../values/pointer.ts";
import { render } from "../values/render.ts";
import { nearest } from "./nearest.ts";

/** Errors past this many are not looked at. */
const MAX_ERRORS = 500;
const MAX_CHOICES = 20;
const MAX_VALUE_LENGTH = 60;

interface Fault {
  error: ErrorObject;
  /** Set when the value is simply not one of these types or values. */
  expected?: string[];
}

function show(value: unknown): string {
  const short = typeof value === "string" && value.length <= MAX_VALUE_LENGTH;
  return short ? JSON.stringify(value) : render(value, { maxLength: MAX_VALUE_LENGTH });
}

/** A string is quoted only where its spelling is the fault: elsewhere it may be a secret. */
function describe(value: unknown, spelt: boolean): string {
  if (typeof value === "string") return spelt && value.length <= MAX_VALUE_LENGTH ? show(value) : "a string";
  if (typeof value !== "object" || value === null) return show(value);
  if (Array.isArray(value)) return "an array";
  const type = Object.prototype.toString.call(value).slice(8, -1);
  return type === "Object" ? "an object" : `an instance of ${type}`;
}

function choices(all: string[], separator: string): string {
  const rest = all.length - MAX_CHOICES;
  return all.slice(0, MAX_CHOICES).join(separator) + (rest > 0 ? ` (and ${rest} more)` : "");
}

function suggestion(name: unknown, candidates: unknown[]): string {
  const names = candidates.filter((candidate) => typeof candidate === "string");
  const near = typeof name === "string" ? nearest(name, names) : undefined;
  return near === undefined ? "" : `; did you mean ${show(near)}?`;
}

function pathOf(pointer: string, args: unknown, last?: string): string {
  const steps: Step[] = [];
  let value = args;
  for (const token of pointer.split("/").slice(1)) {
    const key = keyOfToken(token);
    steps.push(Array.isArray(value) ? Number(key) : key);
    value = (value as Record<string, unknown> | undefined)?.[key];
  }
  return formatPath("args", last === undefined ? steps : [...steps, last]);
}

function expectedBy({ keyword, params }: ErrorObject): string[] | undefined {
  if (keyword === "type") return [params.type].flat();
  if (keyword === "const") return [show(params.allowedValue)];
  return keyword === "enum" ? params.allowedValues.map(show) : undefined;
}

function lineOf({ error, expected }: Fault, args: unknown): string {
  const { keyword, params, instancePath, data } = error;
  const path = pathOf(instancePath, args, error.propertyName);
  const subject = error.propertyName === undefined ? path : `the name of ${path}`;
  const properties = error.parentSchema?.properties ?? {};
  if (expected !== undefined) {
    const spelt = expected.some((choice) => choice.startsWith('"'));
    const hint = suggestion(data, params.allowedValues ?? []);
    return `${subject} must be ${choices(expected, " | ")}, not ${describe(data, spelt)}${hint}`;
  }
  switch (keyword) {
    case "required": {
      const name: string = params.missingProperty;
      const type: unknown = properties[name]?.type;
      const strangers = Object.keys(data as object).filter((key) => !Object.hasOwn(properties, key));
      const near = nearest(name, strangers.slice(0, MAX_ERRORS));
      const typed = type === undefined ? "" : ` (${[type].flat().join(" | ")})`;
      const hint = near === undefined ? "" : `; ${show(near)} was given instead`;
      return `${pathOf(instancePath, args, name)} is required${typed}${hint}`;
    }
    case "additionalProperties":
    case "unevaluatedProperties": {
      const name: string = params.additionalProperty ?? params.unevaluatedProperty;
      const known = Object.keys(properties);
      const hint = suggestion(name, known) || (known.length === 0 ? "" : `; known: ${choices(known, ", ")}`);
      return `${pathOf(instancePath, args, name)} is not a known property${hint}`;
    }
    case "false schema":
      return `${subject} is not allowed`;
    case "not":
      return `${subject} must not match ${show(error.schema)}`;
    case "oneOf":
      return `${subject} must match exactly one alternative, but matches several`;
    default:
      return `${subject} ${error.message}`;
  }
}

/** Which alternative of a union an error comes from. An error behind a reference has the path of its definition. */
function alternativeOf(fault: Fault, union: ErrorObject): string {
  const { schemaPath } = fault.error;
  const prefix = `${union.schemaPath}/`;
  if (schemaPath.startsWith(prefix)) return schemaPath.slice(prefix.length).split("/", 1).join("");
  return /^#\/(?:\$defs|definitions|components\/schemas)\/[^/]+/.exec(schemaPath)?.[0] ?? "";
}

/** Of the faults of all alternatives, those of the one that was most likely meant. */
function narrow(faults: Fault[], union: ErrorObject): Fault[] {
  const groups = new Map<string, Fault[]>();
  for (const fault of faults) {
    const key = alternativeOf(fault, union);
    groups.set(key, [...(groups.get(key) ?? []), fault]);
  }
  const here = union.instancePath;
  const isOwn = (fault: Fault): boolean => fault.expected !== undefined && fault.error.instancePath === here;
  const isTag = ({ error, expected }: Fault): boolean =>
    error.keyword !== "type" && expected?.length === 1 && error.instancePath.lastIndexOf("/") === here.length;
  const shaped = [...groups.values()].filter((group) => !group.some(isOwn));
  const meant = shaped.filter((group) => !group.some(isTag)).sort((a, b) => a.length - b.length)[0];
  if (meant !== undefined) return meant;
  const misses = shaped.length > 0 ? shaped.flat().filter(isTag) : faults.filter(isOwn);
  const first = misses[0];
  if (first === undefined) return faults;
  const same = misses.filter((fault) => fault.error.instancePath === first.error.instancePath);
  return [{ error: first.error, expected: [...new Set(same.flatMap((fault) => fault.expected ?? []))] }];
}

function isWithin({ error }: Fault, union: ErrorObject): boolean {
  if (!`${error.instancePath}/`.startsWith(`${union.instancePath}/`)) return false;
  return error.parentSchema !== union.parentSchema;
}

/** Ajv's errors (made with `verbose`) as lines that say where the fault is and what would be right. */
export function describeFaults(errors: readonly ErrorObject[], args: unknown): string[] {
  const faults: Fault[] = [];
  for (const error of errors.slice(0, MAX_ERRORS)) {
    // These two only sum up the errors before them.
    if (error.keyword === "if" || error.keyword === "propertyNames") continue;
    if (error.keyword !== "anyOf" && error.keyword !== "oneOf") {
      faults.push({ error, expected: expectedBy(error) });
      continue;
    }
    // The errors of a union's alternatives come just before its own.
    const inner = faults.splice(faults.findLastIndex((fault) => !isWithin(fault, error)) + 1);
    if (inner.length === 0 || error.params.passingSchemas) faults.push({ error });
    else {
      // For a union around this one, they all belong to the same alternative.
      const { schemaPath } = error;
      faults.push(...narrow(inner, error).map((fault) => ({ ...fault, error: { ...fault.error, schemaPath } })));
    }
  }
  return [...new Set(faults.map((fault) => lineOf(fault, args)))];
}
