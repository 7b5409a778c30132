import { statfs } from "node:fs/promises";
import { CallwrightError } from "../protocol/errors.ts";
import { MAKE_ROOM, makePrivateFolder } from "../system/home-files.ts";
import { formatBytes } from "./bytes.ts";

export async function requireSpace(folder: string, name: string, bytes: number): Promise<void> {
  await makePrivateFolder(folder);
  const { bavail, bsize } = await statfs(folder);
  if (bavail * bsize >= bytes) return;
  const shortage = `${name} needs ${formatBytes(bytes)}, and the disk of ${folder} has ${formatBytes(bavail * bsize)} free`;
  throw new CallwrightError("DISK_FULL", `${shortage}. ${MAKE_ROOM}`);
}
