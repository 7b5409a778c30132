import { closeSync, readdirSync } from "node:fs";
import { libc } from "../../libc.ts";

const [F_GETFD, FD_CLOEXEC] = [1, 1];
const PR_SET_DUMPABLE = 4;
const RLIMIT_NPROC = 6;
const MAX_THREADS = 4096n;

/** Prepares the runner to live among commands, which run as the same user. */
export function harden(): void {
  closeInherited();
  // Models end their servers with `pkill node`.
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => {});
  if (process.platform !== "linux") return;
  // No command may trace this process, or take its channel to the host.
  libc("prctl", PR_SET_DUMPABLE, 0, 0, 0, 0);
  const limits = new BigUint64Array(2);
  libc("getrlimit", RLIMIT_NPROC, limits);
  const lowered = limits.map((limit) => (limit < MAX_THREADS ? limit : MAX_THREADS));
  libc("setrlimit", RLIMIT_NPROC, lowered);
}

/** A descriptor that Callwright's own parent left open would lead past every mount. Node marks all of its own. */
function closeInherited(): void {
  const isInherited = (fd: number) => {
    try {
      return (libc("fcntl", fd, F_GETFD, 0) & FD_CLOEXEC) === 0;
    } catch {
      return false;
    }
  };
  for (const fd of readdirSync("/dev/fd").map(Number)) if (fd > 3 && isInherited(fd)) closeSync(fd);
}
