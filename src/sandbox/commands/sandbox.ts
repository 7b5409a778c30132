import pLimit from "p-limit";
import type { Permissions } from "../../protocol/agent-profile.ts";
import { messageOf, ToolError } from "../../protocol/errors.ts";
import type { Statement } from "../../shell/syntax.ts";
import type { Backend } from "../confine/backend.ts";
import { chooseBackend, type ReadyBackend, remedyFor } from "../confine/choose-backend.ts";
import { searchPath } from "../confine/toolchains.ts";
import { realPath, type Workspace } from "../files/workspace.ts";
import { Grants } from "../network/hosts.ts";
import type { StagingMode } from "../staging/stage.ts";
import type { Undo } from "../undo/undo.ts";
import { type ChangeNotices, ChangeReports } from "./change-reports.ts";
import { JobRecord } from "./job-record.ts";
import type { JobState } from "./runner/messages.ts";
import { SandboxSession } from "./sandbox-session.ts";

const MAX_JOBS = 16;
const MAX_BLOCKED_HOSTS = 5;

export interface SandboxOptions {
  workspace: Workspace;
  undo: Undo;
  permissions: Permissions;
  home: string;
  /** Use this back end or none. By default, the first that works. */
  backend?: Backend["name"];
  /** By default, an overlay where one can be mounted. */
  staging?: StagingMode;
}

export interface RunningServer {
  handle: number;
  command: string;
  /** As commands see it. */
  port: number;
  /** As the user opens it. */
  url: string;
}

/** How one call follows a job. */
export interface Following {
  /** Ends the job. */
  signal: AbortSignal;
  /** After this long, or once `isEnough`, the call returns and the job goes on. */
  patienceMs: number;
  isEnough?(state: JobState): boolean;
  output(text: string): void;
}

/** What happened since the last call, whichever job caused it. */
export interface News extends ChangeNotices {
  ended: JobRecord[];
  blockedHosts: string[];
}

/** Starts to index the workspace in the background. The sandbox itself starts with the first command. */
export async function openSandbox(options: SandboxOptions): Promise<Sandbox> {
  void options.workspace.index.prefetch();
  return new Sandbox(options, await chooseBackend(searchPath(options.workspace.root), options.backend));
}

/** Where a conversation's commands run. Disposing of it ends them all. */
export class Sandbox implements AsyncDisposable {
  readonly workspace: Workspace;
  readonly permissions: Permissions;
  readonly grants = new Grants();
  readonly #options: SandboxOptions;
  #backend: ReadyBackend | string;
  #session: SandboxSession | undefined;
  /** Jobs by handle: running jobs, and exited jobs that `takeNews()` has not returned yet. */
  readonly #jobs = new Map<number, JobRecord>();
  readonly #blockedHosts = new Set<string>();
  readonly #reports = new ChangeReports();
  readonly #inTurn = pLimit(1);

  constructor(options: SandboxOptions, backend: ReadyBackend | string) {
    this.workspace = options.workspace;
    this.permissions = options.permissions;
    this.#options = options;
    this.#backend = backend;
    for (const host of options.permissions.network) this.grants.add(host);
  }

  /** Why no command can be confined here, and the remedy. */
  get unavailable(): string | undefined {
    return typeof this.#backend === "string" ? this.#backend : undefined;
  }

  servers(): RunningServer[] {
    return [...this.#jobs.values()].flatMap(({ handle, command, urls }) =>
      [...urls].map(([port, url]) => ({ handle, command, port, url })),
    );
  }

