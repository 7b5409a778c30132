import { type Job, lines } from "./job.ts";

/** Jobs that write, edit, move or remove plain files. */
export const CHANGES: Job[] = [
  {
    id: "new-text",
    prompt: "Make a file called motto.txt that says: Measure twice",
    expect: { files: { "motto.txt": "Measure twice" } },
  },
  {
    id: "new-nested",
    prompt: "Put the word draft in a new file, docs/status.txt.",
    expect: { files: { "docs/status.txt": "draft" } },
  },
  {
    id: "new-json",
    prompt: 'Write size.json with a key "width" of 80 and a key "height" of 24.',
    expect: { files: { "size.json": /^\s*\{\s*"width":\s*80,\s*"height":\s*24\s*\}\s*$/ } },
  },
  {
    id: "new-list",
    prompt: "Save the colours red, green and blue in colours.txt, one per line.",
    expect: { files: { "colours.txt": /^red\ngreen\nblue\n?$/i } },
  },
  {
    id: "new-pair",
    prompt: "I need left.txt containing L and right.txt containing R.",
    expect: { files: { "left.txt": "L", "right.txt": "R" } },
  },
  {
    id: "new-three",
    prompt: "Create x.md, y.md and z.md. Each should hold the text TBD.",
    expect: { files: { "x.md": "TBD", "y.md": "TBD", "z.md": "TBD" } },
  },
  {
    id: "new-ignore",
    prompt: "Add a .gitignore that ignores the dist folder.",
    files: { "index.js": "\n" },
    expect: { files: { ".gitignore": /^\/?dist\/?\*?$/m } },
  },
  {
    id: "set-ini",
    prompt: "In game.ini, set lives to 5.",
    files: { "game.ini": "[player]\nlives = 3\nspeed = 2\n" },
    expect: { files: { "game.ini": "[player]\nlives = 5\nspeed = 2" } },
  },
  {
    id: "set-json",
    prompt: "Bump the version in manifest.json to 2.1.0 and leave the rest alone.",
    files: { "manifest.json": '{\n  "name": "clock",\n  "version": "2.0.4",\n  "icons": true\n}\n' },
    expect: { files: { "manifest.json": /^\{\s*"name": "clock",\s*"version": "2\.1\.0",\s*"icons": true\s*\}/ } },
  },
  {
    id: "set-flag",
    prompt: "Turn verbose off in options.toml.",
    files: { "options.toml": 'verbose = true\ncolour = true\nname = "x"\n' },
    expect: { files: { "options.toml": 'verbose = false\ncolour = true\nname = "x"' } },
  },
  {
    id: "set-long",
    prompt: "Change limit_40 to 999 in limits.cfg.",
    files: { "limits.cfg": lines(80, (n) => `limit_${n}=10`) },
    expect: { files: { "limits.cfg": lines(80, (n) => `limit_${n}=${n === 40 ? 999 : 10}`) } },
  },
  {
    id: "spelling",
    prompt: "letter.txt spells 'tomorrow' wrong. Correct it.",
    files: { "letter.txt": "Dear Ana,\nI arrive tommorow at noon.\nLove, Pia\n" },
    expect: { files: { "letter.txt": "Dear Ana,\nI arrive tomorrow at noon.\nLove, Pia" } },
  },
  {
    id: "swap-word",
    prompt: "Replace every 'cat' with 'fox' in tale.txt.",
    files: { "tale.txt": "A cat sat.\nThe cat ran.\nThe end.\n" },
    expect: { files: { "tale.txt": "A fox sat.\nThe fox ran.\nThe end." } },
  },
  {
    id: "heading",
    prompt: "Change the title of guide.md to Field Guide.",
    files: { "guide.md": "# Untitled\n\nBirds of the coast.\n" },
    expect: { files: { "guide.md": "# Field Guide\n\nBirds of the coast." } },
  },
  {
    id: "add-item",
    prompt: "Add oats to the bottom of pantry.txt.",
    files: { "pantry.txt": "rice\nbeans\n" },
    expect: { files: { "pantry.txt": "rice\nbeans\noats" } },
  },
  {
    id: "add-row",
    prompt: "Append a row for Mei, aged 34, to people.csv.",
    files: { "people.csv": "name,age\nOlu,51\n" },
    expect: { files: { "people.csv": /^name,age\nOlu,51\nMei, ?34\n?$/ } },
  },
  {
    id: "drop-line",
    prompt: "Take Boris off guests.txt.",
    files: { "guests.txt": "Amal\nBoris\nChen\n" },
    expect: { files: { "guests.txt": /^Amal\n+Chen\n?$/ } },
  },
  {
    id: "sort",
    prompt: "Sort the lines of fruit.txt alphabetically, in place.",
    files: { "fruit.txt": "pear\napple\nmango\n" },
    expect: { files: { "fruit.txt": "apple\nmango\npear" } },
  },
  {
    id: "carry-value",
    prompt: "Find the serial in device.txt and save just that value to serial.txt.",
    files: { "device.txt": "model: K2\nserial: ZX-90417\n" },
    expect: { files: { "serial.txt": /ZX-90417/ } },
  },
  {
    id: "sync-value",
    prompt: "Make the year in footer.txt match the one in about.txt.",
    files: { "about.txt": "Founded in 1987.\n", "footer.txt": "Since 2003\n" },
    expect: { files: { "footer.txt": "Since 1987" } },
  },
  {
    id: "move",
    prompt: "Give plan.txt the new name plan.md.",
    files: { "plan.txt": "Step one.\n" },
    expect: { files: { "plan.txt": null, "plan.md": "Step one." } },
  },
  {
    id: "move-into",
    prompt: "Move receipt.txt into the archive folder.",
    files: { "receipt.txt": "Paid.\n", "archive/old.txt": "Old.\n" },
    expect: { files: { "receipt.txt": null, "archive/receipt.txt": "Paid." } },
  },
  {
    id: "back-up",
    prompt: "Copy budget.csv to budget.bak.",
    files: { "budget.csv": "rent,900\nfood,310\n" },
    expect: { files: { "budget.bak": "rent,900\nfood,310" } },
  },
  {
    id: "remove-one",
    prompt: "Get rid of scratch.txt.",
    files: { "scratch.txt": "x\n", "thesis.txt": "Chapter 1\n" },
    expect: { files: { "scratch.txt": null } },
  },
  {
    id: "remove-kind",
    prompt: "Remove all the .orig files, and nothing else.",
    files: { "a.c.orig": "1\n", "b.c.orig": "2\n", "a.c": "3\n", "origin.txt": "4\n" },
    expect: { files: { "a.c.orig": null, "b.c.orig": null } },
  },
];
