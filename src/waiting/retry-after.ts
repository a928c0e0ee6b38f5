/** The wait that an HTTP answer's `Retry-After` asks for, if it does. `header` gives a header by its name. */
export function retryAfterMs(header: (name: string) => string | null | undefined): number | undefined {
  const text = header("retry-after")?.trim() ?? "";
  if (/^\d+(\.\d+)?$/.test(text)) return Number(text) * 1000;
  // Measured by the server's own clock, where it tells the time.
  const wait = Date.parse(text) - (Date.parse(header("date") ?? "") || Date.now());
  return Number.isNaN(wait) ? undefined : Math.max(0, wait);
}
