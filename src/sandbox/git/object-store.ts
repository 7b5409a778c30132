import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { isRealPath } from "./file-tracker.ts";
import type { HostGit } from "./host-git.ts";
import { buildPack, PackIndex, serializeBlob } from "./packs.ts";
import type { Repository } from "./repository.ts";
import type { SubstituteStore, Substitutes } from "./substitute-store.ts";

/** Files that git derives from a pack, and works without. They do not match a substitute pack. */
const DERIVED_EXTENSIONS = [".rev", ".bitmap", ".mtimes"];
const PACK_FILE = /\.(?:pack|idx|rev|bitmap|mtimes|keep|promisor)$/;

/** A snapshot of a repository's object directory. */
export class ObjectStore {
  readonly looseIds = new Set<string>();
  /** Indexes by the name of their pack, without its extension. */
  readonly packs = new Map<string, PackIndex>();
  readonly #repository: Repository;
  readonly #packFileNames: Set<string>;
  /** Temporary files, incomplete packs and multi-pack indexes, relative to the object directory. */
  readonly #otherPaths: string[] = [];

  /** `previous` supplies the indexes of packs that were read before: a pack's name is the hash of its content. */
  constructor(repository: Repository, previous?: ObjectStore) {
    this.#repository = repository;
    const directory = join(repository.root, repository.objectDirectory);
    if (!isRealPath(directory)) throw new Error(`${directory} is a symbolic link.`);
    const listNames = (name: string) =>
      repository.tracker.listDirectory(join(directory, name)).map((entry) => {
        if (entry.isSymbolicLink()) throw new Error(`${join(entry.parentPath, entry.name)} is a symbolic link.`);
        return entry.name;
      });

    for (const prefix of listNames(".").filter((name) => name !== "info" && name !== "pack")) {
      if (!/^[\da-f]{2}$/.test(prefix)) this.#otherPaths.push(prefix);
      else
        for (const name of listNames(prefix)) {
          if (/^(?:[\da-f]{38}|[\da-f]{62})$/.test(name)) this.looseIds.add(prefix + name);
          else this.#otherPaths.push(`${prefix}/${name}`);
        }
    }
    this.#packFileNames = new Set(listNames("pack"));
    for (const fileName of this.#packFileNames) {
      const name = fileName.replace(PACK_FILE, "");
      const isComplete = this.#packFileNames.has(`${name}.pack`) && this.#packFileNames.has(`${name}.idx`);
      if (!isComplete || name === fileName) this.#otherPaths.push(`pack/${fileName}`);
      else if (!this.packs.has(name)) {
        const readIndex = () =>
          new PackIndex(readFileSync(join(directory, "pack", `${name}.idx`)), repository.objectFormat);
        this.packs.set(name, previous?.packs.get(name) ?? readIndex());
      }
    }
  }

  get isPartialClone(): boolean {
    return this.#packFileNames.values().some((name) => name.endsWith(".promisor"));
  }

  has(id: string): boolean {
    return this.looseIds.has(id) || this.packs.values().some((index) => index.has(id));
  }

  /** Returns the substitutes that give each id in `placeholders` that content, and contain its real content nowhere. */
  async maskBlobs(placeholders: Map<string, Buffer>, git: HostGit, store: SubstituteStore): Promise<Substitutes> {
    const substitutes: Substitutes = new Map(this.#otherPaths.map((path) => [path, null]));
    const packedPlaceholders = new Map<string, Buffer>();
    for (const [id, content] of placeholders) {
      if (this.looseIds.has(id)) {
        const file = store.getOrCreate(`loose ${id} ${content}`, () => deflateSync(serializeBlob(content)));
        substitutes.set(`${id.slice(0, 2)}/${id.slice(2)}`, file);
      } else packedPlaceholders.set(id, content);
    }
    if (packedPlaceholders.size > 0) {
      let built: ReturnType<typeof buildPack> | undefined;
      const build = () => (built ??= buildPack(packedPlaceholders, this.#repository.objectFormat));
      const key = [...packedPlaceholders].join();
      substitutes.set(
        "pack/pack-placeholders.pack",
        store.getOrCreate(`pack ${key}`, () => build().pack),
      );
      substitutes.set(
        "pack/pack-placeholders.idx",
        store.getOrCreate(`idx ${key}`, () => build().index),
      );
    }
    for (const [name, index] of this.packs) {
      const excludedIds = new Set(placeholders.keys().filter((id) => index.has(id)));
      // A copy of a masked repository has a pack of placeholders already.
      if (excludedIds.size === 0 || substitutes.has(`pack/${name}.pack`)) continue;
      const key = `${name} ${[...excludedIds].sort()}`;
      if (!store.find(`.pack ${key}`) || !store.find(`.idx ${key}`)) {
        const packPath = await this.#repack(
          name,
          index.listIds().filter((id) => !excludedIds.has(id)),
          git,
        );
        for (const extension of [".pack", ".idx"]) store.moveFile(`${extension} ${key}`, packPath + extension);
      }
      for (const extension of [".pack", ".idx", ...DERIVED_EXTENSIONS]) {
        if (!this.#packFileNames.has(name + extension)) continue;
        substitutes.set(`pack/${name}${extension}`, store.find(`${extension} ${key}`) ?? null);
      }
    }
    return new Map(substitutes.entries().map(([path, file]) => [`${this.#repository.objectDirectory}/${path}`, file]));
  }

  /** Copies `ids` from the pack `name` to a new pack, and returns its path without the extension. */
  async #repack(name: string, ids: string[], git: HostGit): Promise<string> {
    // Git writes temporary files to its object directory, so that must not be the repository's.
    const objectDirectory = join(git.directory, "objects");
    const source = join(this.#repository.root, this.#repository.objectDirectory, "pack", name);
    for (const extension of [".pack", ".idx"])
      symlinkSync(source + extension, join(objectDirectory, "pack", name + extension));
    const outputPrefix = join(git.directory, "filtered");
    const args = ["pack-objects", "--quiet", "--window=0", "--delta-base-offset", outputPrefix];
    return `${outputPrefix}-${(await git.run(args, ids, { GIT_OBJECT_DIRECTORY: objectDirectory })).trim()}`;
  }
}
