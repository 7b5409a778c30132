import { parsePatch } from "diff";
import { Maximize2 } from "lucide-react";
import { useMemo, useState } from "react";
import { plural, printable } from "../lib/format.ts";
import { Button } from "./buttons.tsx";
import { Pre } from "./code.tsx";
import { Dialog } from "./dialog.tsx";
import "./diff.css";

const INLINE_LINES = 200;
/** About as many as fit before the box scrolls. */
const LINES_IN_SIGHT = 16;
const KINDS: Record<string, Line["kind"]> = { "+": "added", "-": "removed", " ": "same" };

interface Line {
  kind: "added" | "removed" | "same" | "remark";
  number?: number;
  text: string;
}

function diffLines(diff: string): Line[] {
  const shown = printable(diff);
  try {
    const hunks = parsePatch(shown).flatMap((patch) => patch.hunks);
    if (hunks.length) return hunks.flatMap(hunkLines);
  } catch {
    // A tool's own preview need not be a proper patch, and must still be seen whole.
  }
  return shown.split("\n").map((text) => ({ kind: "remark", text }));
}

function hunkLines(hunk: ReturnType<typeof parsePatch>[number]["hunks"][number], index: number): Line[] {
  let { oldStart: old, newStart: next } = hunk;
  const lines = hunk.lines.map((text): Line => {
    const kind = KINDS[text.charAt(0)] ?? "remark";
    if (kind === "remark") return { kind, text };
    const number = kind === "removed" ? old : next;
    if (kind !== "added") old++;
    if (kind !== "removed") next++;
    return { kind, number, text };
  });
  return index ? [{ kind: "remark", text: "⋯" }, ...lines] : lines;
}

export function DiffCount({ diff }: { diff: string }) {
  const { added = [], removed = [] } = useMemo(() => Object.groupBy(diffLines(diff), ({ kind }) => kind), [diff]);
  return (
    <span className="row small mono">
      {added.length > 0 && <span className="good">+{added.length}</span>}
      {removed.length > 0 && <span className="bad">−{removed.length}</span>}
    </span>
  );
}

export function Diff({ diff, title }: { diff: string; title: string }) {
  const lines = useMemo(() => diffLines(diff), [diff]);
  const [enlarged, setEnlarged] = useState(false);
  return (
    <div className="diff-box">
      <Lines lines={lines.slice(0, INLINE_LINES)} />
      <Button icon={Maximize2} className="quiet small" onClick={() => setEnlarged(true)}>
        {lines.length > LINES_IN_SIGHT ? `Show all ${plural(lines.length, "line")}` : "Enlarge"}
      </Button>
      {enlarged && (
        <Dialog wide title={title} onClose={() => setEnlarged(false)}>
          <Lines lines={lines} />
        </Dialog>
      )}
    </div>
  );
}

function Lines({ lines }: { lines: Line[] }) {
  return (
    <Pre className="diff">
      {lines.map(({ kind, number, text }, index) => (
        <span key={index} className={kind} data-line={number}>
          <span>{text}</span>
        </span>
      ))}
    </Pre>
  );
}
