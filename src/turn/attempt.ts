import { isSmall } from "../aids/names.ts";
import { createParser, type ParseEvent, readNativeCall } from "../parse/index.ts";
import { RESULT_OPENER } from "../prompt/prompted.ts";
import { CallwrightError } from "../protocol/errors.ts";
import type { Attempt } from "../protocol/events.ts";
import type { ToolSpec } from "../protocol/messages.ts";
import type { FinishReason, Model, ModelEvent, ModelRequest, Usage } from "../protocol/model.ts";
import type { ParsedCall, Repair } from "../protocol/reading.ts";
import type { Redo } from "../protocol/second-look.ts";
import { CHARACTERS_PER_TOKEN } from "../protocol/tokens.ts";
import { REPETITION_SPAN, watchRepetition } from "./repetition.ts";
import type { Look } from "./second-look.ts";
import type { Mark } from "./weigh.ts";

/** Each look reads the reply from its start. */
const LONGEST_WEIGHED = 4000;
const LOOK_EVERY = 16;
/** Probabilities end where a grammar takes over. Its text counts as sure enough for a required value, and not for an extra. */
const FORCED = 0.6;

export interface AttemptOptions {
  /** Every tool whose calls should be recognised, offered or not. */
  tools: readonly ToolSpec[];
  thinkingBudget: number;
  signal: AbortSignal;
  onText(text: string): void;
  onReasoning(text: string): void;
  /** Asked as a call is written, so that one which will be taken back is not finished. */
  look?: Look;
}

export interface Reply extends Attempt {
  content: string;
  reasoning: string;
  /** The sound calls that came before the first problem. */
  calls: ParsedCall[];
  /** Set when a second look broke the reply off. */
  redo?: Redo;
}

/** One reply of the model's, read as it streams. */
export function attempt(model: Model, request: ModelRequest, options: AttemptOptions): Promise<Reply> {
  return new ReplyReader(model, options).read(request);
}

function shifted(repairs: readonly Repair[], by: number): Repair[] {
  return repairs.map(({ kind, span }) => (span ? { kind, span: [span[0] + by, span[1] + by] } : { kind }));
}

