import { useState } from "react";
import type { ChangedFile } from "../../src/sandbox/undo/runs.ts";
import { plural, printableLine } from "../lib/format.ts";
import { Button } from "./buttons.tsx";
import { Diff, DiffCount } from "./diff.tsx";
import { Fold } from "./fold.tsx";

const PAGE = 100;
/** Up to this many, the diffs are shown without being asked for. */
const FEW = 2;

export function ChangedFiles({ files, folded }: { files: ChangedFile[]; folded?: boolean }) {
  const [limit, setLimit] = useState(PAGE);
  return (
    <>
      {files.slice(0, limit).map(({ path, kind, diff }) => (
        <Fold
          key={path}
          className="card"
          open={!folded && files.length <= FEW}
          summary={
            <>
              <span className="grow clip mono">{printableLine(path)}</span>
              <span className="small muted">{kind}</span>
              {diff && <DiffCount diff={diff} />}
            </>
          }
        >
          {diff ? (
            <Diff diff={diff} title={printableLine(path)} />
          ) : (
            <p className="small muted">A binary, large or secret file is not shown.</p>
          )}
        </Fold>
      ))}
      {files.length > limit && (
        <Button className="quiet" onClick={() => setLimit(limit + PAGE)}>
          Show more ({plural(files.length - limit, "file")})
        </Button>
      )}
    </>
  );
}
