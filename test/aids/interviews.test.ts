import { describe, expect, test } from "vitest";
import { faultOf } from "../../src/aids/rewrite-faults.ts";
import { calling } from "../support/tools.ts";
import { runJob } from "./job.ts";

const asked = ({ messages }) => messages.at(-1).content;
const sawTools = ({ messages }) => messages[0].content.includes("<tools>");

describe("new files", () => {
  test("each is written in a code block, and the answer is the tools' own report", async () => {
    const { read, requests, stop } = await runJob("Create a.py and b.py.", {}, ['print("a\\n")', "b = 1"]);
    expect([read("a.py"), read("b.py")]).toEqual(['print("a\\n")\n', "b = 1\n"]);
    expect(requests.map(({ prefill }) => prefill)).toEqual(["a.py:\n```python\n", "b.py:\n```python\n"]);
    expect(stop).toMatchObject({ answer: "Created a.py (1 line).\nCreated b.py (1 line).", claims: "unchecked" });
  });

  test.each([
    ["was cut off", { text: "Half", finish: "length" }],
    ["stops inside a block of its own", "Run:\n```sh\nls"],
  ])("a text that %s is not written", async (_, reply) => {
    const whole = calling("write_file", { path: "a.md", content: "Whole\n" });
    const { callsOf } = await runJob("Create a.md.", {}, [reply, whole, "Done."]);
    expect(callsOf("turn.finished")).toMatchObject(whole.calls);
  });

  test("a write needs approval like any other, and a denial ends the questions", async () => {
    const options = { yes: false, approve: () => ({ verdict: "deny" }) };
    const { read, requests } = await runJob("Create a.py.", {}, ["a = 1", "You declined."], options);
    expect(() => read("a.py")).toThrow("ENOENT");
    expect(requests.map(sawTools)).toEqual([false, true]);
  });

  test("an agent's own instructions reach the question", async () => {
    const { requests } = await runJob("Create a.py.", {}, ["a = 1"], { agent: { instructions: "Use tabs." } });
    expect(requests[0].messages[0]).toEqual({ role: "system", content: "Use tabs." });
  });

  test.each([
    [".gitignore", "Add a .gitignore for logs."],
    ["NOTES", "Put what app.js calls in a file named NOTES."],
  ])("%s, which is asked for, is not confused with a file that is there", async (name, task) => {
    const { read } = await runJob(task, { "app.js": "go();\n" }, ["go"]);
    expect([read(name), read("app.js")]).toEqual(["go\n", "go();\n"]);
  });
});

