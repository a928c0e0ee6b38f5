import type { ExecutionEvent } from "../api/execution.ts";

export const METRICS_TYPE = "text/plain; version=0.0.4; charset=utf-8";

const BUCKETS_S = [0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60];

const FAMILIES = {
  pawl_http_requests_total: ["counter", "Requests answered, by operation and status code."],
  pawl_http_request_seconds: ["histogram", "Time to the head of the answer."],
  pawl_executions_total: ["counter", "Times that an execution driven here came to each status."],
  pawl_call_seconds: ["histogram", "Time that tool calls took, by outcome."],
  pawl_webhooks_total: ["counter", "Webhook messages, by outcome."],
} as const;

type Family = keyof typeof FAMILIES;

/** In Prometheus's text format. Every label's value is a word of Pawl's own, so the series are few and need no escapes. */
export class Metrics {
  streams = 0;
  readonly #series = new Map<Family, Map<string, number>>();

  request(operation: string, status: number, ms: number): void {
    this.#add("pawl_http_requests_total", `{operation="${operation}",code="${status}"}`, 1);
    this.#observe("pawl_http_request_seconds", `operation="${operation}"`, ms / 1000);
  }

  event(event: ExecutionEvent): void {
    if (event.type === "status") this.#add("pawl_executions_total", `{status="${event.status}"}`, 1);
    if (event.type === "call_settled")
      this.#observe("pawl_call_seconds", `state="${event.state}"`, event.durationMs / 1000);
  }

  webhook(outcome: "delivered" | "retried" | "failed" | "dropped"): void {
    this.#add("pawl_webhooks_total", `{outcome="${outcome}"}`, 1);
  }

  text(running: number): string {
    const head = (name: string, type: string, help: string): string =>
      `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`;
    const gauge = (name: string, help: string, value: number): string =>
      `${head(name, "gauge", help)}${name} ${value}\n`;
    const families = Object.entries(FAMILIES).flatMap(([name, [type, help]]) => [
      head(name, type, help),
      ...Array.from(this.#series.get(name as Family) ?? [], ([series, value]) => `${name}${series} ${value}\n`),
    ]);
    return [
      ...families,
      gauge("pawl_runs", "Executions that count towards serve.maxRuns.", running),
      gauge("pawl_event_streams", "Open event streams.", this.streams),
      gauge("process_resident_memory_bytes", "Resident memory.", process.memoryUsage.rss()),
      gauge("nodejs_heap_size_used_bytes", "The main thread's heap in use.", process.memoryUsage().heapUsed),
      gauge("process_start_time_seconds", "When the process started.", Math.round(performance.timeOrigin / 1000)),
    ].join("");
  }

  #observe(family: Family, labels: string, seconds: number): void {
    for (const bound of BUCKETS_S) this.#add(family, `_bucket{${labels},le="${bound}"}`, seconds <= bound ? 1 : 0);
    this.#add(family, `_bucket{${labels},le="+Inf"}`, 1);
    this.#add(family, `_sum{${labels}}`, seconds);
    this.#add(family, `_count{${labels}}`, 1);
  }

  #add(family: Family, series: string, amount: number): void {
    const values = this.#series.get(family) ?? new Map<string, number>();
    this.#series.set(family, values.set(series, (values.get(series) ?? 0) + amount));
  }
}
