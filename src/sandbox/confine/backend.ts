import { extname, join } from "node:path";
import type { Mount } from "./mounts.ts";

/** Callwright's own code, as source or built. The runner is part of it, and the host will run the rest. */
export const CODE_DIRECTORY = join(import.meta.dirname, "../..");

export interface Confinement {
  /** In the order in which they apply. */
  mounts: Mount[];
  cwd: string;
  /** Where to look for the back end's own programs. */
  path: string[];
}

/** One way to have the operating system confine a program. */
export interface Backend {
  name: "bubblewrap" | "landlock" | "seatbelt";
  platform: NodeJS.Platform;
  /** The program that it needs on PATH. */
  program: string;
  /** Arguments for that program that succeed, within milliseconds, only where this back end can work. */
  probe(): Promise<string[]>;
  /** The arguments for that program that run `argv` confined, and what it must be given on standard input. */
  wrap(argv: string[], confinement: Confinement): Promise<{ args: string[]; input: string }>;
}

/** The arguments that run one of Callwright's own scripts, named without extension: it may be source or built. */
export function nodeScript(name: string): string[] {
  const extension = extname(import.meta.filename);
  // SIGUSR1 would open a debugger, to any command.
  return [process.execPath, "--no-warnings", "--disable-sigusr1", join(import.meta.dirname, name + extension)];
}