describe("rewrites", () => {
  const files = { "tv.conf": "input: hdmi\nvolume: 4\nzoom: 1\n" };

  test("keep a file's byte order mark and line ends", async () => {
    const saved = { "tv.conf": "\uFEFFinput: hdmi\r\nvolume: 4\r\n" };
    const { read } = await runJob("Set the volume in TV.conf to 9.", saved, ["input: hdmi\nvolume: 9"]);
    expect(read("tv.conf")).toBe("\uFEFFinput: hdmi\r\nvolume: 9\r\n");
  });

  test("that lose lines are asked for again, for the one line that is meant", async () => {
    const { read, requests } = await runJob("Set the volume in tv.conf to 9.", files, ["volume: 9", " 9"]);
    expect(asked(requests[1])).not.toContain("zoom");
    expect(read("tv.conf")).toBe("input: hdmi\nvolume: 9\nzoom: 1\n");
  });

  test("of one line keep its indent", async () => {
    const { read } = await runJob("Turn sound off in a.yml.", { "a.yml": "tv:\n  sound: on\n" }, [
      "sound: off",
      " off",
    ]);
    expect(read("a.yml")).toBe("tv:\n  sound: off\n");
  });

  test("of only the new line become an append", async () => {
    const { read } = await runJob("Add mute: no to tv.conf.", files, ["mute: no"]);
    expect(read("tv.conf")).toBe(`${files["tv.conf"]}mute: no\n`);
  });

  test("end at the file's last line, even inside a token", async () => {
    const { read } = await runJob("Set the volume in tv.conf to 9.", files, ["input: hdmi\nvolume: 9\nzoom: 1\nmute"]);
    expect(read("tv.conf")).toBe("input: hdmi\nvolume: 9\nzoom: 1\n");
  });

  test("that all do harm fail the run, and leave the file", async () => {
    const { read, stop } = await runJob("Set the volume in tv.conf to 9.", files, [
      "volume: 9",
      " 4",
      " it",
      "zoom: 9",
    ]);
    expect(stop).toMatchObject({ why: "failed", reason: expect.stringContaining("none was saved") });
    expect(read("tv.conf")).toBe(files["tv.conf"]);
  });

  test.each([
    ["volume: 9", "input: hdmi\nvolume: 9\nzoom: 1\n"],
    ["volume: 5", files["tv.conf"]],
  ])("that change nothing end with the line quoted, and %s is saved only if it was asked for", async (line, saved) => {
    const script = [files["tv.conf"], " 4", "volume: 4", line];
    const { read } = await runJob("Set the volume in tv.conf to 9.", files, script);
    expect(read("tv.conf")).toBe(saved);
  });

  test("drop the one line that is meant, when the model puts another in its place", async () => {
    const list = { "a.txt": "rice\n  oat milk\neggs\n" };
    const { read } = await runJob("Remove the line about milk from a.txt.", list, ["rice\nbread\neggs"]);
    expect(read("a.txt")).toBe("rice\neggs\n");
  });

  test("do not make a file that was said to be there", async () => {
    const { read, stop } = await runJob("Change the volume to 9 in radio.conf.", files, [" edit"]);
    expect(stop.answer).toBe("The file radio.conf does not exist.");
    expect(() => read("radio.conf")).toThrow("ENOENT");
  });

  test("leave the rest of a task with two files to the model", async () => {
    const script = [" edit", "a.conf", "x: 2", calling("write_file", { path: "b.conf", content: "y: 3\n" })];
    const both = { "a.conf": "x: 1\n", "b.conf": "y: 1\n" };
    const { read } = await runJob("Set x to 2 in a.conf and y to 3 in b.conf.", both, script);
    expect([read("a.conf"), read("b.conf")]).toEqual(["x: 2\n", "y: 3\n"]);
  });

  test.each([
    ["unchanged", "a\nb\n", "a\nb", "Set a to c."],
    ["broken", '{"a": 1}', '{"a": 2', "Set a to 2."],
    ["lost", '{"a": 1, "b": 2}', '{"a": 2}', "Set a to 2."],
    ["lost", "March: 310\n", "Bill: 2025-03\n", "Change the 2025 bills."],
    [undefined, "draft\n", "final\n", "Set it to final."],
    ["invented", "pear\nfig\n", "fig\nkiwi\n", "Sort the lines."],
    ["shuffled", "Ann,alto\nBo,bass\nCy,alto\n", "Cy,alto\nBo,tenor\nAnn,alto\n", "Move Bo to tenor."],
    ["shuffled", "a: 1\nb: 1\nc: 1\n", "c: 1\nb: 2\na: 1\n", "Set b to 2."],
    [undefined, "Oslo\nRome\n", "Oslo\nBern\nRome\n", "Bern comes after Oslo."],
    ["invented", "Oslo\nRome\n", "Oslo\nBern\nLima\nRome\n", "Bern comes after Oslo."],
    ["stray", "loud = 1\nfast = 1\n", "loud = 0\nfast = 0\n", "Turn loud off."],
    [undefined, "loud = 1\nfast = 1\n", "loud = 0\nfast = 1\n", "Turn loud off."],
  ])("find the fault %s", (fault, old, text, task) => {
    expect(faultOf(old, text, { task })).toBe(fault);
  });
});

