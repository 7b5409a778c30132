import { singleTurnCase } from "../cases/single-turn.ts";
import type { Suite } from "../suite.ts";
import type { Group } from "./group.ts";
import { MESSY } from "./messy.ts";
import { TIDY } from "./tidy.ts";

/** Every other tidy group's first request, with the tools of all of them. */
const CROWDED: Group = {
  tools: TIDY.flatMap(({ tools }) => tools),
  cases: TIDY.flatMap(({ cases }, at) => (at % 2 ? [] : cases.slice(0, 1))).map((item, at) => ({
    ...item,
    id: `case-${at + 1}`,
    kind: "choice",
  })),
};
export const STYLES = { tidy: TIDY, messy: MESSY, crowded: [CROWDED] };

export function turnsSuite(): Suite {
  const cases = Object.entries(STYLES).flatMap(([style, groups]) =>
    groups.flatMap(({ tools, cases }) =>
      cases.map(({ id, system, ...rest }) =>
        singleTurnCase({ id: `${style}/${id}`, instructions: system, tools, ...rest }),
      ),
    ),
  );
  return { name: "turns", definition: STYLES, cases, async [Symbol.asyncDispose]() {} };
}
