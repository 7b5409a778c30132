import * as fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "../../src/parse/index.ts";
import { hostileReplies } from "./hostile.ts";
import { FORMATS, quotedFormats, RAW_FORMATS, STRING_DAMAGE, strippedGemma } from "./render.ts";
import { SOURCES } from "./sources.ts";
import { callsOf, stream, TOOLS } from "./support.ts";

const check = (property, numRuns = 400) => fc.assert(property, { seed: 20270105, numRuns });
const place = fc.noBias(fc.nat(1e6));
const oneOf = (table) => fc.constantFrom(...Object.keys(table));

const excerpt = (maxLines) =>
  fc.tuple(fc.constantFrom(...SOURCES), place, fc.integer({ min: 1, max: maxLines }), fc.constantFrom("", "\n")).map(
    ([lines, at, count, end]) =>
      lines
        .slice(at % lines.length)
        .slice(0, count)
        .join("\n")
        .slice(0, 1500) + (maxLines > 1 ? end : ""),
  );

const callOf = (name, fields, requiredKeys) =>
  fc.tuple(fc.record(fields, { requiredKeys }), fc.boolean()).map(([args, reversed]) => {
    const entries = Object.entries(args);
    return [name, Object.fromEntries(reversed ? entries.toReversed() : entries)];
  });

const range = fc.record({ from: fc.integer(), label: excerpt(1) }, { noNullPrototype: true });
const call = fc.oneof(
  callOf(
    "save",
    { file: fc.constantFrom("a.txt", "007", "true"), body: excerpt(20), note: excerpt(1), force: fc.boolean() },
    ["file", "body"],
  ),
  callOf("shell", { line: excerpt(2), cwd: fc.constant("src"), seconds: fc.nat() }, ["line"]),
  callOf("db.find-rows", { ratio: fc.constantFrom(null, -2.5, 1e-7), ranges: fc.array(range, { maxLength: 2 }) }, []),
);
const calls = fc.uniqueArray(call, { minLength: 1, maxLength: 3, selector: ([name]) => name });
const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1, maxLength: 4 });

function expectMeantOrProblem(reply, meant) {
  const reading = parse(reply, { tools: TOOLS });
  for (const found of callsOf(reading)) expect(meant).toContainEqual(found);
  if (!reading.problems.length) expect(callsOf(reading)).toEqual(meant);
  return reading.problems.length === 0;
}

test.each(Object.keys(FORMATS))("%s gives back the calls byte for byte, in any chunks", (format) =>
  check(
    fc.property(calls, sizes, (meant, chunks) => {
      const { reading, text } = stream(FORMATS[format](meant), chunks);
      expect([callsOf(reading), reading.problems, text.trim()]).toEqual([meant, [], ""]);
    }),
    25,
  ),
);

test.each(Object.keys(STRING_DAMAGE))(
  "strings with %s give the call that was meant, mostly, or a problem",
  async (damage) => {
    const formats = quotedFormats(STRING_DAMAGE[damage]);
    let recovered = 0;
    await check(
      fc.property(oneOf(formats), calls, (format, meant) => {
        if (expectMeantOrProblem(formats[format](meant), meant)) recovered++;
      }),
    );
    expect(recovered).toBeGreaterThan(200);
  },
);

test("a lost closing tag or delimiter gives the call that was meant, or a problem", () =>
  check(
    fc.property(oneOf(RAW_FORMATS), calls, place, (format, meant, pick) => {
      const reply = RAW_FORMATS[format](meant);
      const tags = [...reply.matchAll(/<\/[^\s<]*(?:param|parameter|arg_value|function|invoke)>|<\|"\|>|<escape>/g)];
      fc.pre(tags.length > 0);
      const { 0: tag, index } = tags[pick % tags.length];
      expectMeantOrProblem(reply.slice(0, index) + reply.slice(index + tag.length), meant);
    }),
  ));

test("Gemma without its delimiters gives the call that was meant, or a problem", () =>
  check(
    fc.property(calls, (meant) => {
      // A phrase in quotes is read as a quoted string.
      fc.pre(!/:" ?(?:\\"|')/.test(JSON.stringify(meant)));
      expectMeantOrProblem(strippedGemma(meant), meant);
    }),
  ));

const anyFormats = fc.constantFrom(FORMATS, ...Object.values(STRING_DAMAGE).map(quotedFormats));
const anyReply = fc.tuple(anyFormats, place, calls).map(([formats, pick, meant]) => {
  const renderers = Object.values(formats);
  return { meant, reply: renderers[pick % renderers.length](meant) };
});

test("a reply cut at any point gives no call but those that were meant", () =>
  check(
    fc.property(anyReply, ({ meant, reply }) => {
      for (let end = 0; end < reply.length; end += 1 + (reply.length >> 8))
        for (const found of callsOf(parse(reply.slice(0, end), { tools: TOOLS, finish: "length" })))
          expect(meant).toContainEqual(found);
    }),
    120,
  ));

test("any mix of fragments is read the same in any chunks, and streams what it finally says", () => {
  const noise = fc.constantFrom(
    "<think>",
    "</think>",
    "\n",
    "\n```\n",
    "```json\n",
    "`",
    "> ",
    "Let me see. ",
    "<|end|>",
    "😀",
    "<tool_response>",
  );
  const fragment = fc
    .tuple(anyReply, place, place)
    .map(([{ reply }, from, to]) =>
      reply.slice(from % 3 ? 0 : from % reply.length, to % 3 ? undefined : to % reply.length),
    );
  const told = fc.constantFrom(undefined, true, false);
  return check(
    fc.property(
      fc.array(fc.oneof(noise, noise, fragment), { maxLength: 6 }),
      sizes,
      told,
      fc.constantFrom("stop", "length"),
      (pieces, chunks, startsInReasoning, finish) => {
        const reply = pieces.join("");
        const { reading, text, reasoning } = stream(reply, chunks, { startsInReasoning, finish });
        expect(reading).toEqual(parse(reply, { tools: TOOLS, startsInReasoning, finish }));
        if (startsInReasoning !== undefined) expect([text, reasoning]).toEqual([reading.content, reading.reasoning]);
      },
    ),
    1000,
  );
});

test.each(hostileReplies(30_000))("hostile text is read the same whole and streamed: %s", (_, reply) => {
  expect(stream(reply, [4]).reading).toEqual(parse(reply, { tools: TOOLS }));
});
