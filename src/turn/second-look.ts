import { noExtras } from "../aids/no-extras.ts";
import { restraint } from "../aids/restraint.ts";
import { supportIn } from "../aids/support.ts";
import type { ModelInfo, ModelProfile } from "../protocol/model.ts";
import type { Redo, Situation, WeighedCall } from "../protocol/second-look.ts";
import type { TurnRequest } from "./plan.ts";
import { type Mark, weigh } from "./weigh.ts";

export type Look = (raw: string, marks: readonly Mark[], isStuck: boolean) => Redo | undefined;

/**
 * How this turn's replies are looked at again, if they are. Only a free reply to the user is: after a result, a call
 * often rests on what the model worked out.
 */
export function secondLookFor(info: ModelInfo, request: TurnRequest, profile: ModelProfile): Look | undefined {
  const { messages, tools, toolChoice = "auto", responseSchema, steer, sampling } = request;
  const aids = [restraint, noExtras].filter(({ name }) => profile.aids.includes(name));
  const last = messages.at(-1);
  const isFree = toolChoice === "auto" && !responseSchema && !steer && tools.length > 0;
  // Sampling would distort the probabilities, and the token that it drew says little of the model's doubt.
  const isGreedy = !(sampling?.temperature ?? info.sampling.temperature);
  if (!aids.length || last?.role !== "user" || !isFree || !isGreedy || !info.raw || profile.mode !== "prompted")
    return undefined;

  const said = messages.map(({ content }) => content).join("\n");
  const situation = { tools, asked: last.content, said, hesitation: profile.hesitation };
  // Indexed once a turn, and only if the model calls.
  let isSupported: Situation["isSupported"] | undefined;
  const written: WeighedCall[] = [];
  return (raw, marks, isStuck) => {
    const reply = weigh(raw, marks, tools);
    if (!reply) return undefined;
    isSupported ??= supportIn(said);
    written.push(...reply.calls.slice(-1));
    const now = { ...situation, isSupported, written, isStuck };
    return aids
      .values()
      .map((aid) => aid.look(reply, now))
      .find(Boolean);
  };
}
