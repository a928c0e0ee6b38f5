/** They route a request, frame it, authenticate it or change its method. */
const HOST_ONLY =
  /^(accept-encoding|authorization|connection|content-length|cookie|expect|forwarded|host|keep-alive|te|trailer|transfer-encoding|upgrade|proxy-.*|x-forwarded-.*|x-(http-)?method(-override)?|x-(original|rewrite)-url)$/;

/** Any operation takes these, though documents seldom declare them. */
const STANDARD = /^(accept|accept-language|content-type|if-(none-)?match|if-(un)?modified-since|prefer|range)$/;

export function isHostOnly(name: string): boolean {
  return HOST_ONLY.test(name.toLowerCase().replaceAll("_", "-"));
}

export function isStandard(name: string): boolean {
  return STANDARD.test(name.toLowerCase());
}

export function isHeaderName(name: string): boolean {
  return /^[\w!#$%&'*+.^`|~-]+$/.test(name);
}

export function isHeaderValue(value: unknown): value is string {
  return typeof value === "string" && !/[^\t -~\x80-\xff]/.test(value);
}

/** With lower-case names and trimmed values. Throws, and quotes no value, if HTTP cannot carry one. */
export function checkedHeaders(headers: Record<string, string> = {}): Record<string, string> {
  const entries = Object.entries(headers).map(([name, given]) => {
    const value = typeof given === "string" ? given.trim() : given;
    if (!isHeaderName(name)) throw new Error('a header\'s name is not valid; write each as "Name": "value"');
    if (!isHeaderValue(value)) throw new Error(`the header ${name} is not one line of ASCII text`);
    return [name.toLowerCase(), value];
  });
  return Object.fromEntries(entries);
}
