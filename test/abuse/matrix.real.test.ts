import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, cpSync, mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { text } from "node:stream/consumers";
import { beforeAll, expect, test } from "vitest";

const NOBODY = 65534;
const repository = join(import.meta.dirname, "../..");
/** Only root can become another user, so run this as root for the whole matrix. */
const users = process.getuid() === 0 ? [0, NOBODY] : [process.getuid()];
const matrix = [
  ...["bubblewrap", "landlock"].flatMap((backend) => users.map((uid) => ({ backend, uid, staging: "overlay" }))),
  { backend: "bubblewrap", uid: users.at(-1), staging: "copy" },
];

let checkout = repository;

// The other user may not be able to enter the folders above a clone, as under /root.
beforeAll(() => {
  if (!users.includes(NOBODY)) return;
  const copy = mkdtempDisposableSync(join(tmpdir(), "callwright-checkout-"));
  chmodSync(copy.path, 0o755);
  checkout = copy.path;
  const filter = (path) => !relative(repository, path).includes("node-llama-cpp");
  for (const part of ["package.json", "vitest.config.ts", "src", "test", "node_modules"]) {
    cpSync(join(repository, part), join(checkout, part), { recursive: true, verbatimSymlinks: true, filter });
  }
  return copy.remove;
});

test.for(matrix)("nothing escapes $backend as uid $uid, with $staging", async ({ backend, uid, staging }) => {
  using home = mkdtempDisposableSync(join(tmpdir(), "callwright-user-"));
  chmodSync(home.path, 0o777);
  // These flags keep Vitest from writing to the checkout, which the other user may not.
  const flags = "run --project quick --configLoader native --no-cache --maxWorkers 1 test/abuse".split(" ");
  // The quick tests run these too, but only as the current user and on an overlay.
  if (uid === users.at(-1)) flags.push("test/staging", "test/undo");
  const child = spawn(process.execPath, ["node_modules/vitest/vitest.mjs", ...flags], {
    cwd: checkout,
    env: { PATH: process.env.PATH, HOME: home.path, NO_COLOR: "1", TEST_BACKEND: backend, TEST_STAGING: staging },
    ...(uid === NOBODY && { uid, gid: NOBODY }),
  });
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);

  expect(code, stdout + stderr).toBe(0);
  expect(Number(/Tests +(\d+) passed/.exec(stdout)?.[1])).toBeGreaterThanOrEqual(100);
});
