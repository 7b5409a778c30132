import { anyOf, type Marker } from "./format.ts";

export interface ReasoningStyle {
  open: RegExp;
  close: RegExp;
  /** The text that ends the reasoning and leads on to the answer. */
  closer: string;
}

function style(open: Marker, close: Marker, closer = String(close)): ReasoningStyle {
  return { open: anyOf([open], "y"), close: anyOf([close], "y"), closer };
}

const STRIPPED_HARMONY_END = /assistant(?:final|(?=commentary|analysis| to=functions\.))/;

/** Their closers mean nothing else, so one without its opener shows that the prompt had opened the reasoning. */
const TAGGED = [
  style("<think>", "</think>", "\n</think>\n\n"),
  style("<thinking>", "</thinking>"),
  style("[THINK]", "[/THINK]"),
  style("<seed:think>", "</seed:think>"),
  style("<mm:think>", "</mm:think>"),
  style("<|START_THINKING|>", "<|END_THINKING|>"),
  style("<|inner_prefix|>", "<|inner_suffix|>"),
  style(/<\|channel>(?:thought)?/, "<channel|>"),
  style("<|open|>think<|sep|>", "<|close|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>"),
];

const REASONING_STYLES: readonly ReasoningStyle[] = [
  ...TAGGED,
  style("<|channel|>analysis<|message|>", /<\|end\|>|<\|channel\|>final<\|message\|>/, "<|end|><|start|>assistant"),
  style(/ ?to=self<\|message\|>/, "<|eom|>", "<|eom|><|start|>assistant"),
];

/** Harmony without its special tokens. The opener is a plain word, so it counts only as the first of a reply. */
export const STRIPPED_HARMONY = style(/analysis(?=[A-Z])/, STRIPPED_HARMONY_END, "<|end|><|start|>assistant");

export const REASONING_OPEN = anyOf(
  REASONING_STYLES.map(({ open }) => open),
  "y",
);
export const LONE_REASONING_END = anyOf(
  [...TAGGED, STRIPPED_HARMONY].map(({ close }) => close),
  "y",
);

/** For a reply that is known to start inside reasoning, but not whose. */
export const UNKNOWN_STYLE = style("<think>", anyOf([LONE_REASONING_END, /<\|(?:end|eom)\|>/]), "\n</think>\n\n");

/** The framing of messages and answers, which says nothing to a reader. */
export const FRAMING = anyOf(
  [
    /<\|start\|>assistant/,
    /<\|channel\|>(?:final|commentary)(?: ?<\|constrain\|>\w{1,20})?<\|message\|>/,
    / ?to=user<\|message\|>/,
    /<\|(?:end|return|eom|eot|eom_id|eot_id|im_end|end_of_msg|(?:START|END)_(?:RESPONSE|TEXT))\|>/,
    /<｜end▁of▁sentence｜>|<end_of_turn>/,
    /<\|(?:open|close)\|>(?:response|message)<\|sep\|>/,
  ],
  "y",
);

/** What a host writes before a tool's result. From a model, it begins a quotation or an invention. */
export const RESULT_OPEN =
  /<\|?(?:tool_response|tool_result|tool_output|function_results?|observation|start_function_response|START_TOOL_RESULT)\|?>|\[TOOL_RESULTS\]|```tool_outputs?|<｜tool▁outputs?▁begin｜>|<\|start\|>functions\./y;
export const RESULT_CLOSE =
  /<\/(?:tool_response|tool_result|tool_output|function_results?|observation)>|\[\/TOOL_RESULTS\]/y;

const OPEN_AT_END = new RegExp(`(?:${REASONING_OPEN.source})$`);

export function styleOpenedBy(opener: string): ReasoningStyle | undefined {
  return REASONING_STYLES.find(({ open }) => opener.search(open) === 0);
}

/** The reasoning that a rendered prompt leaves open at its end. */
export function reasoningOpenedBy(prompt: string): ReasoningStyle | undefined {
  const tail = prompt.slice(-100).trimEnd();
  const start = tail.search(OPEN_AT_END);
  return start < 0 ? undefined : styleOpenedBy(tail.slice(start));
}
