import { CallwrightError } from "../protocol/errors.ts";

/** The sandbox uses `node:ffi`, which needs no flag from this release on. `engines` in package.json names the same. */
export const MIN_NODE_VERSION = "26.9.0";

export function assertNodeVersion(version = process.versions.node): void {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  const [minMajor = 0, minMinor = 0] = MIN_NODE_VERSION.split(".").map(Number);
  if (major > minMajor || (major === minMajor && minor >= minMinor)) return;
  const message = `Node.js ${MIN_NODE_VERSION} or later is required, and this is ${version}. Upgrade Node.js.`;
  throw new CallwrightError("UNSUPPORTED", message);
}
