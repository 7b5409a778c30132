import type { PullOptions } from "../../models/pull.ts";
import { messageOf } from "../../protocol/errors.ts";
import { type ChooseOptions, chooseModel, useModel } from "../../session/choose-model.ts";
import { listModels } from "../../session/list-models.ts";
import { action, type ModelRef, modelRef, text } from "../action.ts";
import { Job } from "../job.ts";
import type { Services } from "../services.ts";

type Offer = Parameters<PullOptions["confirmDownload"]>[0];
type Progress = Parameters<NonNullable<PullOptions["onProgress"]>>[0];

/** What a job that names no model would get: a model, a download first, or neither. */
type Fallback = { name: string } | { offer: Offer } | { fault: string };

export function modelActions(services: Services, resources: AsyncDisposableStack) {
  const { choosing } = services;
  const download = resources.use(new Job<Progress, null>());

  /** Runs `work` with every download declined, and gives the offer if it needed one. */
  async function offering<Result>(
    work: (options: ChooseOptions) => Promise<Result>,
  ): Promise<Result | { offer: Offer }> {
    let offer: Offer | undefined;
    async function confirmDownload(given: Offer) {
      offer = given;
      return false;
    }
    return await work({ ...choosing, confirmDownload }).catch((error: unknown) => {
      if (offer) return { offer };
      throw error;
    });
  }

  async function makeDefault(model: ModelRef, options: ChooseOptions): Promise<null> {
    await useModel(model, options);
    // The user's latest word outranks the command line.
    Object.assign(services.modelSettings, { model: undefined, url: undefined, runtime: undefined });
    return null;
  }

  return {
    "models.list": action({}, () => listModels(choosing)),

    "models.default": action({}, () =>
      offering(async (options): Promise<Fallback> => {
        const { model, url = "" } = (await chooseModel(services.modelSettings, options)).settings;
        return { name: model ?? url };
      }).catch((error: unknown): Fallback => ({ fault: messageOf(error) })),
    ),

    /** Makes a model the default, or says what must be downloaded first. */
    "models.use": action(modelRef.shape, (model) => offering((options) => makeDefault(model, options))),

    "download.start": action({ model: text }, ({ model }) =>
      download.start({ stage: "Starting", done: 0, total: 0 }, (onProgress, signal) =>
        makeDefault({ model }, { ...choosing, signal, onProgress, confirmDownload: async () => true }),
      ),
    ),
    "download.state": action({}, () => download.state),
    "download.stop": action({}, () => download.stop()),
  };
}
