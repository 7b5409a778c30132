import type { LRUCache } from "lru-cache";
import type { Artifacts, Grants } from "../protocol/journal.ts";

const MAX_ARTIFACT_CHARACTERS = 64_000_000;

let cache: Promise<LRUCache<string, string>> | undefined;

function texts(): Promise<LRUCache<string, string>> {
  cache ??= import("lru-cache").then(
    ({ LRUCache }) =>
      new LRUCache({ maxSize: MAX_ARTIFACT_CHARACTERS, sizeCalculation: (text: string) => text.length }),
  );
  return cache;
}

/** One for the process, so that its cap holds however many hosts there are. */
export const memoryArtifacts: Artifacts = {
  put: async (runId, id, text) => void (await texts()).set(`${runId}/${id}`, text),
  get: async (runId, id) => (await texts()).get(`${runId}/${id}`),
};

export function memoryGrants(): Grants {
  const granted = new Set<string>();
  return {
    has: (tool, pattern) => granted.has(`${tool} ${pattern}`),
    add: (tool, pattern) => void granted.add(`${tool} ${pattern}`),
  };
}
