function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

const KEYWORDS = words(`
  arguments async await break case catch class const continue debugger default delete do else enum export extends false
  finally for function if implements import in instanceof interface let new null package private protected public
  return static super switch this throw true try typeof var void while with yield
`);

const ECMASCRIPT = words(`
  AggregateError Array ArrayBuffer AsyncDisposableStack Atomics BigInt BigInt64Array BigUint64Array Boolean DataView
  Date DisposableStack Error EvalError FinalizationRegistry Float16Array Float32Array Float64Array Function Infinity
  Int16Array Int32Array Int8Array InternalError Intl Iterator JSON Map Math NaN Number Object Promise Proxy RangeError
  ReferenceError Reflect RegExp Set SharedArrayBuffer String SuppressedError Symbol SyntaxError Temporal TypeError
  URIError Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet decodeURI decodeURIComponent
  encodeURI encodeURIComponent escape eval globalThis isFinite isNaN parseFloat parseInt undefined unescape
`);

/** The global object inherits these. */
const INHERITED = words(`
  __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__ __proto__ constructor hasOwnProperty
  isPrototypeOf propertyIsEnumerable toLocaleString toString valueOf
`);

const SANDBOX = words(`
  AbortController AbortSignal Buffer DOMException Event EventTarget TextDecoder TextEncoder ToolCallError URL
  URLSearchParams atob btoa clearImmediate clearInterval clearTimeout codemode console crypto input performance
  queueMicrotask setImmediate setInterval setTimeout structuredClone
`);

/** The globals of a program that no connector may replace. */
export const RESERVED_GLOBALS: ReadonlySet<string> = new Set([...ECMASCRIPT, ...INHERITED, ...SANDBOX]);

const NOT_FOR_CONNECTORS: ReadonlySet<string> = new Set([...RESERVED_GLOBALS, ...KEYWORDS]);

const START = /^[$_\p{ID_Start}]/u;
const NOT_A_PART = /[^$\p{ID_Continue}]/gu;

function spell(name: string, reserved: ReadonlySet<string>): string {
  let identifier = name.replace(NOT_A_PART, "_");
  if (!START.test(identifier)) identifier = `_${identifier}`;
  while (reserved.has(identifier)) identifier += "_";
  return identifier;
}

/** From 32-bit FNV-1a. Saved programs call tools by these suffixes, so the function must never change. */
function suffixOf(name: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < name.length; index++) hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193);
  return (hash >>> 8).toString(16).padStart(6, "0");
}

/**
 * A distinct identifier for each name, whatever their order. A name that is one already keeps itself. Other names that
 * would share a spelling each get a suffix made from the name alone, so that none can be taken for another.
 */
export function identifiers(names: readonly string[], reserved: ReadonlySet<string> = new Set()): Map<string, string> {
  const chosen = new Map(names.map((name) => [name, spell(name, reserved)]));
  const claims = new Map<string, number>();
  for (const spelling of chosen.values()) claims.set(spelling, (claims.get(spelling) ?? 0) + 1);

  const contested = [...chosen].filter(([name, spelling]) => name !== spelling && claims.get(spelling) !== 1);
  // Sorted, so that even names whose suffixes clash are numbered in the same way each time.
  for (const [name, spelling] of contested.sort(([a], [b]) => (a < b ? -1 : 1))) {
    const stem = `${spelling}_${suffixOf(name)}`;
    let count = claims.get(stem) ?? 0;
    let identifier = stem;
    while (claims.has(identifier) || reserved.has(identifier)) identifier = `${stem}_${++count}`;
    claims.set(identifier, 0).set(stem, count);
    chosen.set(name, identifier);
  }
  return chosen;
}

/** The global through which a program reaches each connector. */
export function connectorGlobals(names: readonly string[]): Map<string, string> {
  return identifiers(names, NOT_FOR_CONNECTORS);
}
