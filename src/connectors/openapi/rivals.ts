import { unescaped } from "./nodes.ts";
import { PLACEHOLDER } from "./operation.ts";
import type { Route } from "./routes.ts";

/** The literal pieces of a path's segment, between which its placeholders stand. */
type Segment = string[];

interface Pattern {
  route: Route;
  segments: Segment[];
  /** The pairs of the query in its path, without those that a placeholder fills. */
  fixed: [string, string][];
}

/** The query that a document writes into a path, to tell operations apart. */
export function fixedQueryOf({ path }: Route): [string, string][] {
  return [...new URLSearchParams(path.replace(/#.*/s, "").split("?")[1])];
}

/** Many routers ignore case and a slash at the end. */
function stepsOf(path: string): string[] {
  return path.replace(/^\/|\/$/g, "").split("/");
}

function plain(text: string): string {
  return unescaped(text).toLowerCase();
}

function patternOf(route: Route): Pattern {
  const segments = stepsOf(route.path.replace(/[?#].*/s, "")).map((step) =>
    step.split(PLACEHOLDER).flatMap((piece, at) => (at % 2 === 0 ? [plain(piece)] : [])),
  );
  return { route, segments, fixed: fixedQueryOf(route).filter(([, value]) => !value.includes("{")) };
}

function fits(pieces: Segment, step: string): boolean {
  const [first = "", last = ""] = [pieces[0], pieces.at(-1)];
  if (pieces.length === 1) return step === first;
  if (!step.startsWith(first) || !step.endsWith(last)) return false;
  let end = first.length;
  for (const piece of pieces.slice(1, -1)) {
    const at = step.indexOf(piece, end + 1);
    if (at < 0) return false;
    end = at + piece.length;
  }
  return end < step.length - last.length;
}

function literalness(pieces: Segment = []): number {
  return pieces.length === 1 ? Infinity : pieces.join("").length;
}

/** As a router ranks them: by the first segment in which one is more literal, and then by the query. */
function outranks(rival: Pattern, own: Pattern): boolean {
  if (rival.segments.length !== own.segments.length) return true;
  const at = rival.segments.findIndex((pieces, n) => literalness(pieces) !== literalness(own.segments[n]));
  if (at >= 0) return literalness(rival.segments[at]) > literalness(own.segments[at]);
  return rival.fixed.length > own.fixed.length;
}

/** Finds the operation that a server would run in place of the one that was called. */
export class Rivals {
  readonly #routes: readonly Route[];
  readonly #serverOf: (route: Route) => URL | string;
  /** By method, then by the number of segments. Each method's are read at first need. */
  readonly #patterns = new Map<string, Pattern[][]>();

  constructor(routes: readonly Route[], serverOf: (route: Route) => URL | string) {
    this.#routes = routes;
    this.#serverOf = serverOf;
  }

  /** `path` and `query` are escaped, as they will be sent. */
  find(route: Route, path: string, query: readonly string[]): Route | undefined {
    if (!route.path.includes("{") && query.length === 0) return undefined;
    const own = patternOf(route);
    const sent = [...new URLSearchParams(query.join("&").toLowerCase())];
    const isSent = ([key, value]: [string, string]): boolean =>
      sent.some((pair) => pair[0] === key.toLowerCase() && (value === "" || pair[1] === value.toLowerCase()));
    const readings = [stepsOf(path).map(plain)];
    // Some servers and proxies decode a slash before they route.
    if (/%2f/i.test(path)) readings.push(stepsOf(plain(path)));
    for (const steps of readings) {
      const found = this.#patternsOf(route.method)[steps.length]?.find(
        (rival) =>
          rival.route !== route &&
          rival.segments.every((pieces, at) => fits(pieces, steps[at] ?? "")) &&
          rival.fixed.every(isSent) &&
          outranks(rival, own) &&
          String(this.#serverOf(rival.route)) === String(this.#serverOf(route)),
      );
      if (found) return found.route;
    }
    return undefined;
  }

  #patternsOf(method: string): Pattern[][] {
    const known = this.#patterns.get(method);
    if (known) return known;
    const byLength: Pattern[][] = [];
    for (const pattern of this.#routes.filter((route) => route.method === method).map(patternOf)) {
      const { length } = pattern.segments;
      if (!byLength[length]?.push(pattern)) byLength[length] = [pattern];
    }
    this.#patterns.set(method, byLength);
    return byLength;
  }
}
