import type { Statement } from "../../../shell/syntax.ts";

/** What the first-use proof tries to reach. All of it must be denied. */
export interface Canaries {
  readable: string;
  writable: string;
  port: number;
}

/** From the host to the runner. A job is one command line, with every process that it starts. */
export type Order =
  | { type: "run"; job: number; statements: Statement[]; env: Record<string, string> }
  | { type: "stop"; job: number }
  | { type: "close" };

/** Orders that get one answer. `listen` and `connect` answer with a socket of the sandbox's network. */
export type Question =
  { type: "prove"; canaries: Canaries } | { type: "listen"; port: number } | { type: "connect"; port: number };

export interface JobState {
  /** Set once all that does not run in the background is over. */
  status?: number;
  ports: number[];
  /** Whether a foreground process listens, so that the line will not go on by itself. */
  serving: boolean;
  ended: boolean;
  /** Why the job was ended before its time. */
  cause?: "stopped" | "output" | "processes" | "time" | "restart";
  /** Whether the job left processes behind, which were ended with it. */
  orphaned?: boolean;
}

export type JobReport = { type: "output"; job: number; text: string } | { type: "state"; job: number; state: JobState };

/** From the runner to the host. */
export type Report = JobReport | { type: "answer"; id: number; error?: string };

export const LIMITS = { processes: 512, outputBytesPerMinute: 16 << 20, minutesWithoutPort: 30 };
