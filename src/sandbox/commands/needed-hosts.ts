import { commandsOf } from "../../shell/parse-line.ts";
import { literalOf } from "../../shell/parse-words.ts";
import type { Statement } from "../../shell/syntax.ts";
import { destinationOf, type Grants, isLoopback, nameOf } from "../network/hosts.ts";

const FETCHES = /^(?:curl|wget|git (?:clone|fetch|pull|ls-remote)) /;

/** The hosts that a line is plainly about to fetch from, and may not. Others show only when the proxy blocks them. */
export function hostsNamedBy(statements: Statement[], grants: Grants): string[] {
  return commandsOf(statements)
    .map(({ words }) => words.map((word) => literalOf(word) ?? ""))
    .filter((words) => FETCHES.test(words.join(" ")))
    .flat()
    .flatMap((word) => (/^https?:\/\/[\w.:[\]-]+(?:[/?]|$)/.test(word) && URL.parse(word)) || [])
    .map(destinationOf)
    .filter((destination) => !isLoopback(destination.host) && !grants.allows(destination))
    .map(nameOf);
}
