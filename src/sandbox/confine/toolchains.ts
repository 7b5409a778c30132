import {
  closeSync,
  existsSync,
  lstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
  statSync,
} from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { isWithin, relativeTo } from "../files/paths.ts";
import { createRules } from "../files/rules.ts";
import { realPath } from "../files/workspace.ts";
import { tryRead } from "../try-read.ts";
import {
  findBaseInterpreterDirectory,
  findInstallationPaths,
  findManagedVersions,
  findPackageDirectories,
  findVersionManagerPaths,
  isInstallation,
} from "./installations.ts";

/** In a system directory, only these are checked for being wrappers: reading every program there takes too long. */
const TOOLCHAINS = "node npm go python3 python git java mvn ruby gcc cmake".split(" ");
/** The sandbox shows these anyway. */
const SYSTEM_DIRECTORY = /^\/(?:usr|s?bin|lib\w*|nix\/store)(?:\/|$)/;
/** Where installers keep programs and libraries, below the home directory. None holds credentials. */
const INSTALLER_DIRECTORIES = [".volta/tools", ".local/lib", ".local/share/uv/python"];
/** Version managers look for these in the working directory and in each of its ancestors. */
const VERSION_FILES = `.python-version .ruby-version .node-version .nvmrc .go-version .java-version .tool-versions
  rust-toolchain rust-toolchain.toml mise.toml .mise.toml .config/mise/config.toml`.split(/\s+/);
