/**
 * Tagged text is `~` and then JSON, in which `{"~": TAG, "v": PAYLOAD}` stands for a value that JSON lacks, and every
 * key of the value's own that starts with `~` has one more in front.
 *
 * | tag | payload |
 * |---|---|
 * | `undefined` | none |
 * | `number` | `"NaN"`, `"Infinity"`, `"-Infinity"` or `"-0"` |
 * | `bigint` | decimal text |
 * | `date` | milliseconds since 1970, or `null` for an invalid date |
 * | `map` | `[key, value, key, value, …]` |
 * | `set` | `[value, …]` |
 * | `error` | `[name, message]` |
 * | `regexp` | `[source, flags]` |
 * | `ArrayBuffer`, `DataView`, `Uint8Array` and the other typed arrays | base64 |
 *
 * Journals hold this text, so a tag never changes its meaning.
 */
export const MARK = "~";

/** How many arrays, objects, maps and sets may stand inside one another. */
export const MAX_DEPTH = 500;

export const DEFAULT_MAX_BYTES: number = 256 * 1024 * 1024;