  /** The jobs that are running, and the exited ones that `takeNews()` has not returned yet. */
  listJobs(): JobRecord[] {
    return [...this.#jobs.values()];
  }

  /** Returns the warnings for the user since the last call, one sentence each, such as a change that was not applied. */
  takeWarnings(): string[] {
    return this.#reports.takeWarnings();
  }

  /** Resolves once the job has ended and its changes have been applied. */
  async stop(handle: number): Promise<void> {
    const job = this.#jobs.get(handle);
    if (job) await this.#session?.instance.stop(job);
    await this.#session?.commitBackgroundChanges();
  }

  /** Resolves when the jobs that run now have ended, or `signal` aborts. */
  async idle(signal: AbortSignal): Promise<void> {
    await Promise.all(this.#jobs.values().map((job) => job.follow(signal)));
    await this.#session?.commitBackgroundChanges();
  }

  /** Runs a line that has been checked and approved. Its changes so far have been applied when this resolves. */
  run(command: string, statements: Statement[], following: Following): Promise<JobRecord> {
    return this.#attend(following, async () => {
      const session = await this.#getSession();
      following.signal.throwIfAborted();
      const job = new JobRecord(this.#freeHandle(), command);
      await session.startJob(job, statements);
      this.#jobs.set(job.handle, job);
      return job;
    });
  }

  wait(handle: number | undefined, following: Following): Promise<JobRecord> {
    return this.#attend(following, async () => {
      const job = handle === undefined ? [...this.#jobs.values()].at(-1) : this.#jobs.get(handle);
      if (!job) throw new ToolError("NOT_FOUND", `There is no such job. Running: ${this.#handles() || "none"}.`);
      return job;
    });
  }

  takeNews(): News {
    const ended = [...this.#jobs.values()].filter(({ state }) => state.ended);
    for (const { handle } of ended) this.#jobs.delete(handle);
    const blockedHosts = [...this.#blockedHosts];
    this.#blockedHosts.clear();
    return { ended, blockedHosts, ...this.#reports.takeNotices() };
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#backend = "The conversation is closed.";
    this.workspace.index.cancelPrefetch();
    await this.#session?.[Symbol.asyncDispose]();
    // A call may have been starting a session.
    await this.#inTurn(() => this.#session?.[Symbol.asyncDispose]());
  }

  #attend(following: Following, getJob: () => Promise<JobRecord>): Promise<JobRecord> {
    const { signal, patienceMs, isEnough, output } = following;
    return this.#inTurn(async () => {
      try {
        const job = await getJob();
        await job.follow(AbortSignal.any([signal, AbortSignal.timeout(patienceMs)]), isEnough, output);
        if (signal.aborted) await this.#session?.instance.stop(job);
        if (job.state.orphaned && !job.state.cause) {
          this.#reports.addWarning("A command left processes running when it ended, and they were stopped.");
        }
        return job;
      } finally {
        await this.#session?.endCall();
      }
    });
  }

  async #getSession(): Promise<SandboxSession> {
    const { workspace, undo, staging } = this.#options;
    const backend = this.#backend;
    if (typeof backend === "string") throw new ToolError("NOT_AUTHORIZED", backend);
    const acquireLock = () => workspace.readOnly || undo.acquireLock();
    if (this.#session?.isUsable) {
      acquireLock();
      return this.#session;
    }
    await this.#session?.[Symbol.asyncDispose]();
    const isRestart = this.#session !== undefined;
    const onBlocked = (host: string) => this.#blockedHosts.size < MAX_BLOCKED_HOSTS && this.#blockedHosts.add(host);
    const mode = staging ?? (backend.platform === "linux" ? "overlay" : "relocated-copy");
    const options = {
      workspace,
      undo,
      home: realPath(this.#options.home),
      mode,
      backend,
      grants: this.grants,
      onBlocked,
    };
    try {
      this.#session = await SandboxSession.start(options, this.#reports);
    } catch (error) {
      if (isRestart) throw new ToolError("TOOL_FAILED", `The sandbox did not start: ${messageOf(error)}`);
      this.#backend = remedyFor(messageOf(error));
      throw new ToolError("NOT_AUTHORIZED", this.#backend);
    }
    acquireLock();
    return this.#session;
  }

  #freeHandle(): number {
    for (let handle = 1; handle <= MAX_JOBS; handle++) if (!this.#jobs.has(handle)) return handle;
    throw new ToolError("LIMIT_EXCEEDED", `Too many commands are still running: ${this.#handles()}.`);
  }

  #handles(): string {
    return [...this.#jobs.keys()].map((handle) => `%${handle}`).join(", ");
  }
}
