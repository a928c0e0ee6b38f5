/** Many frameworks take a field of this name for the request's real method. */
export const METHOD_OVERRIDE = "_method";

/** A name as the most lenient server reads it: some ignore case, and PHP makes `_` of a dot or a space. */
function folded(name: string): string {
  return name.trimStart().toLowerCase().replace(/[. ]/g, "_");
}

/** `range[min]` sets `range`. */
export function stemOf(name: string): string {
  return /[^[\]]+/.exec(name)?.[0] ?? name;
}

/** Gives a check that throws if `name`, which was written for the parameter or field `owner`, would set one of `taken`. */
export function guardNames(taken: readonly string[]): (name: string, owner?: string) => void {
  const names = new Set(taken.map(folded));
  return (name, owner) => {
    const stem = stemOf(name);
    const isOwnStem = owner !== undefined && stem === stemOf(owner);
    if (name !== owner && (names.has(folded(name)) || (!isOwnStem && names.has(folded(stem))))) {
      throw new Error(`holds ${JSON.stringify(name.slice(0, 100))}, which a program may not set there`);
    }
  };
}
