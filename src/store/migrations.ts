/** Entry N takes a store from format version N to N + 1. A released entry never changes: add another. */
export const MIGRATIONS: readonly string[] = [
  `CREATE TABLE runs (
     key INTEGER PRIMARY KEY,
     id TEXT NOT NULL UNIQUE,
     agent TEXT,
     workspace TEXT,
     model TEXT,
     title TEXT,
     started_at INTEGER NOT NULL,
     updated_at INTEGER NOT NULL,
     events INTEGER NOT NULL,
     why TEXT,
     expired INTEGER NOT NULL DEFAULT 0
   ) STRICT;
   CREATE INDEX runs_by_time ON runs (updated_at);

   CREATE TABLE events (
     key INTEGER PRIMARY KEY,
     run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
     seq INTEGER NOT NULL,
     body TEXT NOT NULL,
     sent TEXT,
     UNIQUE (run, seq)
   ) STRICT;

   CREATE VIRTUAL TABLE said USING fts5 (text, tokenize = 'unicode61 remove_diacritics 2');

   CREATE TABLE grants (
     id INTEGER PRIMARY KEY AUTOINCREMENT,
     agent TEXT NOT NULL,
     workspace TEXT NOT NULL,
     tool TEXT NOT NULL,
     pattern TEXT NOT NULL,
     granted_at INTEGER NOT NULL,
     UNIQUE (agent, workspace, tool, pattern)
   ) STRICT;

   CREATE TABLE pins (
     agent TEXT NOT NULL,
     workspace TEXT NOT NULL,
     server TEXT NOT NULL,
     pin TEXT NOT NULL,
     PRIMARY KEY (agent, workspace, server)
   ) STRICT;

   CREATE TABLE records (
     kind TEXT NOT NULL,
     key TEXT NOT NULL,
     value TEXT NOT NULL,
     PRIMARY KEY (kind, key)
   ) STRICT;`,
];