class ReplyReader {
  readonly #model: Model;
  readonly #options: AttemptOptions;
  readonly #started = performance.now();
  readonly #proseRepeats = watchRepetition(REPETITION_SPAN.prose);
  readonly #callRepeats: (chunk: string) => boolean;
  readonly #nativeCalls: { name: string; arguments: string }[] = [];
  readonly #marks: Mark[] = [];
  #parser?: ReturnType<typeof createParser>;
  #opening: "held" | "spoken" | "invented" = "held";
  #hasProbabilities = false;
  #repeating = false;
  #thinkingCapped = false;
  readonly #reply: Reply = {
    request: null,
    raw: "",
    content: "",
    reasoning: "",
    calls: [],
    problems: [],
    finish: "stop",
    usage: { promptTokens: 0, outputTokens: 0 },
    firstTokenMs: 0,
    durationMs: 0,
  };

  constructor(model: Model, options: AttemptOptions) {
    this.#model = model;
    this.#options = options;
    this.#callRepeats = watchRepetition(isSmall(model.info) ? REPETITION_SPAN.small : REPETITION_SPAN.call);
  }

  async read(request: ModelRequest): Promise<Reply> {
    let ending = await this.#stream(request);
    if (ending === "overthinking") ending = await this.#stream(this.#endThinking(request));
    const finish = ending === "stop" ? "stop" : "length";

    // A stuck reply gets one problem that says so, rather than advice on a cut-off call.
    if (ending === "repeating")
      this.#reply.problems.push({ code: "REPETITION", message: "Your reply repeated itself. Be brief." });
    else if (!this.#reply.redo) this.#endText(finish);
    if (this.#nativeCalls.length) this.#readNativeCalls(finish);
    return { ...this.#reply, finish, durationMs: performance.now() - this.#started };
  }

  async #stream(request: ModelRequest): Promise<FinishReason | "overthinking" | "repeating"> {
    let chunks = 0;
    for await (const event of this.#model.generate(request, this.#options.signal)) {
      if (event.type === "finished") {
        this.#count(event.usage);
        return event.reason;
      }
      this.#receive(event, request);
      chunks++;
      const isVoid = this.#opening === "invented" || this.#reply.redo !== undefined;
      if (!isVoid && !this.#repeating && !this.#overthinking()) continue;
      // Leaving early forfeits the runtime's count; it sends about one token a chunk.
      this.#count({ promptTokens: 0, outputTokens: chunks });
      return isVoid ? "stop" : this.#repeating ? "repeating" : "overthinking";
    }
    throw new CallwrightError(
      "STREAM_CUT",
      "The model's reply ended before its last frame; check the server's log and try again.",
    );
  }

  #receive(event: Exclude<ModelEvent, { type: "finished" }>, request: ModelRequest): void {
    const reply = this.#reply;
    if (event.type !== "sent") reply.firstTokenMs ||= performance.now() - this.#started;
    switch (event.type) {
      case "sent":
        if (this.#parser) break;
        reply.request = event.request;
        reply.prompt = event.prompt;
        this.#parser = createParser({ tools: this.#options.tools, prompt: event.prompt });
        if (request.prefill) this.#push(request.prefill);
        break;
      case "text":
        this.#push(event.text);
        this.#repeating ||= this.#callRepeats(event.text);
        this.#weigh(event);
        break;
      case "reasoning":
        this.#take([event]);
        break;
      case "call":
        this.#nativeCalls.push(event);
        break;
      case "rejected":
        reply.problems.push({ code: "MALFORMED", message: `Your tool call could not be read: ${event.reason}` });
        break;
    }
  }

  /** Looks wherever a call's arguments may have begun or ended, and now and then in case they never end. */
  #weigh({ text, probability }: { text: string; probability?: number }): void {
    const { look } = this.#options;
    const { raw } = this.#reply;
    if (!look || raw.length > LONGEST_WEIGHED) return;
    this.#hasProbabilities ||= probability !== undefined;
    probability ??= this.#hasProbabilities ? FORCED : 1;
    this.#marks.push({ start: raw.length - text.length, end: raw.length, probability });
    const isDue = /[{}]/.test(text) || this.#repeating || this.#marks.length % LOOK_EVERY === 0;
    if (isDue) this.#reply.redo = look(raw, this.#marks, this.#repeating);
  }

  #push(text: string): void {
    this.#reply.raw += text;
    this.#take(this.#parser?.push(text) ?? []);
  }

  /** A closing marker with no opener shows, late, that what streamed as text was reasoning. */
  #endText(finish: FinishReason): void {
    if (!this.#parser) return;
    const { events, reading } = this.#parser.end(finish);
    this.#take(events);
    if (this.#opening === "held" && reading.content.trim()) this.#options.onText(reading.content);
    this.#reply.content = reading.content;
    this.#reply.reasoning = reading.reasoning || this.#reply.reasoning;
  }

  #take(events: readonly ParseEvent[]): void {
    const reply = this.#reply;
    for (const event of events) {
      if (event.type === "problem") reply.problems.push(event.problem);
      else if (event.type === "call") {
        if (!reply.problems.length) reply.calls.push(event.call);
      } else {
        reply[event.type === "text" ? "content" : "reasoning"] += event.text;
        if (event.type === "text") this.#say(event.text);
        else this.#options.onReasoning(event.text);
        this.#repeating ||= this.#proseRepeats(event.text);
      }
    }
  }

  /** Holds the reply's opening back for as long as it may be an invented result, which nobody should see. */
  #say(text: string): void {
    const { content } = this.#reply;
    if (this.#opening === "spoken") this.#options.onText(text);
    else if (content.trimStart().startsWith(RESULT_OPENER)) this.#opening = "invented";
    else if (!RESULT_OPENER.startsWith(content.trimStart())) {
      this.#opening = "spoken";
      this.#options.onText(content);
    }
  }

  /** A server's own calls replace whatever its text seemed to hold, so that none can run twice. */
  #readNativeCalls(finish: FinishReason): void {
    const reply = this.#reply;
    reply.calls = [];
    reply.problems = [];
    for (const [index, { name, arguments: text }] of this.#nativeCalls.entries()) {
      const isLast = index === this.#nativeCalls.length - 1;
      const read = readNativeCall(name, text, { tools: this.#options.tools, finish: isLast ? finish : "stop" });
      const opening = `${reply.raw}${reply.raw && "\n"}${name}(`;
      const start = reply.raw.length;
      reply.raw = `${opening}${text})`;
      const span = [start, reply.raw.length] as const;
      if ("problem" in read) this.#take([{ type: "problem", problem: { ...read.problem, span } }]);
      else
        this.#take([
          { type: "call", call: { ...read.call, span, repairs: shifted(read.call.repairs, opening.length) } },
        ]);
    }
  }

  #overthinking(): boolean {
    const { reasoning, content } = this.#reply;
    if (this.#thinkingCapped || reasoning.length <= this.#options.thinkingBudget * CHARACTERS_PER_TOKEN) return false;
    return this.#model.info.raw ? this.#parser?.reasoningCloser !== undefined : !content && !this.#nativeCalls.length;
  }

  /** Closes the reasoning where it stands; a runtime that cannot continue a reply starts again without any. */
  #endThinking(request: ModelRequest): ModelRequest {
    this.#thinkingCapped = true;
    if (this.#model.info.raw) {
      this.#push(this.#parser?.reasoningCloser ?? "");
      return { ...request, prefill: this.#reply.raw };
    }
    this.#parser = undefined;
    this.#reply.raw = "";
    return { ...request, think: false };
  }

  #count(usage: Usage): void {
    this.#reply.usage = { ...usage, outputTokens: this.#reply.usage.outputTokens + usage.outputTokens };
  }
}
