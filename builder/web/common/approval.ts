// For showing a tool, and for calls that do not go through the runtime, which decides for itself.

import type { ToolDefinition } from "../api/types";

export const needsApproval = ({ annotations }: ToolDefinition) =>
  annotations?.requireConfirmation ?? !annotations?.readOnlyHint;
