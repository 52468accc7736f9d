// patchbridge-agent.js

import * as api from "../../api";
import type * as Declared from "../../api/types";
import { define } from "../../common/element";
import { PatchBridgeAgentElement } from "./element";

// `satisfies` keeps the published declarations true to the code.
(globalThis as { PatchBridgeAgent?: unknown }).PatchBridgeAgent ??= Object.freeze({
  ...api,
} satisfies typeof Declared);

define("patchbridge-agent", PatchBridgeAgentElement);
