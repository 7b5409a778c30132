import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { nodeScript } from "../confine/backend.ts";
import type { ReadyBackend } from "../confine/choose-backend.ts";
import type { View } from "../confine/view.ts";
import type { JobReport, Order, Question, Report } from "./runner/messages.ts";

const ANSWER_MS = 60_000;
const CLOSE_MS = 3000;

/**
 * The host's end of one running sandbox. Sockets cross it in one direction only, outwards: a socket of the host's
 * network could be connected anew from inside.
 */
export class Channel implements AsyncDisposable {
  /** Settles, with the runner's last words, once no process of the sandbox is left. */
  readonly closed: Promise<string>;
  onReport?: (report: JobReport) => void;
  readonly #child: ChildProcess;
  readonly #waiting = new Map<number, PromiseWithResolvers<unknown>>();
  #questions = 0;

  /** Starts a sandbox, and throws unless it is seen to deny a read, a write and a connection. */
  static async open(backend: ReadyBackend, view: View, launcher: string[] = []): Promise<Channel> {
    await using bait = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
    await once(bait, "listening");
    const { args, input } = await backend.wrap(nodeScript("../commands/runner/main"), view);
    const [program = "", ...programArgs] = [...launcher, backend.file, ...args];
    const child = spawn(program, programArgs, {
      cwd: view.cwd,
      env: {},
      stdio: ["pipe", "ignore", "pipe", "ipc"],
      detached: true,
    });
    child.stdin?.on("error", () => {}).end(input);
    const channel = new Channel(child);
    try {
      await channel.ask({ type: "prove", canaries: { ...view.canaries, port: (bait.address() as AddressInfo).port } });
      return channel;
    } catch (error) {
      await channel[Symbol.asyncDispose]();
      throw error;
    }
  }

  private constructor(child: ChildProcess) {
    this.#child = child;
    let lastWords = "";
    child.stderr?.on("data", (text) => {
      lastWords = `${lastWords}${text}`.slice(-4000);
    });
    child.on("error", (error) => {
      lastWords ||= error.message;
    });
    child.on("message", (report: Report, handle) => {
      if (report.type !== "answer") this.onReport?.(report);
      else if (report.error) this.#waiting.get(report.id)?.reject(new Error(report.error));
      else this.#waiting.get(report.id)?.resolve(handle);
    });
    this.closed = new Promise((resolve) => child.on("close", () => resolve(causeIn(lastWords))));
    void this.closed.then((cause) => {
      for (const { reject } of this.#waiting.values()) reject(new Error(cause));
    });
  }

  order(order: Order): void {
    this.#child.send(order, () => {});
  }

  async ask<Handle>(question: Question): Promise<Handle> {
    const id = this.#questions++;
    const answer = Promise.withResolvers<unknown>();
    this.#waiting.set(id, answer);
    using _ = setTimeout(answer.reject, ANSWER_MS, new Error("the sandbox does not answer"));
    this.#child.send({ ...question, id }, (error) => error && void this.closed.then(() => answer.reject(error)));
    return (await answer.promise.finally(() => this.#waiting.delete(id))) as Handle;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.order({ type: "close" });
    using _ = setTimeout(() => this.#child.kill("SIGKILL"), CLOSE_MS);
    await this.closed;
  }
}

function causeIn(stderr: string): string {
  return /^\w*Error\b.*/m.exec(stderr)?.[0] ?? (stderr.trim().split("\n").at(-1) || "the sandbox ended");
}
