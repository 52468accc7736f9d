// An error in words.

import type { AgentError } from "../../api/types";
import type { Texts } from "../texts/frame";

export const isOutdated = (error: AgentError) =>
  error.code === "RUNTIME_UNAVAILABLE" && !error.retryable;

/** Messages are technical and in English, so the explanation goes by the code. */
export function ErrorText({ error, texts }: { error: AgentError; texts: Texts }) {
  const words = texts[isOutdated(error) ? "outdated" : (error.code as keyof Texts)];
  return (
    <>
      <p>{words ?? texts.failed}</p>
      <details open={!words}>
        <summary>{texts.details}</summary>
        <small dir="ltr">
          [{error.code}] {error.message}
        </small>
      </details>
    </>
  );
}
