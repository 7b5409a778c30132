/**
 * A piece of a word: literal text, an unquoted glob operator, or a variable that is read when the command runs. In an
 * argument, the value of an unquoted variable is split into fields and matched as a glob.
 */
export type Piece = { text: string } | { glob: string } | { variable: string; isUnquoted?: boolean };
export type Word = Piece[];

export type Redirect = { fd: number } & ({ open: "r" | "w" | "a"; path: Word } | { copy: number } | { content: Word });

export interface Command {
  assignments: { name: string; value: Word }[];
  /** Whether `assignments` are the arguments of `export`. */
  isExport?: boolean;
  /** Empty when the command only assigns or redirects. */
  words: Word[];
  redirects: Redirect[];
}

export interface Pipeline {
  /** What the status so far must be for this pipeline to run. */
  when: "always" | "success" | "failure";
  commands: Command[];
}

export interface Statement {
  pipelines: Pipeline[];
  background: boolean;
}
