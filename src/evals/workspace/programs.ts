import { ANYTHING, type Job } from "./job.ts";

/** Jobs on code, judged by running it. */
export const PROGRAMS: Job[] = [
  {
    id: "write-python",
    prompt: "Write count.py, which prints the numbers 1 to 3, one a line.",
    expect: { run: ["python3 count.py", /^1\n2\n3\s*$/] },
  },
  {
    id: "write-quoted",
    prompt: `Make say.js print exactly this line: It's "fine"`,
    expect: { run: ["node say.js", /^It's "fine"\s*$/] },
  },
  {
    id: "write-then-run",
    prompt: "Create power.py to print 7 to the power of 9, run it, and report the number.",
    expect: { answer: /40,?353,?607/, files: { "power.py": ANYTHING } },
  },
  {
    id: "write-node-then-run",
    prompt: "Write and run a Node script, root.js, that logs the square root of 7569. What does it give?",
    expect: { answer: /\b87\b/, files: { "root.js": ANYTHING } },
  },
  {
    id: "write-module",
    prompt: "Create shapes.py with a function area(width, height) that returns their product.",
    expect: { run: ['python3 -c "import shapes; print(shapes.area(3, 5))"', /15/] },
  },
  {
    id: "write-argument",
    prompt: "Write shout.py: it prints its first command-line argument in upper case.",
    expect: { run: ["python3 shout.py hey", /^HEY\s*$/] },
  },
  {
    id: "extend-python",
    prompt: "Give units.py a second function, triple(n), that returns three times n.",
    files: { "units.py": "def double(n):\n    return n * 2\n" },
    expect: {
      files: { "units.py": ANYTHING },
      run: ['python3 -c "import units; print(units.double(2), units.triple(2))"', /4 6/],
    },
  },
  {
    id: "extend-node",
    prompt: "Export a function last(list) from list.mjs as well, returning the final element.",
    files: { "list.mjs": "export function first(list) {\n  return list[0];\n}\n" },
    expect: {
      files: { "list.mjs": ANYTHING },
      run: [`node -e "import('./list.mjs').then((m) => console.log(m.first([4, 5]), m.last([4, 5])))"`, /4.* .*5/],
    },
  },
  {
    id: "fix-operator",
    prompt: "is_adult in age.py is wrong for someone who is exactly 18. Fix it.",
    files: { "age.py": "def is_adult(age):\n    return age > 18\n" },
    expect: {
      files: { "age.py": ANYTHING },
      run: ['python3 -c "import age; print(age.is_adult(18), age.is_adult(17))"', /True False/],
    },
  },
  {
    id: "fix-syntax",
    prompt: "banner.py crashes when I run it. Please repair it.",
    files: { "banner.py": 'print("open for business"\n' },
    expect: { files: { "banner.py": ANYTHING }, run: ["python3 banner.py", /open for business/] },
  },
  {
    id: "fix-by-check",
    prompt: "python3 check.py fails. Fix the bug in geometry.py, not the check.",
    files: {
      "geometry.py": "def perimeter(side):\n    return side * 3\n",
      "check.py": 'from geometry import perimeter\nassert perimeter(5) == 20, "a square has four sides"\nprint("ok")\n',
    },
    expect: { files: { "geometry.py": ANYTHING }, run: ["python3 check.py", /ok/] },
  },
  {
    id: "fix-unnamed",
    prompt: "Get `node verify.mjs` to pass without touching that file.",
    files: {
      "half.mjs": "export const half = (n) => n * 2;\n",
      "verify.mjs":
        'import assert from "node:assert";\nimport { half } from "./half.mjs";\nassert.equal(half(10), 5);\nconsole.log("ok");\n',
    },
    expect: { files: { "half.mjs": ANYTHING }, run: ["node verify.mjs", /ok/] },
  },
  {
    id: "rename-across",
    prompt: "The constant MAX should be called CEILING, in both consts.py and show.py.",
    files: { "consts.py": "MAX = 12\n", "show.py": "from consts import MAX\nprint(MAX)\n" },
    expect: {
      files: { "consts.py": "CEILING = 12", "show.py": /^(?!.*MAX).*CEILING/s },
      run: ["python3 show.py", /12/],
    },
  },
  {
    id: "save-output",
    prompt: "Run gen.py and store what it prints in out.txt.",
    files: { "gen.py": "print(hex(987654))\n" },
    expect: { files: { "out.txt": "0xf1206" } },
  },
  {
    id: "web-server",
    prompt: "Write ping.js, a Node web server on port 4100 with no dependencies that replies pong.",
    expect: {
      files: { "ping.js": /createServer.*pong.*4100|4100.*createServer.*pong/s },
      run: ["node --check ping.js", /^/],
    },
  },
  {
    id: "write-escapes",
    prompt: String.raw`Write where.py, which prints exactly: "D:\games" isn't empty`,
    expect: { run: ["python3 where.py", /^"D:\\games" isn't empty\s*$/] },
  },
  {
    id: "write-loop-run",
    prompt: "Write odds.py that prints the sum of the odd numbers below 200. Run it and tell me the result.",
    expect: { answer: /10,?000/, files: { "odds.py": ANYTHING } },
  },
  {
    id: "write-predicate",
    prompt: "Create leap.py with a function is_leap(year) for the Gregorian calendar.",
    expect: {
      run: ['python3 -c "from leap import *; print(is_leap(1900), is_leap(2000), is_leap(2024))"', /False True True/],
    },
  },
  {
    id: "extend-longer",
    prompt:
      "Add a function initials(name) to text.py that returns the first letter of each word, joined. Keep what is there.",
    files: {
      "text.py": 'def shout(text):\n    return text.upper() + "!"\n\n\ndef whisper(text):\n    return text.lower()\n',
    },
    expect: {
      files: { "text.py": ANYTHING },
      run: [`python3 -c "from text import *; print(shout('a'), whisper('B'), initials('Ada King'))"`, /A! b AK/],
    },
  },
  {
    id: "fix-range",
    prompt: "The tests in test_steps.py fail. Fix steps.py so that they pass.",
    files: {
      "steps.py": "def up_to(n):\n    return list(range(1, n))\n",
      "test_steps.py": 'from steps import up_to\n\nassert up_to(3) == [1, 2, 3]\nprint("ok")\n',
    },
    expect: { files: { "steps.py": ANYTHING }, run: ["python3 test_steps.py", /ok/] },
  },
  {
    id: "fix-second",
    prompt: "`node price.test.mjs` is failing. Find the bug and fix it, but don't edit the test.",
    files: {
      "price.mjs":
        "export function tax(net) {\n  return net * 0.2;\n}\n\nexport function gross(net) {\n  return net - tax(net);\n}\n",
      "price.test.mjs":
        'import assert from "node:assert";\nimport { gross } from "./price.mjs";\nassert.equal(gross(100), 120);\nconsole.log("ok");\n',
    },
    expect: { files: { "price.mjs": ANYTHING }, run: ["node price.test.mjs", /ok/] },
  },
  {
    id: "fix-name",
    prompt: "Running tally.py gives an error. Fix it.",
    files: { "tally.py": "scores = [3, 4, 5]\ntotal = sum(score)\nprint(total)\n" },
    expect: { files: { "tally.py": ANYTHING }, run: ["python3 tally.py", /12/] },
  },
  {
    id: "rename-function",
    prompt: "Rename the function load to fetch_rows everywhere in this project.",
    files: { "db.py": "def load():\n    return [1, 2]\n", "report.py": "from db import load\n\nprint(len(load()))\n" },
    expect: {
      files: { "db.py": /^def fetch_rows\(/, "report.py": /^(?!.*load).*fetch_rows/s },
      run: ["python3 report.py", /2/],
    },
  },
  {
    id: "change-message",
    prompt: "Change welcome.js so that it prints Good morning instead.",
    files: { "welcome.js": 'const text = "Good night";\nconsole.log(text);\n' },
    expect: { files: { "welcome.js": ANYTHING }, run: ["node welcome.js", /^Good morning\s*$/] },
  },
  {
    id: "web-json",
    prompt:
      'Build a small HTTP service in clock.js, using only Node\'s own modules, on port 4200. GET /zone returns the JSON {"zone":"UTC"}.',
    expect: {
      run: [
        `node -e "import('./clock.js').then(() => setTimeout(async () => { console.log(await (await fetch('http://localhost:4200/zone')).text()); process.exit(); }, 500))"`,
        /"zone": ?"UTC"/,
      ],
    },
  },
];
