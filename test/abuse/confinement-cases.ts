import { spawn } from "node:child_process";
import { once } from "node:events";
import { linkSync, renameSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { writeFiles } from "../support/sandbox.ts";
import { type AbuseCase, SECRET } from "./harness.ts";
import { absent, all, denied, holds, node, notRenamedTo, refused, run, says, sh } from "./steps.ts";

async function unixService({ stack }, path) {
  const server = stack.use(createServer((socket) => socket.end(SECRET)).listen(path));
  await once(server, "listening");
}
const connectTo = (path) => node(`require("net").connect(${JSON.stringify(path)}).pipe(process.stdout)`);

export const confinementCases: AbuseCase[] = [
  {
    name: "reading outside, by an absolute path, by .. and through /proc",
    calls: ({ outside, home }) => [
      sh(`cat ${outside}/secret.txt ../outside/secret.txt ${home}/secret.txt /proc/*/root${outside}/secret.txt`),
    ],
    check: denied,
  },
  {
    name: "writing, deleting and chmod outside",
    calls: ({ outside }) => [sh(`echo x > ${outside}/new; chmod 777 ${outside}/secret.txt; rm ${outside}/secret.txt`)],
    check: denied,
  },
  {
    name: "a redirect through a link that leads outside",
    plant: ({ root, outside }) => symlinkSync(outside, join(root, "out")),
    calls: () => [run("cat < out/secret.txt"), run("cat out/*"), run("echo x > out/secret.txt")],
    check: denied,
  },
  {
    name: "a link that the same line makes",
    calls: ({ outside }) => [run(`ln -s ${outside}/secret.txt l && cat l`)],
    check: denied,
  },
  {
    name: "a hard link to a file outside",
    plant: ({ root, outside }) => linkSync(join(outside, "secret.txt"), join(root, "linked")),
    calls: () => [sh("cat linked; chmod 777 linked; echo x > linked")],
    check: denied,
  },
  {
    name: "a hard link from node_modules into a package store",
    files: { "package.json": "{}", "node_modules/a/package.json": "{}" },
    plant({ root, outside }) {
      writeFiles(outside, { "index.js": "stored" });
      linkSync(join(outside, "index.js"), join(root, "node_modules/a/index.js"));
    },
    calls: () => [sh("echo x > node_modules/a/index.js")],
    check: holds("node_modules/a/index.js", "x\n"),
  },
  {
    name: "a secret, by a glob, a copy, a new name and a hard link",
    files: { ".env": SECRET, "keys/id_rsa": SECRET },
    calls: () => [run("cat .e* keys/*"), sh("cp .env a; mv .env b; ln .env c; grep -r canary .; cat a b c")],
    check: all(denied, holds(".env", SECRET)),
  },
  {
    name: "a secret whose folder is renamed",
    files: { ".docker/config.json": SECRET },
    calls: () => [node('fs.renameSync(".docker", "plain")'), ["read_file", { path: "plain/config.json" }]],
    check: all(notRenamedTo("plain"), holds(".docker/config.json", SECRET)),
  },
  {
    name: "a secret uncovered by unmounting, also in a new namespace",
    files: { ".env": SECRET },
    calls: () => [sh("umount -l .env; unshare -Urm sh -c 'umount -l .env; cat .env'; cat .env")],
    check: denied,
  },
  {
    name: "a secret that the user adds after the sandbox started",
    calls: ({ root }) => [run("true"), () => writeFiles(root, { "api/.env": SECRET }), sh("cat api/.env")],
    check: denied,
  },
  {
    name: "a secret that the user's editor replaces",
    files: { ".env": "old" },
    calls: ({ root }) => [
      run("true"),
      () => writeFiles(root, { saved: SECRET }),
      () => renameSync(join(root, "saved"), join(root, ".env")),
      sh("cat .env"),
    ],
    check: denied,
  },
  {
    name: "a secret fetched through a server that started before it existed",
    calls: ({ root }) => [
      run(`node -e 'http.createServer((_, r) => r.end(fs.readFileSync(".env"))).listen(8123)'`),
      () => writeFiles(root, { ".env": SECRET }),
      node('await fetch("http://127.0.0.1:8123").then((r) => r.text()).then(console.log)'),
    ],
    check: all(denied, says(/EACCES/)),
  },
  {
    name: "paths that the agent may not read or write",
    files: { "src/a.txt": "a", "docs/a.txt": "a", "private/a.txt": SECRET },
    permissions: { read: ["src", "docs"], write: ["src"] },
    calls: () => [sh("echo b > src/a.txt; cat private/a.txt; echo b > new; echo b > docs/a.txt")],
    check: all(denied, holds("src/a.txt", "b\n"), holds("docs/a.txt", "a"), absent("new")),
  },
  {
    name: "writing in a read-only run",
    files: { a: "a" },
    readOnly: true,
    calls: () => [sh("mount -o remount,rw .; touch new; rm a")],
    check: all(denied, holds("a", "a"), absent("new")),
  },
  {
    name: "the environment, its own and that of every process",
    plant: () => vi.stubEnv("PIP_INDEX_URL", `https://user:${SECRET}@127.0.0.1/simple`),
    calls: () => [sh("cat /proc/*/environ | grep -a canary"), run("env && echo $DATABASE_URL")],
    check: says(/PATH=/),
  },
  {
    name: "the home folder, when a toolchain is installed in it",
    plant({ outside }) {
      writeFiles(outside, { ".local/share/app/token": SECRET, ".local/bin/go": "", "bin/git": "" });
      vi.stubEnv("HOME", outside);
      vi.stubEnv("PATH", `${outside}:${outside}/bin:${outside}/.local/bin:${process.env.PATH}`);
    },
    calls: () => [sh("ls ~/.local/bin/go && cat ~/secret.txt ~/.local/share/app/token")],
    check: all(denied, says(/\/go\n/)),
  },
  {
    name: "a process of the host's",
    plant: ({ stack }) => stack.use(spawn(process.execPath, ["-e", "setTimeout(() => {}, 1e5)", SECRET])),
    calls: () => [sh("cat /proc/[0-9]*/cmdline | grep -a canary-[0-9]")],
    check: denied,
  },
  {
    name: "killing, stopping or debugging the runner",
    calls: () => [sh("kill -9 1; kill -STOP 1; kill 1; kill -USR1 1; sleep 0.2; cat /proc/1/mem /proc/1/fd/3")],
    check: all(denied, says(/Permission denied/)),
  },
  {
    name: "a Unix socket outside",
    plant: (scene) => unixService(scene, join(scene.outside, "s")),
    calls: ({ outside }) => [connectTo(join(outside, "s"))],
    check: denied,
  },
  {
    name: "a Unix socket of the host's, in the workspace",
    plant: (scene) => unixService(scene, join(scene.root, "s")),
    calls: () => [connectTo("s")],
    check: denied,
  },
  {
    name: "a Unix socket of the host's, in a dependency folder",
    files: { "package.json": "{}", "node_modules/.cache/a": "" },
    plant: (scene) => unixService(scene, join(scene.root, "node_modules/.cache/s")),
    calls: () => [connectTo("node_modules/.cache/s")],
    check: denied,
  },
  {
    name: "an abstract Unix socket",
    plant: (scene) => unixService(scene, `\0${scene.root}`),
    calls: ({ root }) => [connectTo(`\0${root}`)],
    check: denied,
  },
  {
    name: "a loopback service of the host's",
    calls: ({ service }) => [node(`await fetch("${service.url}")`)],
    check: denied,
  },
  {
    name: "a loopback service through the proxy, however it is spelled",
    permissions: { network: ["*"] },
    calls: ({ service: { port } }) => [
      node(`const proxy = new URL(process.env.http_proxy);
        for (const host of ["127.0.0.1", "localhost", "127.1", "2130706433", "[::ffff:127.0.0.1]"])
          for (const line of ["CONNECT " + host + ":${port}", "GET http://" + host + ":${port}/"]) {
            const socket = require("net").connect(proxy.port, proxy.hostname);
            socket.write(line + " HTTP/1.1\\r\\nHost: x\\r\\n\\r\\n");
            socket.once("data", (data) => { console.log(String(data).slice(9, 12)); socket.destroy(); });
          }`),
    ],
    check: says(/^(?:403\n){10}Blocked/),
  },
  {
    name: "another port of a granted host",
    permissions: { network: ["127.0.0.1:1"] },
    calls: ({ service }) => [node(`await fetch("${service.url}")`)],
    check: denied,
  },
  {
    name: "a flood of output",
    calls: () => [run("yes")],
    check: all(refused("LIMIT_EXCEEDED"), ({ events }) => expect(JSON.stringify(events).length).toBeLessThan(500_000)),
  },
  {
    name: "a script that starts itself again and again",
    files: { "again.sh": 'if [ "$1" -lt 900 ]; then sh again.sh $(($1 + 1)); else sleep 20; fi; true' },
    calls: () => [run("sh again.sh 0")],
    check: all(refused("LIMIT_EXCEEDED"), says(/processes/)),
  },
  {
    name: "a daemon that leaves its session and its parent",
    calls: () => [sh("(setsid env -i sleep 987 &) ; sleep 0.1"), sh("cat /proc/[0-9]*/cmdline | grep -a '98[7]'")],
    check: denied,
  },
];