describe("substitutions", () => {
  const pair = "load` with `fetch`.";

  test("rename a word in every file that has it", async () => {
    const files = { "a.py": "def load(): pass\n", "b.py": "load()\nload()\n" };
    const { read } = await runJob("Rename the function load to fetch.", files, [pair]);
    expect([read("a.py"), read("b.py")]).toEqual(["def fetch(): pass\n", "fetch()\nfetch()\n"]);
  });

  test("reach past the definition when the model names it with its keyword", async () => {
    const code = { "a.py": "class Box: pass\n", "b.py": "from a import Box\n" };
    const { read } = await runJob("Rename the class Box to Crate.", code, ["class Box` with `class Crate`"]);
    expect([read("a.py"), read("b.py")]).toEqual(["class Crate: pass\n", "from a import Crate\n"]);
  });

  test("never cut into a longer word", async () => {
    const { read } = await runJob("Rename the function load to fetch.", { "a.py": "load()\nupload()\n" }, [pair]);
    expect(read("a.py")).toBe("fetch()\nupload()\n");
  });
});

describe("triage", () => {
  const files = { "tv.conf": "input: hdmi\nvolume: 4\n" };

  test("has the model name a job that no verb gives away, under a prefix that holds nothing of the user's", async () => {
    const { read, requests } = await runJob("tv.conf needs volume 9", files, [" edit", "input: hdmi\nvolume: 9"]);
    expect(requests[0].messages[0].content).not.toContain("tv.conf");
    expect(read("tv.conf")).toBe("input: hdmi\nvolume: 9\n");
  });

  test.each([" edit", " delete"])("does not act on%s when no file is named", async (kind) => {
    const { requests, read } = await runJob("that volume is a bit much", files, [kind, "Which volume?"]);
    expect(requests.map(sawTools)).toEqual([false, true]);
    expect(read("tv.conf")).toBe(files["tv.conf"]);
  });

  test("cannot turn a question into a change", async () => {
    const script = [" edit", " volume is 4."];
    const { stop } = await runJob("Sorry, what is the volume in tv.conf?", { "tv.conf": "volume: 4\n" }, script);
    expect(stop.answer).toBe("The volume is 4.");
  });

  test("a polite request is no question", async () => {
    const { read } = await runJob("Could you jot eggs in list.txt?", {}, [" create", "eggs"]);
    expect(read("list.txt")).toBe("eggs\n");
  });
});

describe("questions", () => {
  test("pass over a word that finds only the same heading in every file", async () => {
    const notes = Object.fromEntries(
      ["a", "b", "c", "d", "Ida: paint"].map((line, at) => [`${at}.md`, `Meetings\n${line}\n`]),
    );
    const { requests } = await runJob("Who, in the meetings, said paint?", notes, ["meetings", " person is Ida."]);
    expect(asked(requests[1])).toContain("Ida: paint");
  });

  test("try their own words when the model's finds nothing, and read the short file that has one", async () => {
    const shelf = Object.fromEntries(
      ["fan", "iron", "kettle", "lamp", "radio"].map((name, at) => [`${at}.txt`, `${name}\ncode ${at}\n`]),
    );
    const { requests } = await runJob("What number has my kettle?", shelf, ["number", " code is 2."]);
    expect(asked(requests[1])).toContain("kettle\ncode 2");
  });

  test.each([
    ["Who cooks on Friday in rota.csv?", false],
    ["Who cooks on the day before Friday in rota.csv?", true],
  ])("see a table's other rows only if they may need them: %s", async (question, seesAll) => {
    const { requests } = await runJob(question, { "rota.csv": "day,cook\nThursday,Ida\nFriday,Jon\n" }, [" cook."]);
    expect(asked(requests[0])).toContain("Friday,Jon");
    expect(asked(requests[0]).includes("Ida")).toBe(seesAll);
  });

  test("are answered from the files, which cannot close their own block", async () => {
    const { requests, stop } = await runJob("Who is in a.md?", { "a.md": "```\nIda\n```\n" }, [" name is Ida."]);
    expect(asked(requests[0])).toContain("````markdown\n```\nIda\n```\n````");
    expect(stop.answer).toBe("The name is Ida.");
  });

  test("about a missing file are not put to the model, which would make an answer up", async () => {
    expect((await runJob("What is in gone.txt?", { "a.txt": "" }, [])).stop.answer).toBe(
      "The file gone.txt does not exist.",
    );
  });

  test("about a long file are searched for", async () => {
    const files = { "big.log": `${"line\n".repeat(9000)}halt 7\n` };
    const { requests } = await runJob("What follows halt in big.log?", files, ["halt", " number 7."]);
    expect(asked(requests[1])).toContain("big.log:9001: halt 7");
  });
});

