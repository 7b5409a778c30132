import { LRUCache } from "lru-cache";
import type { Model, ModelInfo } from "../protocol/model.ts";

const LIST_LIFE_MS = 5000;

/** The model that is served, and the others that its server has. */
export class Models {
  readonly served: Model;
  readonly #lists: LRUCache<"names", string[]>;
  readonly #opened = new Map<string, Promise<Model>>();

  constructor(served: Model) {
    this.served = served;
    const fetchMethod = async () => (await served.upstream?.models()) ?? [];
    this.#lists = new LRUCache({ max: 1, ttl: LIST_LIFE_MS, fetchMethod });
  }

  /** The served one comes first. */
  async names(): Promise<string[]> {
    const { name } = this.served.info;
    const listed = await this.#lists.forceFetch("names");
    return [name, ...listed.filter((other) => !spellings(name).includes(other))];
  }

  /** A name that the server does not have, such as a client's built-in default, stands for the served model. */
  async resolve(wanted: string | null | undefined): Promise<string> {
    const { name } = this.served.info;
    if (!wanted || wanted === name) return name;
    return (await this.names()).find((known) => spellings(wanted).includes(known)) ?? name;
  }

  /** Opening a model may load it, and clients ask about every one, so of another only the name is given. */
  async describe(wanted: string | null | undefined): Promise<Pick<ModelInfo, "name" | "contextSize">> {
    const name = await this.resolve(wanted);
    return name === this.served.info.name ? this.served.info : { name };
  }

  async open(wanted: string | null | undefined): Promise<Model> {
    const name = await this.resolve(wanted);
    const { upstream, info } = this.served;
    if (!upstream || name === info.name) return this.served;
    try {
      return await this.#opened.getOrInsertComputed(name, () => upstream.open(name));
    } catch (error) {
      this.#opened.delete(name);
      throw error;
    }
  }
}

/** Ollama lists a name with the tag that its users leave out. */
function spellings(name: string): string[] {
  return [name, `${name}:latest`];
}
