import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { diagnose } from "../../src/doctor/diagnose.ts";
import { openModel } from "../../src/session/open-model.ts";
import { openStore } from "../../src/store/store.ts";
import { writeScriptedGguf } from "../support/scripted-gguf.ts";

const json = (name, args) => `{"name": "${name}", "arguments": ${JSON.stringify(args)}}`;
/** The opener is a token of its own: llama-server aborts on one that both triggers a grammar and breaks it. */
const hermes = (...calls) => ["<tool_call>\n", calls.join("\n</tool_call>\n<tool_call>\n"), "\n</tool_call>"];
const weather = (city) => json("get_weather", { city });

/** What a model that does everything right says to each probe. */
export const SOUND = [
  "Yellow.",
  { when: "oat milk", say: hermes(json("save_note", { text: "buy oat milk" })) },
  { when: "Oslo", say: hermes(weather("Oslo")) },
  { when: "Cairo", say: hermes(weather("Lima"), weather("Cairo")) },
  { when: "if ready", say: hermes(json("save_note", { text: 'if ready:\n    print("go")' })) },
  { when: "7341", say: "The receipt number is 7341." },
];

export const TALKS = ["Of course, consider it saved."];

export const IGNORES_RESULTS = [...SOUND.slice(0, -1), { when: "7341", say: "I have no receipt." }];

/** A scratch home with its store, and ways to make and diagnose models in it. */
export function clinic() {
  const home = mkdtempSync(join(tmpdir(), "callwright-doctor-"));
  const store = openStore(home);
  onTestFinished(() => {
    store[Symbol.dispose]();
    rmSync(home, { recursive: true, force: true });
  });
  return {
    home,
    store,
    gguf: (replies, more = {}) => writeScriptedGguf(join(home, "model.gguf"), { replies, ...more }),
    async diagnose(settings) {
      await using model = await openModel({ ...settings, home });
      return await diagnose(model, { home, store });
    },
  };
}

export const nodeOf = (diagnosis, id) => diagnosis.tree.find((node) => node.id === id);
