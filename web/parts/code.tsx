import type { ReactNode } from "react";
import { printable } from "../lib/format.ts";

/** A region that scrolls, which a keyboard must be able to reach. */
export function Pre({ className = "", children }: { className?: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <pre className={`code ${className}`} tabIndex={0}>
      {children}
    </pre>
  );
}

/** Exact text, with whatever could deceive the reader shown escaped. */
export function Code({ text, className }: { text: string; className?: string }) {
  return <Pre className={className}>{printable(text)}</Pre>;
}
