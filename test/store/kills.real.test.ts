import { expect, test } from "vitest";
import { survivesKills } from "./kills.ts";

test("200 random kills lose no acknowledged event and repeat no write", async ({ annotate }) => {
  const doubts = await survivesKills(200, 2027);
  await annotate(`Kills that left a write in doubt: ${JSON.stringify(doubts)}`);
  expect(doubts.written).toBeGreaterThan(0);
  expect(doubts.notWritten).toBeGreaterThan(0);
});
