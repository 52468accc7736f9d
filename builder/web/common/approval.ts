// Whether a tool needs the user's approval, looked up in a table of Python's answers.

import type { ToolAnnotations } from "../api/types";
import { HINTS_WITHOUT_APPROVAL } from "../generated/constants";

export const needsApproval = ({ annotations }: { annotations: ToolAnnotations | null }) =>
  !HINTS_WITHOUT_APPROVAL.includes(
    JSON.stringify([annotations?.requireConfirmation, Boolean(annotations?.readOnlyHint)]),
  );