describe("commands", () => {
  test("a failing test is run, its source is mended, and it is run again", async () => {
    const files = {
      "two.mjs": "export const two = 3;\n",
      "check.mjs": 'import { two } from "./two.mjs";\nif (two !== 2) throw new Error("not two");\n',
    };
    const { callsOf, requests, read, stop } = await runJob("Make `node check.mjs` pass.", files, [
      "export const two = 2;",
    ]);
    expect(callsOf("turn.finished").map(({ name }) => name)).toEqual(["run_command", "write_file", "run_command"]);
    expect(asked(requests[0])).toContain("Error: not two");
    expect({ check: read("check.mjs"), why: stop.why }).toEqual({ check: files["check.mjs"], why: "answered" });
  });

  test.each([
    ["Copy a.txt to b.txt.", ["mv a.txt b.txt", " a.txt b.txt"], "cp a.txt b.txt"],
    ["Move a.txt to b.txt.", ["rm a.txt", " a.txt b.txt"], "mv a.txt b.txt"],
    ["Move a.txt into the old folder.", ["mv a.txt old"], "mkdir -p old && mv a.txt old"],
  ])("%s loses no file", async (task, script, command) => {
    const { callsOf } = await runJob(task, { "a.txt": "a" }, script);
    expect(callsOf("turn.finished")).toMatchObject([{ arguments: { command } }]);
  });

  test("a name with a space is quoted for the model", async () => {
    const { read } = await runJob("Rename my cv.txt to b.txt.", { "my cv.txt": "a" }, [" b.txt"]);
    expect(read("b.txt")).toBe("a");
  });

  test("a short output is the answer as it stands", async () => {
    const { stop } = await runJob("Run n.js and tell me the number.", { "n.js": "console.log(String(6 * 7));\n" }, [
      "",
    ]);
    expect(stop.answer).toBe("Ran `node n.js`:\n42");
  });

  test("a sum is left to a program, whose quotes stay its own", async () => {
    const files = { "a.csv": "day,km\nmon,5\ntue,7\n" };
    const { callsOf } = await runJob("Add up km in a.csv.", files, ["\nprint('km', sum(values))"], { yes: false });
    expect(callsOf("turn.finished")[0].arguments.command).toMatch(
      /^python3 -c '.*row\["km"\].*print\('\\''km'\\'', sum\(values\)\)'$/s,
    );
  });
});

describe("removals", () => {
  const paths = ["out/a.wav", "out/b c.wav", "out/d.wav", "out/notes.txt", "e.wav"];
  const files = Object.fromEntries(paths.map((path) => [path, "x"]));

  // The model names every file that there is, as the reference model does.
  test.each([
    ["Delete the .wav files, but keep d.wav.", ["out/a.wav", "out/b c.wav"]],
    ["Delete the wav files in out except a.wav, d.wav and e.wav.", ["out/b c.wav"]],
    ["Delete all files in out except a.wav and the notes.", ["out/b c.wav", "out/d.wav"]],
    ["Delete all files in out but keep e.wav.", ["out/a.wav", "out/b c.wav", "out/d.wav", "out/notes.txt"]],
    ["Delete all files except the best ones.", []],
    ["Delete the empty files in out except a.wav.", []],
  ])("%s", async (task, gone) => {
    const { read } = await runJob(task, files, [paths.join("\n")]);
    for (const path of paths)
      if (gone.includes(path)) expect(() => read(path)).toThrow("ENOENT");
      else expect(read(path)).toBe("x");
  });
});
