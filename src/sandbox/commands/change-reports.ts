import { existsSync } from "node:fs";
import type { CommitResult } from "../staging/commit.ts";
import { describeKeptFiles, describePrivateFiles, describeRejections } from "./notices.ts";
import type { Scratch, ScratchFile } from "./scratch.ts";

const MAX_KEPT_CONFLICTS = 100;
const MAX_SENTENCES = 20;

/** What the model is told of the commits since its last result. */
export interface ChangeNotices {
  /** Why changes were not applied. */
  rejections: string[];
  hasConflict: boolean;
  notes: string[];
}

/** Collects what the model and the user must each be told about the changes of commands. */
export class ChangeReports {
  #notices: ChangeNotices = { rejections: [], hasConflict: false, notes: [] };
  #warnings = new Set<string>();
  #scratchFiles: ScratchFile[] = [];

  addCommit({ applied, rejections }: CommitResult, scratch: Scratch): void {
    this.addRejections(describeRejections(rejections));
    const conflicts = rejections.filter(({ isConflict }) => isConflict);
    this.#notices.hasConflict ||= conflicts.length > 0;
    const kept = conflicts.slice(0, MAX_KEPT_CONFLICTS).flatMap(({ path, source }) => {
      return source ? [`The command's version of ${path} is at ${scratch.keepConflict(source, path)}.`] : [];
    });
    for (const sentence of kept) this.addWarning(sentence);

    const files = scratch.takeNewFiles();
    this.#scratchFiles.push(...files);
    const hasDeleted = applied.some(({ after }) => !after);
    this.#notices.notes.push(...describePrivateFiles(files.filter(({ name }) => hasDeleted || name.startsWith("~"))));
  }

  addRejections(sentences: string[]): void {
    this.#notices.rejections = [...new Set([...this.#notices.rejections, ...sentences])].slice(0, MAX_SENTENCES);
    for (const sentence of sentences) this.addWarning(sentence);
  }

  takeNotices(): ChangeNotices {
    const notices = this.#notices;
    this.#notices = { rejections: [], hasConflict: false, notes: [] };
    return notices;
  }

  takeWarnings(): string[] {
    const files = this.#scratchFiles.splice(0).filter(({ path }) => existsSync(path));
    const warnings = [...this.#warnings, ...describeKeptFiles(files)];
    this.#warnings.clear();
    return warnings;
  }

  addWarning(sentence: string): void {
    if (this.#warnings.size < MAX_SENTENCES) this.#warnings.add(sentence);
  }
}
