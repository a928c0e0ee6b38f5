import { URL_PARTS } from "../bridge.ts";
import type { Service } from "./byte-services.ts";

const partsOf = (url: URL): string => JSON.stringify(Object.fromEntries(URL_PARTS.map((part) => [part, url[part]])));

export const urlServices: ReadonlyMap<string, Service> = new Map<string, Service>([
  ["parseUrl", (text, base) => partsOf(new URL(String(text), base === undefined ? undefined : String(base)))],
  [
    "changeUrl",
    (href, wanted, value) => {
      const url = new URL(String(href));
      const part = URL_PARTS.find((each) => each === wanted);
      if (part && part !== "origin") url[part] = String(value);
      return partsOf(url);
    },
  ],
  ["parseQuery", (text) => JSON.stringify([...new URLSearchParams(String(text))])],
  ["formatQuery", (pairs) => new URLSearchParams(JSON.parse(String(pairs))).toString()],
]);