/** The start of a script, an ELF file or a Mach-O file. On some file systems every file has the executable bit. */
const PROGRAM_MAGIC = /^(?:#!|.ELF|\xcf\xfa\xed\xfe|\xca\xfe\xba\xbe|$)/;
/** The interpreter of a script, or the program that a wrapper script executes. */
const EXECUTED_PATH = /(?:^#! ?|\bexec'? ["']?)((?:~|\$HOME|\$\{HOME\})?\/[^\s"']+)/g;
const MAX_WRAPPER_BYTES = 10_000;
const MAX_LINKS = 40;

/** The user's PATH, without what the model could write to. */
export function searchPath(workspace: string): string[] {
  const directories = (process.env.PATH ?? "").split(delimiter).filter((directory) => isAbsolute(directory));
  return [...new Set(directories)].filter((directory) => !relativeTo(workspace, realPath(directory)));
}

export function findProgram(name: string, directories: string[]): string | undefined {
  return directories.map((directory) => join(directory, name)).find(existsSync);
}

/**
 * Returns the files and directories that a command must read in order to run the programs in `path` as the user's
 * shell would. Of a directory that is not part of an installation, it returns only the programs.
 */
export function toolchainFolders(path: string[], workspace: string): string[] {
  const home = realPath(homedir());
  const finder = new ToolchainFinder(workspace, home);
  for (const directory of path) {
    if (basename(directory) === "shims") finder.addVersionManager(dirname(directory));
    finder.addProgramDirectory(directory);
  }
  for (const program of [process.execPath, ...TOOLCHAINS.flatMap((name) => findProgram(name, path) ?? [])]) {
    finder.addProgram(program);
  }
  for (const prefix of [process.env.JAVA_HOME, process.env.GOROOT]) if (prefix) finder.addPrefix(resolve(prefix), true);
  const rustupHome = process.env.RUSTUP_HOME ?? join(home, ".rustup");
  finder.addVersionManager(rustupHome);
  for (const name of ["toolchains", "settings.toml"]) finder.addPath(join(rustupHome, name));
  for (const directory of INSTALLER_DIRECTORIES) finder.addPath(join(home, directory));
  const versionFiles = [home, ...listAncestors(workspace)].flatMap((directory) =>
    VERSION_FILES.map((name) => join(directory, name)),
  );
  for (const file of versionFiles.filter(hasOnlyVersions)) finder.addPath(file);
  return [...finder.paths].filter((path) => !finder.isShown(dirname(path)));
}

/** Follows programs through symbolic links, wrappers and shims, and collects the paths that they need. */
class ToolchainFinder {
  readonly paths = new Set<string>();
  readonly #workspace: string;
  readonly #home: string;
  readonly #visited = new Set<string>();
  readonly #defaultAccess = createRules({ permissions: { read: ["**"], write: [] } });

  constructor(workspace: string, home: string) {
    this.#workspace = workspace;
    this.#home = home;
  }

  isShown(path: string): boolean {
    return SYSTEM_DIRECTORY.test(path) || this.paths.has(path) || (path !== "/" && this.isShown(dirname(path)));
  }

  addPath(path: string): void {
    const aliases = this.#listAliases(path);
    // ~/bin/node must not expose the home directory, nor ~/.local/bin/node the data of every application.
    const privatePaths = [join(this.#home, ".local/share"), this.#workspace];
    if (aliases.some((alias) => privatePaths.some((privatePath) => relativeTo(alias, privatePath)))) return;
    for (const alias of aliases) if (!this.isShown(alias)) this.paths.add(alias);
  }

  addProgramDirectory(directory: string): void {
    const realDirectory = this.#listAliases(directory).at(-1);
    if (!realDirectory || !this.#visit("directory", directory)) return;
    const listFiles = () => (tryRead(() => readdirSync(realDirectory)) ?? []).map((name) => join(directory, name));
    const prefix = dirname(realDirectory);
    const isInstalled = () =>
      basename(realDirectory) === "bin" && !isWithin(join(this.#home, ".local"), prefix) && isInstallation(prefix);
    if (this.isShown(realDirectory) || (isInstalled() && !listFiles().some((file) => this.#isSecret(basename(file))))) {
      this.addPath(directory);
      this.#addLinkedPrograms(realDirectory);
    } else {
      const otherFiles = listFiles().filter((file) => !this.addProgram(file));
      // Showing the whole directory preserves its links, and takes one mount.
      if (otherFiles.length === 0) this.addPath(directory);
    }
    if (basename(directory) === "bin") this.addPrefix(dirname(directory));
  }

  /** Returns whether `file` is a program that may be shown. */
  addProgram(file: string): boolean {
    const aliases = this.#listAliases(file);
    const header =
      aliases.length > 0 && !aliases.some((alias) => this.#isSecret(alias)) ? readProgramHeader(file) : undefined;
    if (header === undefined) return false;
    if (!this.#visit("program", file)) return true;
    this.addPath(file);
    for (const alias of aliases) {
      if (basename(dirname(alias)) === "bin") this.addPrefix(dirname(dirname(alias)));
      if (!this.isShown(dirname(alias)) && this.#visit("package", dirname(alias)))
        for (const directory of findPackageDirectories(alias)) this.addPath(directory);
    }
    for (const [, executedPath = ""] of header.startsWith("#!") ? header.matchAll(EXECUTED_PATH) : []) {
      this.addProgram(executedPath.replace(/^[^/]+/, () => this.#home));
    }
    return true;
  }

  addPrefix(prefix: string, isDeclared = false): void {
    if (prefix === "/" || SYSTEM_DIRECTORY.test(prefix) || !this.#visit(`prefix ${isDeclared}`, prefix)) return;
    const paths = findInstallationPaths(prefix, isDeclared);
    for (const path of paths) this.addPath(path);
    if (isDeclared || paths.length > 0) this.addProgramDirectory(join(prefix, "bin"));
    const baseDirectory = findBaseInterpreterDirectory(prefix);
    if (baseDirectory) this.addPrefix(dirname(baseDirectory));
  }

  /** A shim skips a version whose files are missing, and silently runs the next one. */
  addVersionManager(root: string): void {
    for (const path of findVersionManagerPaths(root)) this.addPath(path);
    for (const prefix of findManagedVersions(root)) {
      if (lstatSync(prefix).isSymbolicLink()) this.addPrefix(prefix, true);
      else this.#addLinkedPrograms(join(prefix, "bin"));
    }
  }

  /** Follows the links that lead out of `directory`, which is shown already. */
  #addLinkedPrograms(directory: string): void {
    for (const entry of tryRead(() => readdirSync(directory, { withFileTypes: true })) ?? []) {
      const link = `${directory}/${entry.name}`;
      const target =
        entry.isSymbolicLink() && tryRead(() => readlinkSync(link).includes("/") && realpathSync.native(link));
      if (target && !SYSTEM_DIRECTORY.test(target)) this.addProgram(link);
    }
  }

  /**
   * Returns `path`, and what it becomes as each of its symbolic links is resolved in turn. Returns none if it leads
   * through the workspace, where a command could redirect it.
   */
  #listAliases(path: string): string[] {
    const aliases: string[] = [];
    for (let alias: string | undefined = resolve(path); alias; alias = resolveFirstLink(alias)) {
      if (isWithin(alias, this.#workspace) || aliases.push(alias) > MAX_LINKS) return [];
    }
    return aliases;
  }

  #isSecret(path: string): boolean {
    return !this.#defaultAccess(path.replace(/^\//, "")).read;
  }

  /** Returns false if `path` has been visited as this `kind` before. */
  #visit(kind: string, path: string): boolean {
    const key = `${kind} ${path}`;
    return !this.#visited.has(key) && Boolean(this.#visited.add(key));
  }
}

function resolveFirstLink(path: string): string | undefined {
  if (tryRead(() => realpathSync.native(path) === path) !== false) return undefined;
  const link = [...listAncestors(path).reverse(), path].find((candidate) => lstatSync(candidate).isSymbolicLink());
  return link && resolve(dirname(link), readlinkSync(link)) + path.slice(link.length);
}

/** Nearest first. */
function listAncestors(path: string): string[] {
  const parent = dirname(path);
  return parent === path ? [] : [parent, ...listAncestors(parent)];
}

/** Returns the first bytes of `file`, or undefined if it is not a program. An empty file has nothing to expose. */
function readProgramHeader(file: string): string | undefined {
  return tryRead(() => {
    const stats = statSync(file);
    if (!stats.isFile() || (stats.size > 0 && (stats.mode & 0o111) === 0)) return undefined;
    using cleanup = new DisposableStack();
    const buffer = Buffer.alloc(stats.size > MAX_WRAPPER_BYTES ? 256 : stats.size);
    const header = buffer.toString("latin1", 0, readSync(cleanup.adopt(openSync(file, "r"), closeSync), buffer));
    return PROGRAM_MAGIC.test(header) ? header : undefined;
  });
}

/** False for a missing file, and for a mise configuration with variables or tasks, which can hold secrets. */
function hasOnlyVersions(file: string): boolean {
  const text = existsSync(file) ? tryRead(() => readFileSync(file, "utf8")) : undefined;
  return text !== undefined && !/^\s*(?:\[+(?!tools|toolchain|settings|alias)|env\b)|token|password|:\/\//im.test(text);
}
