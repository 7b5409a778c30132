import { once } from "node:events";
import { expect, test } from "vitest";
import { SharedModel } from "../../src/app/shared-model.ts";

const { signal } = new AbortController();
const generateEvents = (model, signal) => Array.fromAsync(model.generate({ messages: [], tools: [] }, signal));

/** A model named "hung-open" never opens, and one named "hung" never responds. */
function createSharedModel(log = []) {
  const hang = async (signal) => {
    if (!signal.aborted) await once(signal, "abort");
    signal.throwIfAborted();
  };
  return new SharedModel(async ({ model: name }, signal) => {
    if (name === "hung-open") await hang(signal);
    return {
      info: { name },
      async *generate(_, signal) {
        if (name === "hung") await hang(signal);
        yield name;
      },
      [Symbol.asyncDispose]: async () => void log.push(`unload ${name}`),
    };
  });
}

test.each([{ model: "hung-open", url: "http://a" }, { model: "hung", url: "http://a" }, { model: "hung" }])(
  "%j blocks no other server",
  async (settings) => {
    await using shared = createSharedModel();
    const controller = new AbortController();
    const hung = shared.open(settings, controller.signal).then((model) => generateEvents(model, controller.signal));
    await new Promise(setImmediate);
    const others = [{ model: "other", url: "http://b" }, ...(settings.url ? [{ model: "other" }] : [])];
    for (const other of others)
      expect(await generateEvents(await shared.open(other, signal), signal)).toEqual(["other"]);
    controller.abort();
    await expect(hung).rejects.toBe(controller.signal.reason);
  },
);

test("an idle embedded model is unloaded when a server's model is opened, and reloaded on demand", async () => {
  const log = [];
  await using shared = createSharedModel(log);
  const embedded = await shared.open({ model: "file" }, signal);
  await shared.open({ model: "served", url: "http://a" }, signal);
  expect(log).toEqual(["unload file"]);
  expect(await generateEvents(embedded, signal)).toEqual(["file"]);
});
