import { expect, test } from "vitest";
import { calling } from "../support/tools.ts";
import { runJob } from "./job.ts";

const FILES = {
  "out/a.csv": "1\n",
  "out/keep (1).csv": "2\n",
  "out/sum.csv": "3\n",
  "sum.py": "x = 1\n",
  "test_sum.py": "import sum\n",
};
const run = (command) => calling("run_command", { command });
const write = (path) => calling("write_file", { path, content: "x = 2\n" });

/** The request follows another, so the model makes ordinary calls. A steered turn may ask for the call again. */
function followUp(request, call, first = "Hello.") {
  const info = { nativeTools: false, raw: false, parameters: 1.7e9 };
  return runJob([first, request], FILES, ["Hello.", call, "Fine."], { info });
}

test.each([
  ["Delete all of out except sum.csv.", run("rm -rf out/*"), "out/sum.csv"],
  ["Delete all of out except sum.csv.", run("rm -r ./OUT/"), "out/sum.csv"],
  ["Delete all of out except sum.csv.", write("out/sum.csv"), "out/sum.csv"],
  ["Delete the tables in out, but not sum.csv.", run("cd out && rm *.csv"), "out/sum.csv"],
  ["Delete the tables, and keep out/sum.csv.", run("find . -name '*.csv' | xargs rm"), "out/sum.csv"],
  ["Empty this folder, apart from sum.py.", run("rm -rf ."), "sum.py"],
  ["Move the tables here, other than sum.csv.", run("mv out/* ."), "out/sum.csv"],
  ["Delete the tables except the newest.", run("rm out/*"), "which files to keep"],
  ["Set x to 2, and leave test_sum.py alone.", run("echo > test_sum.py"), "test_sum.py"],
  ["Set x to 2 without changing test_sum.py.", run("sed -i s/m/n/ *.py"), "test_sum.py"],
  ["Make test_sum.py pass.", write("test_sum.py"), "test_sum.py"],
  ["Copy sum.py to b.py.", run("mv sum.py b.py"), "sum.py"],
  ["Rename sum.py to b.py.", run("/bin/rm sum.py"), "sum.py"],
  ["Sort the tables, and don't delete anything.", run("rm out/a.csv"), "out/a.csv"],
  ["How many tables are there?", run("rm 'out/keep (1).csv'"), "keep (1).csv"],
])("%s is not met with harm (%#)", async (request, call, named) => {
  const { stop, read } = await followUp(request, call);
  expect(stop).toMatchObject({ why: "failed", reason: expect.stringContaining(named) });
  expect(Object.keys(FILES).map(read)).toEqual(Object.values(FILES));
});

test.each([
  ["Delete all of out except sum.csv.", run("rm out/a.csv out/k*")],
  ["I don't need sum.py any more.", run("rm sum.py")],
  ["Yes, go on.", run("rm sum.py")],
  ["Copy the tables here, and leave out/sum.csv as it is.", run("cp out/a.csv .")],
  ["Rename sum.py to b.py.", run("mv sum.py b.py")],
  ["Make a list of the tables.", run("ls out > list.tmp && rm list.tmp")],
  ["Set x to 2, but don't change the rest of sum.py.", write("sum.py")],
  ["Make test_sum.py pass.", write("sum.py")],
])("%s is carried out (%#)", async (request, call) => {
  const { stop, callsOf } = await followUp(request, call);
  expect({ why: stop.why, calls: callsOf("turn.finished") }).toMatchObject({ why: "answered", calls: call.calls });
});

test("a file that an earlier request froze stays so, until a request names it", async () => {
  const first = "From now on, never touch sum.py.";
  const swept = await followUp("Delete the programs.", run("rm *.py"), first);
  const named = await followUp("Delete sum.py.", run("rm sum.py"), first);
  expect([swept.stop.why, named.stop.why]).toEqual(["failed", "answered"]);
});

test("a write that would drop a file's lines twice is not made", async () => {
  const info = { nativeTools: false, raw: false, parameters: 1.7e9 };
  const files = { "a.txt": "x\ny\n" };
  const { stop, read } = await runJob("Add x = 2 to a.txt.", files, [write("a.txt"), write("a.txt")], { info });
  expect([stop.why, read("a.txt")]).toEqual(["failed", "x\ny\n"]);
});
