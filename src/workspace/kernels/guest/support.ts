import { pathToFileURL } from "node:url";

const dirname = process.cwd();
const filename = `${dirname}/[cell]`;

/** What a rewritten cell calls. */
export const support = {
  meta: { url: pathToFileURL(filename).href, dirname, filename },

  same: (value: unknown): unknown => value,

  named: (declared: object, value: string): object => Object.defineProperty(declared, "name", { value }),

  /** The kernel is a script of the folder that it started in, so that is where modules are found from. */
  async load(specifier: string, options?: ImportCallOptions, wanted: string[] = []): Promise<object> {
    const module: object = await (options ? import(specifier, options) : import(specifier));
    const missing = wanted.find((name) => !(name in module));
    if (missing !== undefined) throw new SyntaxError(`The module "${specifier}" has no export named "${missing}"`);
    return module;
  },

  /** The steps of a `for await`, each still to be awaited. */
  *steps(source: AsyncIterable<unknown>): Generator<Promise<IteratorResult<unknown>>> {
    const iterator = (async function* () {
      yield* source;
    })();
    try {
      for (;;) yield iterator.next();
    } finally {
      iterator.return().catch(() => {});
    }
  },
};

export type CellSupport = typeof support;
