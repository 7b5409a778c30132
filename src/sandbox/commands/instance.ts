import type { Statement } from "../../shell/syntax.ts";
import type { ReadyBackend } from "../confine/choose-backend.ts";
import { boundSockets, socketsShownBy } from "../confine/host-sockets.ts";
import { clearMountPoints } from "../confine/mount-points.ts";
import { createView, type View, type ViewOptions } from "../confine/view.ts";
import type { Grants } from "../network/hosts.ts";
import { Network } from "../network/network.ts";
import { relocateText } from "../staging/relocate.ts";
import { Channel } from "./channel.ts";
import type { JobRecord } from "./job-record.ts";
import type { JobReport, JobState } from "./runner/messages.ts";

const STOP_MS = 2000;
const MAX_PORTS = 8;

export interface InstanceOptions extends ViewOptions {
  backend: ReadyBackend;
  /** The command line prefix with which to start the back end. */
  launcher: string[];
  grants: Grants;
  onBlocked(host: string): void;
}

interface Parts extends InstanceOptions {
  view: View;
  channel: Channel;
  network: Network;
  env: Record<string, string>;
  resources: AsyncDisposableStack;
}

/** One running sandbox. Its mounts outside the workspace are fixed when it starts. */
export class Instance implements AsyncDisposable {
  readonly jobs = new Map<number, JobRecord>();
  readonly #parts: Parts;
  #isClosed = false;
  /** Reports are taken in order, though some must wait for a port to be published. */
  #reports = Promise.resolve();

  static async start(options: InstanceOptions): Promise<Instance> {
    const { backend, launcher, grants, onBlocked } = options;
    await using resources = new AsyncDisposableStack();
    const view = createView(options);
    clearMountPoints(view.mounts);
    const channel = resources.use(await Channel.open(backend, view, launcher));
    const network = resources.use(new Network(channel, grants));
    const env = { ...view.env, ...(await network.openProxy(onBlocked)) };
    return new Instance({ ...options, view, channel, network, env, resources: resources.move() });
  }

  private constructor(parts: Parts) {
    this.#parts = parts;
    this.#parts.channel.onReport = (report) => this.#enqueue(report);
    void this.#parts.channel.closed.then(() => {
      this.#isClosed = true;
      for (const job of this.jobs.keys()) {
        this.#enqueue({ type: "state", job, state: { ports: [], serving: false, ended: true, cause: "restart" } });
      }
    });
  }

  /** False once it has exited, or a socket of the host's has appeared in a directory that it shows. */
  get isUsable(): boolean {
    const { view } = this.#parts;
    return !this.#isClosed && socketsShownBy(view.mounts, boundSockets().difference(view.sockets)).length === 0;
  }

  async run(job: JobRecord, statements: Statement[]): Promise<void> {
    await this.#parts.network.bridgeLoopback();
    if (this.#isClosed) throw new Error("The sandbox ended as the command began.");
    this.jobs.set(job.handle, job);
    this.#parts.channel.order({ type: "run", job: job.handle, statements, env: this.#parts.env });
  }

  async stop(job: JobRecord): Promise<void> {
    this.#parts.channel.order({ type: "stop", job: job.handle });
    await job.follow(AbortSignal.timeout(STOP_MS));
    if (!job.state.ended) await this[Symbol.asyncDispose]();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#parts.resources.disposeAsync();
    await this.#parts.channel.closed;
    await this.#reports;
  }

  #enqueue(report: JobReport): void {
    this.#reports = this.#reports.then(async () => {
      const job = this.jobs.get(report.job);
      if (job && report.type === "state") await this.#publish(job, report.state);
      const { stage, root } = this.#parts;
      job?.apply(
        report.type === "output" ? { ...report, text: relocateText(report.text, stage.commandRoot, root) } : report,
      );
    });
  }

  async #publish(job: JobRecord, { ports, ended }: JobState): Promise<void> {
    for (const port of job.urls.keys().filter((port) => !ports.includes(port))) {
      this.#parts.network.withdraw(port);
      job.urls.delete(port);
    }
    for (const port of this.#isClosed ? [] : ports.slice(0, MAX_PORTS)) {
      // If the host has no port to spare, the server still serves commands.
      const url = await this.#parts.network.publish(port).catch(() => undefined);
      if (url) job.urls.set(port, url);
    }
    if (ended) this.jobs.delete(job.handle);
  }
}
