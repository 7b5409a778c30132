import { z } from "zod";
import { unsupported } from "./source-files.ts";

const Step = z.object({
  type: z.string(),
  individual_digits: z.boolean().optional(),
  add_prefix_space: z.boolean().optional(),
  use_regex: z.boolean().default(true),
  pattern: z.object({ Regex: z.string().optional() }).optional(),
  behavior: z.string().optional(),
  invert: z.boolean().optional(),
});

export const PreTokenizer = Step.extend({ pretokenizers: z.array(Step).optional() });

const GPT2_WORDS = String.raw`'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+`;
const LLAMA3_WORDS = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
const DIGIT = String.raw`\p{N}`;

/** llama.cpp's name for each way to split text before merging. A wrong name silently gives other tokens. */
const KNOWN = [
  { name: "smollm", splits: [DIGIT, GPT2_WORDS], ignoreMerges: false },
  { name: "gpt-2", splits: [GPT2_WORDS], ignoreMerges: false },
  { name: "llama-bpe", splits: [LLAMA3_WORDS], ignoreMerges: true },
];

/** The patterns at which a step splits text, or its type when it does anything else. */
function splitsOf(step: z.infer<typeof Step>): string[] {
  if (step.type === "Digits" && step.individual_digits) return [DIGIT];
  if (step.type === "ByteLevel" && !step.add_prefix_space) return step.use_regex ? [GPT2_WORDS] : [];
  if (step.type === "Split" && step.behavior === "Isolated" && !step.invert && step.pattern?.Regex)
    return [step.pattern.Regex];
  return [step.type];
}

export function preTokenizerName(preTokenizer: z.infer<typeof PreTokenizer>, ignoreMerges: boolean): string {
  const steps = preTokenizer.pretokenizers ?? [preTokenizer];
  const splits = steps.flatMap(splitsOf).join("\n");
  const known = KNOWN.find((entry) => entry.splits.join("\n") === splits && entry.ignoreMerges === ignoreMerges);
  if (known && steps.at(-1)?.type === "ByteLevel") return known.name;
  throw unsupported(`an unknown pre-tokenizer (${steps.map(({ type }) => type).join(", ")})`);
}
