import { ToolError } from "../protocol/errors.ts";
import type { CallContext, Preview } from "../protocol/tool.ts";
import type { JobRecord } from "../sandbox/commands/job-record.ts";
import { hostsNamedBy } from "../sandbox/commands/needed-hosts.ts";
import type { Following, Sandbox } from "../sandbox/commands/sandbox.ts";
import type { Statement } from "../shell/syntax.ts";
import { resultOf } from "./command-result.ts";
import { JobTracker } from "./job-tracker.ts";

export interface Line {
  text: string;
  statements: Statement[];
}

type Patience = Pick<Following, "patienceMs" | "isEnough">;

/** What all command tools share: asking for the hosts that a line needs, running it, and reporting on it. */
export class CommandCalls {
  readonly #sandbox: Sandbox;
  /** By command line: the hosts that the proxy refused it last time. */
  readonly #blocked = new Map<string, string[]>();
  /** By call: the hosts that its request named. No others are granted, whatever was blocked since. */
  readonly #asked = new Map<string, string[]>();

  constructor(sandbox: Sandbox) {
    this.#sandbox = sandbox;
  }

  preview({ text, statements }: Line, patterns: string[], call: CallContext): Preview {
    const named = hostsNamedBy(statements, this.#sandbox.grants);
    const hosts = [...new Set([...named, ...(this.#blocked.get(text) ?? [])])];
    this.#asked.set(call.idempotencyKey, hosts);
    const preview = { summary: "Run a command", command: text };
    if (hosts.length === 0) return { ...preview, patterns: [...new Set(patterns)] };
    const needsPerson = `It needs the network. Approving lets commands reach ${hosts.join(", ")} until this conversation closes; --allow-net grants a host ahead.`;
    return { ...preview, needsPerson };
  }

  async run({ text, statements }: Line, patience: Patience, call: CallContext): Promise<string> {
    for (const host of this.#asked.get(call.idempotencyKey) ?? []) this.#sandbox.grants.add(host);
    this.#asked.delete(call.idempotencyKey);
    return this.#report(await this.#sandbox.run(text, statements, following(patience, call)), call);
  }

  async wait(handle: number | undefined, patience: Patience, call: CallContext): Promise<string> {
    return this.#report(await this.#sandbox.wait(handle, following(patience, call)), call);
  }

  async #report(job: JobRecord, { signal, context, callId }: CallContext): Promise<string> {
    const news = this.#sandbox.takeNews();
    try {
      if (signal.aborted) throw new ToolError("CANCELLED", `The command was stopped.\n${job.takeOutput()}`.trim());
      this.#blocked.set(job.command, news.blockedHosts);
      return resultOf(job, news, this.#sandbox.workspace.root);
    } finally {
      if (context instanceof JobTracker) await context.trackJob(job, callId);
    }
  }
}

function following(patience: Patience, call: CallContext): Following {
  return { ...patience, signal: call.signal, output: (text) => call.output(text) };
}
