import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { realPath } from "../files/workspace.ts";
import { tryRead } from "../try-read.ts";

const splitWords = (text: string) => text.trim().split(/\s+/);

/** Paths that show a prefix to be a toolchain's installation. Any project can have `bin` and `lib`. */
const INSTALLATION_MARKERS = splitWords(`
  lib/python*/os.py lib/pypy* conda-meta include/node lib/node_modules pkg/tool lib/modules lib/jvm.cfg jre/lib
  bin/m2.conf lib/gradle-launcher* lib/kotlin-compiler.jar lib/gcc libexec/gcc lib/clang share/cmake* libexec/git-core
  lib/ruby lib/perl5 lib/php lib/rustlib lib/erlang lib/R Cellar`);
/** What a toolchain needs of its prefix. `etc` and Maven's `conf/settings.xml` can hold registry passwords. */
const INSTALLATION_PATHS = splitWords(`
  lib lib32 lib64 libexec include share ssl *-linux-* boot jre jmods release conf/logging conf/security conf/management
  conf/*.properties Cellar opt etc/ca-certificates etc/openssl*`);
const GO_PATHS = splitWords("pkg src go.env VERSION");
const VIRTUAL_ENVIRONMENT_PATHS = splitWords("pyvenv.cfg lib/python* lib/pypy* lib64/python*");
const VERSION_MANAGER_PATHS = splitWords("shims bin libexec lib plugins *env.d version versions installs");
const VERSION_PATTERNS = ["versions/*", "installs/*/*", "toolchains/*"];

/** Only `*` is special in `patterns`. `fs.globSync` would add tens of milliseconds to each start of the sandbox. */
function findPaths(directory: string, patterns: string[]): string[] {
  return patterns.flatMap((pattern) => pattern.split("/").reduce(findChildren, [directory]));
}

function findChildren(directories: string[], namePattern: string): string[] {
  const existingDirectories = directories.filter(existsSync);
  if (!namePattern.includes("*")) return existingDirectories.map((path) => `${path}/${namePattern}`).filter(existsSync);
  const matcher = new RegExp(`^(?!\\.)${namePattern.split("*").map(RegExp.escape).join(".*")}$`);
  return existingDirectories.flatMap((path) =>
    (tryRead(() => readdirSync(path)) ?? []).filter((name) => matcher.test(name)).map((name) => `${path}/${name}`),
  );
}

/** Returns the directory of the interpreter that the virtual environment `prefix` was created from. */
export function findBaseInterpreterDirectory(prefix: string): string | undefined {
  const configPath = join(prefix, "pyvenv.cfg");
  return existsSync(configPath)
    ? tryRead(() => /^home *= *(\/.*)/m.exec(readFileSync(configPath, "utf8"))?.[1])
    : undefined;
}

export function isInstallation(prefix: string): boolean {
  return (
    !existsSync(join(prefix, "pyvenv.cfg")) &&
    INSTALLATION_MARKERS.some((marker) => findPaths(prefix, [marker]).length > 0)
  );
}

/**
 * Returns what the programs in `prefix`/bin need beside them, which is nothing if `prefix` is neither a virtual
 * environment nor an installation. `isDeclared` means that a version manager or a variable names it as one.
 */
export function findInstallationPaths(prefix: string, isDeclared: boolean): string[] {
  if (existsSync(join(prefix, "pyvenv.cfg"))) return findPaths(prefix, VIRTUAL_ENVIRONMENT_PATHS);
  if (!isDeclared && !isInstallation(prefix)) return [];
  return findPaths(prefix, [...INSTALLATION_PATHS, ...(existsSync(join(prefix, "pkg/tool")) ? GO_PATHS : [])]);
}

/** Returns the prefix of each version in the root directory of pyenv, rbenv, asdf, mise, rustup or the like. */
export function findManagedVersions(root: string): string[] {
  return findPaths(root, VERSION_PATTERNS);
}

export function findVersionManagerPaths(root: string): string[] {
  const isVersionManager = ["versions", "installs"].some((name) => existsSync(join(root, name)));
  return isVersionManager ? findPaths(root, VERSION_MANAGER_PATHS) : [];
}

/** Returns the directories of the npm package that contains `file` and of all the packages that it depends on. */
export function findPackageDirectories(file: string): string[] {
  const directories = new Set(/^.*\/node_modules\/(?:@[^/]+\/)?[^./][^/]*(?=\/)/.exec(file) ?? []);
  for (const directory of directories) {
    const realDirectory = realPath(directory);
    const parents = [...`${realDirectory}/node_modules/`.matchAll(/\/node_modules\//g)].reverse();
    for (const name of readDependencyNames(directory)) {
      const dependency = parents
        .map(({ index }) => join(realDirectory.slice(0, index), "node_modules", name))
        .find(existsSync);
      // A dependency that links out of node_modules is one of the user's own projects.
      if (dependency && realPath(dependency).includes("/node_modules/")) directories.add(dependency);
    }
  }
  return [...directories];
}

function readDependencyNames(directory: string): string[] {
  try {
    const manifest = JSON.parse(readFileSync(join(directory, "package.json"), "utf8"));
    const names = Object.keys({
      ...manifest.dependencies,
      ...manifest.optionalDependencies,
      ...manifest.peerDependencies,
    });
    return names.filter((name) => /^(?:@[\w.-]+\/)?\w[\w.-]*$/.test(name));
  } catch {
    return [];
  }
}
