import { closeSync, readFileSync, readSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../../protocol/errors.ts";
import { libc } from "../libc.ts";
import { joinPath } from "./file-tree.ts";

const [IN_NONBLOCK, IN_CLOEXEC] = [0o4000, 0o2000000];
/** IN_MODIFY, IN_ATTRIB, IN_MOVED_FROM, IN_MOVED_TO, IN_CREATE and IN_DELETE. */
const CHANGE_EVENTS = 0x3c6;
/** IN_ONLYDIR, IN_DONT_FOLLOW and IN_EXCL_UNLINK. */
const WATCH_FLAGS = 0x7000000;
const IN_Q_OVERFLOW = 0x4000;
const EVENT_HEADER_BYTES = 16;
/** The magic numbers of ext4, Btrfs, XFS, tmpfs, ZFS, F2FS and bcachefs, on which every change raises an event. */
const LOCAL_FILE_SYSTEMS = [0xef53, 0x9123683e, 0x58465342, 0x01021994, 0x2fc12fc1, 0xf2f52010, 0xca451a4e];
/** Editors need the rest of the user's inotify quota. */
const QUOTA_SHARE = 0.25;

/** inotify, read synchronously. `fs.watch` delivers events late and does not report that its queue overflowed. */
export class DirectoryWatcher implements Disposable {
  readonly #root: string;
  readonly #descriptor: number;
  readonly #maxWatches: number;
  readonly #pathsByWatch = new Map<number, string>();
  readonly #buffer = Buffer.alloc(65_536);

  /** Returns undefined where inotify is unavailable or unreliable. */
  static open(root: string): DirectoryWatcher | undefined {
    try {
      if (process.platform !== "linux" || !LOCAL_FILE_SYSTEMS.includes(statfsSync(root).type)) return undefined;
      return new DirectoryWatcher(root);
    } catch {
      return undefined;
    }
  }

  private constructor(root: string) {
    this.#root = root;
    this.#maxWatches = Number(readFileSync("/proc/sys/fs/inotify/max_user_watches", "utf8")) * QUOTA_SHARE;
    this.#descriptor = libc("inotify_init1", IN_NONBLOCK | IN_CLOEXEC);
  }

  /** Returns the watch descriptor, or undefined if `directory` cannot be watched. */
  addWatch(directory: string): number | undefined {
    if (this.#pathsByWatch.size >= this.#maxWatches) return undefined;
    try {
      const watch = libc(
        "inotify_add_watch",
        this.#descriptor,
        join(this.#root, directory),
        CHANGE_EVENTS | WATCH_FLAGS,
      );
      this.#pathsByWatch.set(watch, directory);
      return watch;
    } catch {
      return undefined;
    }
  }

  /** The kernel keeps the watch until its directory is deleted. A renamed directory gets the same one again. */
  forgetWatch(watch: number, directory: string): void {
    if (this.#pathsByWatch.get(watch) === directory) this.#pathsByWatch.delete(watch);
  }

  /** The paths that changed since the last call. `isComplete` is false if events were dropped. */
  readChanges(): { paths: Set<string>; isComplete: boolean } {
    const changes = { paths: new Set<string>(), isComplete: true };
    for (let length = this.#read(); length > 0; length = this.#read()) {
      for (let offset = 0; offset < length; ) {
        const directory = this.#pathsByWatch.get(this.#buffer.readInt32LE(offset));
        if (this.#buffer.readUInt32LE(offset + 4) & IN_Q_OVERFLOW) changes.isComplete = false;
        const start = offset + EVENT_HEADER_BYTES;
        offset = start + this.#buffer.readUInt32LE(offset + 12);
        const name = this.#buffer.toString("utf8", start, offset).replace(/\0+$/, "");
        if (directory !== undefined) changes.paths.add(name ? joinPath(directory, name) : directory);
      }
    }
    return changes;
  }

  [Symbol.dispose](): void {
    closeSync(this.#descriptor);
  }

  #read(): number {
    try {
      return readSync(this.#descriptor, this.#buffer);
    } catch (error) {
      if (codeOf(error) === "EAGAIN") return 0;
      throw error;
    }
  }
}
