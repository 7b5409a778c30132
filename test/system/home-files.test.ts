import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { loadAgent } from "../../src/config/agents.ts";
import { explainWriteFailure } from "../../src/system/home-files.ts";
import { scratchFolders } from "../support/scratch-store.ts";

test.each([
  ["PRAGMA max_page_count = 1; CREATE TABLE a (b)", /^The disk of home is full/],
  ["PRAGMA query_only = ON; CREATE TABLE a (b)", /^Cannot write to home .*Make it writable/],
  ["SELECT * FROM a", /^no such table/],
])("the failure of %j is explained by its cause", (sql, message) => {
  using database = new DatabaseSync(":memory:");
  expect(() => {
    try {
      database.exec(sql);
    } catch (error) {
      throw explainWriteFailure(error, "home");
    }
  }).toThrow(message);
});

test("a folder that cannot be made is named, with the remedy", async () => {
  const folders = scratchFolders({ "home/mcp.json": "" });
  writeFileSync(join(folders.home, "mcp"), "");
  await expect(loadAgent(undefined, folders)).rejects.toThrow(/^Cannot write to .*mcp .*CALLWRIGHT_HOME/);
});
