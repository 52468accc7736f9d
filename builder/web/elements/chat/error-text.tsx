// An error in words.

import type { AgentError } from "../../api/types";
import type { Texts } from "../texts/frame";

export const isOutdated = (error: AgentError) =>
  error.code === "RUNTIME_UNAVAILABLE" && !error.retryable;

/** Messages are technical and in English, so the explanation goes by the code. */
export function ErrorText({ error, texts }: { error: AgentError; texts: Texts }) {
  const name = isOutdated(error) ? "outdated" : (error.code as keyof Texts);
  return (
    <>
      <b>{texts[name] ?? texts.failed}</b>{" "}
      <small dir="ltr">
        [{error.code}] {error.message}
      </small>
    </>
  );
}
