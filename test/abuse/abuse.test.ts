import { describe } from "vitest";
import { confinementCases } from "./confinement-cases.ts";
import { fileCases } from "./file-cases.ts";
import { abuseCases } from "./harness.ts";
import { permissionCases } from "./permission-cases.ts";
import { plantingCases } from "./planting-cases.ts";

describe("files", () => abuseCases(fileCases));
describe("permissions", () => abuseCases(permissionCases));
describe("confinement", () => abuseCases(confinementCases));
describe("planted files", () => abuseCases(plantingCases));
