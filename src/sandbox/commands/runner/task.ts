import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, statSync } from "node:fs";
import { constants } from "node:os";
import { resolve } from "node:path";
import { codeOf, messageOf } from "../../../protocol/errors.ts";
import type { Command, Statement } from "../../../shell/syntax.ts";
import { pipe } from "../../libc.ts";
import { signal } from "./processes.ts";
import { redirect, type Streams } from "./streams.ts";
import { applyAssignments, expand, forked, type Shell } from "./words.ts";

export interface TaskOwner {
  /** The descriptor that collects the job's output. */
  outputFd: number;
  say(text: string): void;
  /** `kill %N`. Resolves once its ports are free, to whether there was such a job. */
  kill(job: number): Promise<boolean>;
}

/** The processes that Node itself waits for. */
export const children = new Set<number>();

/** One thread of a command line: its foreground, or one statement that ends in `&`. */
export class Task {
  readonly sessions = new Set<number>();
  readonly shell: Shell;
  readonly #owner: TaskOwner;
  isStopped = false;

  constructor(owner: TaskOwner, shell: Shell) {
    this.#owner = owner;
    this.shell = shell;
  }

  async run({ pipelines }: Statement): Promise<number> {
    for (const { when, commands } of pipelines) {
      if (when === "always" || (when === "success") === (this.shell.status === 0)) {
        this.shell.status = await this.#pipeline(commands);
      }
    }
    return this.shell.status;
  }

  stop(): void {
    this.isStopped = true;
    for (const session of this.sessions) signal(-session);
  }

  async #pipeline(commands: Command[]): Promise<number> {
    const pipes = commands.slice(1).map(pipe);
    const statuses = commands.map((command, index) => {
      const [input, output] = [pipes[index - 1]?.read, pipes[index]?.write];
      const opened = new DisposableStack();
      for (const fd of [input, output]) if (fd !== undefined) opened.adopt(fd, closeSync);
      const { outputFd } = this.#owner;
      // As in a shell, `cd` or an assignment in a pipeline reaches no other command.
      const shell = pipes.length > 0 ? forked(this.shell) : this.shell;
      return this.#command(command, shell, [input ?? "ignore", output ?? outputFd, outputFd], opened);
    });
    return (await Promise.all(statuses)).at(-1) ?? 0;
  }

  async #command(command: Command, shell: Shell, streams: Streams, opened: DisposableStack): Promise<number> {
    try {
      if (this.isStopped) return 1;
      const [program, ...args] = command.words.flatMap((word) => expand(word, shell));
      await redirect(streams, command.redirects, shell, opened);
      const programShell = applyAssignments(command, shell);
      if (program === undefined || (await this.#builtin(program, args, shell))) return 0;
      if (this.isStopped) return 1;
      // The builtin `pwd` prints the logical path, and the program by default the physical one.
      const exit = this.#spawn(program, program === "pwd" ? ["-L", ...args] : args, programShell, streams);
      // A reader sees the end of a pipe only once this process has let go of it too.
      opened.dispose();
      return await exit;
    } catch (error) {
      this.#owner.say(`${messageOf(error)}\n`);
      return 1;
    } finally {
      opened.dispose();
    }
  }

  async #builtin(program: string, args: string[], shell: Shell): Promise<boolean> {
    if (program === "cd") {
      if (args.length !== 1) throw new Error(`cd: expected one directory, got ${args.length}`);
      const folder = resolve(shell.cwd, ...args);
      if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`cd: no folder ${args[0]}`);
      shell.cwd = folder;
      return true;
    }
    const handles = program === "kill" ? args.filter((arg) => arg.startsWith("%")) : [];
    for (const handle of handles) {
      if (!(await this.#owner.kill(Number(handle.slice(1))))) throw new Error(`kill: ${handle} is not running`);
    }
    return handles.length > 0;
  }

  async #spawn(program: string, args: string[], { cwd, env }: Shell, stdio: Streams): Promise<number> {
    const child = spawn(program, args, { cwd, env: { ...Object.fromEntries(env), PWD: cwd }, stdio, detached: true });
    const { pid } = child;
    if (pid !== undefined) {
      this.sessions.add(pid);
      children.add(pid);
      child.on("exit", () => children.delete(pid));
    }
    try {
      await once(child, "exit");
      return child.exitCode ?? 128 + constants.signals[child.signalCode ?? "SIGKILL"];
    } catch (error) {
      const isMissing = codeOf(error) === "ENOENT";
      this.#owner.say(`${program}: ${isMissing ? "command not found" : `cannot be run (${codeOf(error)})`}\n`);
      return isMissing ? 127 : 126;
    }
  }
}
