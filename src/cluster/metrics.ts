import type { Advanced } from "../journal/hand-off.ts";
import type { JobCounts } from "./queues.ts";

export type Outcome = Advanced | "failed";

export interface Tally {
  jobs: Record<Outcome, number>;
  stalled: number;
  sweeps: number;
  faults: number;
}

interface Readings extends Tally {
  driving: number;
  concurrency: number;
  draining: boolean;
  /** By name. A queue that does not answer is left out. */
  queues: ReadonlyMap<string, JobCounts>;
}

type Sample = [labels: string, value: number];

function family(name: string, help: string, samples: number | Sample[]): string {
  const lines = (typeof samples === "number" ? [["", samples]] : samples).map(
    ([labels, value]) => `pawl_${name}${labels && `{${labels}}`} ${value}\n`,
  );
  const type = name.endsWith("_total") ? "counter" : "gauge";
  return `# HELP pawl_${name} ${help}\n# TYPE pawl_${name} ${type}\n${lines.join("")}`;
}

/** In Prometheus's text format. A queue's name holds nothing that needs escaping. */
export function metricsText(readings: Readings): string {
  const jobs = Object.entries(readings.jobs).map(([outcome, count]): Sample => [`outcome="${outcome}"`, count]);
  const queued = [...readings.queues].flatMap(([queue, counts]) =>
    Object.entries(counts).map(([state, count]): Sample => [`queue="${queue}",state="${state}"`, count]),
  );
  return [
    family("worker_executions", "Executions being driven.", readings.driving),
    family("worker_concurrency", "The most executions driven at once.", readings.concurrency),
    family("worker_draining", "1 once told to stop.", Number(readings.draining)),
    family("worker_jobs_total", "Jobs taken, by what came of them.", jobs),
    family("worker_stalled_total", "Jobs taken back from silent workers.", readings.stalled),
    family("worker_sweeps_total", "Finished searches for executions with no owner.", readings.sweeps),
    family("worker_faults_total", "Failures of the store, the queue or a job.", readings.faults),
    family("queue_jobs", "Jobs in a queue, across all its workers.", queued),
  ].join("");
}
