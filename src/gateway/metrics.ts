import { Counter, Gauge, Histogram, Registry } from "@prometheus-io/client";
import type { Admission } from "./admission.ts";
import type { Report } from "./report.ts";

const SECONDS = [0.01, 0.05, 0.25, 1, 2.5, 5, 10, 30, 60, 120, 300, 600];

/** Every label has a fixed set of values, so no client can make the metrics grow. */
export function createMetrics(admission: Admission) {
  const registry = new Registry();
  const named = (name: string, help: string) => ({ name: `callwright_${name}`, help, registers: [registry] });
  const counter = (name: string, help: string, ...labelNames: string[]) =>
    new Counter({ ...named(`${name}_total`, help), labelNames });
  const histogram = (name: string, help: string) =>
    new Histogram({ ...named(`${name}_seconds`, help), buckets: SECONDS });

  const requests = counter("requests", "Requests that have ended.", "api", "status");
  const attempts = counter("attempts", "Replies that models gave, failed ones included.");
  const calls = counter("calls", "Calls handed to clients.");
  const problems = counter("problems", "Faults found in replies.", "code");
  const repairs = counter("repairs", "Repairs made to calls.", "kind");
  const tokens = counter("tokens", "Tokens; those of the prompt include the cached ones.", "kind");
  const duration = histogram("request", "Time to the end of a reply.");
  const firstToken = histogram("first_token", "Time to a reply's first text or reasoning.");
  const active = new Gauge(named("active_requests", "Requests that are using the model."));
  const waiting = new Gauge(named("waiting_requests", "Requests in the queue."));
  const memory = new Gauge(named("resident_bytes", "The process's resident memory."));

  return {
    count(report: Report): void {
      requests.inc({ api: report.api, status: report.status });
      if (!report.attempts) return;
      attempts.inc(report.attempts);
      calls.inc(report.calls);
      for (const code of report.problems) problems.inc({ code });
      for (const kind of report.repairs) repairs.inc({ kind });
      const counts = { prompt: report.promptTokens, cached: report.cachedTokens, output: report.outputTokens };
      // The counts are a server's, and a counter throws on a negative one.
      for (const [kind, count = 0] of Object.entries(counts)) if (count > 0) tokens.inc({ kind }, count);
      duration.observe(report.durationMs / 1000);
      if (report.firstTokenMs !== undefined) firstToken.observe(report.firstTokenMs / 1000);
    },

    async response(): Promise<Response> {
      active.set(admission.active);
      waiting.set(admission.waiting);
      memory.set(process.memoryUsage.rss());
      return new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } });
    },
  };
}
