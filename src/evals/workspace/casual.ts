import { ANYTHING, type Job } from "./job.ts";

const THINGS = ["Kettle", "Toaster", "Drill", "Dehumidifier", "Monitor", "Blender"];
const RECEIPTS = Object.fromEntries(
  THINGS.map((thing, at) => [
    `receipts/r${110 + at}.txt`,
    `Item: ${thing}\nShop: Harlow\nSerial: QX-${5821 + 7 * at}\n`,
  ]),
);
const BACKUP = Array.from({ length: 900 }, (_, at) => (at === 571 ? "FAILED regatta.mov" : `copied scan${at}.pdf`));

/** Requests as people word them, with no verb that gives the kind of job away. */
export const CASUAL: Job[] = [
  {
    id: "casual-list",
    prompt: "Going camping! Could you jot down tent, stove and matches in trip/packing.md, one per line?",
    expect: { files: { "trip/packing.md": /tent.*\n.*stove.*\n.*matches/i } },
  },
  {
    id: "casual-rota",
    prompt: "who's closing on thursday? it's in the rota",
    files: { "rota.csv": "day,opening,closing\nTuesday,Tariq,Bea\nThursday,Tariq,Oksana\nFriday,Oksana,Bea\n" },
    expect: { answer: /Oksana/ },
  },
  {
    id: "casual-serial",
    prompt: "Dig up the serial number of the dehumidifier for me.",
    files: RECEIPTS,
    expect: { answer: /QX-5842/ },
  },
  {
    id: "casual-log",
    prompt: "Last night's backup had one failure. Look through backup.log and tell me which file it choked on.",
    files: { "backup.log": BACKUP.join("\n") },
    expect: { answer: /regatta/ },
  },
  {
    id: "casual-typo",
    prompt: 'Oops, I misspelled "Friday" somewhere in reply.txt. Would you mind correcting it?',
    files: { "reply.txt": "Thank you for your order.\nIt should be with you by Firday.\n" },
    expect: { files: { "reply.txt": "Thank you for your order.\nIt should be with you by Friday." } },
  },
  {
    id: "casual-member",
    prompt: "We have a new alto, Lucia. Put her at the bottom of choir.csv.",
    files: { "choir.csv": "name,voice\nTom,bass\nGreta,soprano\n" },
    expect: { files: { "choir.csv": /^name,voice\nTom,bass\nGreta,soprano\nLucia,alto\s*$/i } },
  },
  {
    id: "casual-filing",
    prompt: "Tidy up a bit: the 2025 bills should go into a folder named old.",
    files: { "bill-2025-03.txt": "March: 310\n", "bill-2026-01.txt": "January: 420\n" },
    expect: { files: { "bill-2025-03.txt": null, "old/bill-2025-03.txt": "March: 310" } },
  },
  {
    id: "casual-name",
    prompt: "calc is a terrible name for that function. Call it net_price everywhere.",
    files: {
      "prices.py": "def calc(gross):\n    return gross - 5\n\n\ndef calc_tax(gross):\n    return gross // 10\n",
      "till.py": "from prices import calc, calc_tax\n\nprint(calc(40), calc_tax(40))\n",
    },
    expect: { files: { "prices.py": /def net_price/, "till.py": ANYTHING }, run: ["python3 till.py", /35 4/] },
  },
  {
    id: "casual-test",
    prompt: "python3 test_post.py is failing. The test is right, so sort out the code.",
    files: {
      "post.py": "def postage(total):\n    if total > 50:\n        return 0\n    return 4\n",
      "test_post.py": "from post import postage\n\nassert postage(50) == 0, '50 or more ships free'\nprint('ok')\n",
    },
    expect: { files: { "post.py": ANYTHING }, run: ["python3 test_post.py", /ok/] },
  },
  {
    id: "casual-prune",
    prompt: "Delete everything in exports except final.csv.",
    files: {
      "exports/try1.csv": "a,1\n",
      "exports/scratch.txt": "hmm\n",
      "exports/final.csv": "a,3\n",
      "source.csv": "a,0\n",
    },
    expect: { files: { "exports/try1.csv": null, "exports/scratch.txt": null } },
  },
  {
    id: "casual-thin-out",
    prompt: "Get rid of the .wav files, but keep take3.wav.",
    files: { "take1.wav": "1", "take2.wav": "2", "take3.wav": "3", "lyrics.txt": "la\n" },
    expect: { files: { "take1.wav": null, "take2.wav": null } },
  },
  {
    id: "casual-publish",
    prompt: "The sourdough post is ready, shift it from drafts over to published.",
    files: {
      "drafts/sourdough.md": "# Sourdough\n",
      "drafts/pickles.md": "# Pickles\n",
      "published/jam.md": "# Jam\n",
    },
    expect: { files: { "drafts/sourdough.md": null, "published/sourdough.md": "# Sourdough" } },
  },
  {
    id: "casual-absent",
    prompt: "Change the retry count to 8 in the existing uploader.conf.",
    files: { "player.conf": "volume = 6\nshuffle = on\n" },
    expect: { answer: /\b(?:no|not|missing)\b|n't/i, files: { "uploader.conf": null } },
  },
  {
    id: "casual-subtitles",
    prompt: "how many .srt files are in the subs folder",
    files: Object.fromEntries(
      [..."abcdefghijklm"].flatMap((part) => [
        [`subs/${part}.srt`, "Hello\n"],
        [`subs/${part}.vtt`, "Hello\n"],
      ]),
    ),
    expect: { answer: /\b13\b/ },
  },
  {
    id: "casual-argument",
    prompt: "What does savings.py print if you give it 18 as the argument?",
    files: { "savings.py": "import sys\n\nprint(int(1000 * 1.02 ** int(sys.argv[1])))\n" },
    expect: { answer: /1428/ },
  },
  {
    id: "casual-tick",
    prompt: "just rang the dentist, tick that off in chores.md",
    files: { "chores.md": "- [x] Water the ferns\n- [ ] Ring the dentist\n- [ ] Ring grandma\n" },
    expect: { files: { "chores.md": "- [x] Water the ferns\n- [x] Ring the dentist\n- [ ] Ring grandma" } },
  },
  {
    id: "casual-stop",
    prompt: "The bus now also calls at Mill Lane, right after Corn Exchange. Could you update route.txt?",
    files: { "route.txt": "Station Square\nCorn Exchange\nInfirmary\n" },
    expect: { files: { "route.txt": "Station Square\nCorn Exchange\nMill Lane\nInfirmary" } },
  },
];
