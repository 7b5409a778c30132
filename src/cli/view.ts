import { styleText } from "node:util";
import type { RunEvent } from "../protocol/events.ts";
import { printable } from "../protocol/printable.ts";
import { RunState } from "../protocol/run-state.ts";
import { describeEvent } from "./describe.ts";

type Style = Parameters<typeof styleText>[0];

const STYLE_BY_MARK: Record<string, Style> = {
  "✓": "green",
  "✗": "red",
  "!": "yellow",
  "…": "yellow",
  "=": "cyan",
  S: "yellow",
};

export function styled(style: Style, text: string): string {
  return styleText(style, text, { stream: process.stderr });
}

export function note(text: string): void {
  console.error(styled("dim", printable(text)));
}

/** Draws a run on standard error as it happens. What the host did is read from the log, never from the model's words. */
export function terminalView(state = new RunState()): (event: RunEvent) => void {
  let streaming: string | undefined;
  let atLineStart = true;
  const endStream = () => {
    if (!atLineStart) process.stderr.write("\n");
    streaming = undefined;
    atLineStart = true;
  };

  return (event) => {
    if ("seq" in event) {
      endStream();
      state.apply(event);
      const description = describeEvent(event, state);
      for (const line of description ? description.split("\n") : [])
        console.error(styled(STYLE_BY_MARK[line.charAt(0)] ?? "dim", line));
      return;
    }
    const starting = streaming !== event.type;
    const text = printable(starting ? event.text.trimStart() : event.text);
    if (!text) return;
    if (starting) endStream();
    // The indent keeps a model from drawing a line that passes for the host's.
    const indented = (atLineStart ? "  " : "") + text.replace(/\n(?!$)/g, "\n  ");
    process.stderr.write(event.type === "text.delta" ? indented : styled("dim", indented));
    streaming = event.type;
    atLineStart = text.endsWith("\n");
  };
}
