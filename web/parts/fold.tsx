import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

interface FoldProps {
  summary: ReactNode;
  className?: string;
  /** Holds until the user opens or closes it. */
  open?: boolean;
  children: ReactNode;
}

/** Its content is drawn only while it is open. */
export function Fold({ summary, className = "", open: suggested = false, children }: FoldProps) {
  const [chosen, setChosen] = useState<boolean>();
  const open = chosen ?? suggested;
  return (
    <div className={`fold ${className}`}>
      <button type="button" className="row" aria-expanded={open} onClick={() => setChosen(!open)}>
        <ChevronRight className="chevron" aria-hidden />
        {summary}
      </button>
      {open && <div className="stack">{children}</div>}
    </div>
  );
}
