import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { nodeScript } from "../confine/backend.ts";
import { findProgram } from "../confine/toolchains.ts";
import type { MountRequest, MountResponse } from "./mount-helper.ts";

const UNSHARE_FLAGS = "--user --map-current-user --keep-caps --mount --propagation shared".split(" ");
/** The shell reports that the namespaces exist, so that the sandbox can start while Node does. */
const ANNOUNCE = ["/bin/sh", "-c", 'echo && exec "$@"', "sh"];

/** The host's end of `mount-helper`. A sandbox that starts in its namespaces receives its mounts. */
export class MountNamespace implements AsyncDisposable {
  /** The command line prefix that runs a program in these namespaces. */
  readonly launcher: string[];
  /** Where the host reaches the mounted overlay. */
  readonly viewRoot: string;
  readonly #child: ChildProcess;
  readonly #closed: Promise<unknown>;
  readonly #responses: PromiseWithResolvers<MountResponse>[] = [];

  /** Returns undefined where this user cannot create the namespaces. */
  static async open(stageDirectory: string, searchPath: string[]): Promise<MountNamespace | undefined> {
    const [unshare, nsenter] = ["unshare", "nsenter"].map((name) => findProgram(name, searchPath));
    if (process.platform !== "linux" || !unshare || !nsenter) return undefined;
    const child = spawn(unshare, [...UNSHARE_FLAGS, "--", ...ANNOUNCE, ...nodeScript("../staging/mount-helper")], {
      cwd: stageDirectory,
      env: {},
      stdio: ["ignore", "pipe", "ignore", "ipc"],
      detached: true,
    });
    const namespace = new MountNamespace(child, stageDirectory, nsenter);
    const announced = child.stdout && once(child.stdout, "data").then(() => namespace);
    return (await Promise.race([announced, namespace.#closed.then(() => undefined)])) ?? undefined;
  }

  private constructor(child: ChildProcess, stageDirectory: string, nsenter: string) {
    this.launcher = [nsenter, "--user", "--mount", "--preserve-credentials", `--target=${child.pid}`, "--"];
    this.viewRoot = join(`/proc/${child.pid}/root`, stageDirectory, "view");
    this.#child = child;
    child.on("message", (response: MountResponse) => this.#responses.shift()?.resolve(response));
    this.#closed = new Promise((resolve) => child.on("error", resolve).on("close", resolve));
    void this.#closed.then(() => {
      for (const { resolve } of this.#responses.splice(0)) resolve({ error: "the mount helper exited" });
    });
  }

  get isRunning(): boolean {
    return this.#child.connected;
  }

  /** Returns the error message if the request failed. */
  async send(request: MountRequest): Promise<string | undefined> {
    if (!this.isRunning) return "the mount helper exited";
    const response = Promise.withResolvers<MountResponse>();
    this.#responses.push(response);
    this.#child.send(request, () => {});
    return (await response.promise).error;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#child.kill("SIGKILL");
    await this.#closed;
  }
}
