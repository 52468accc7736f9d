// The frame around the runs: export, clear, and the note on storage.

import { useRef, useState } from "preact/hooks";
import type { CallTraceSnapshot, CallTraceSource } from "../../api/types";
import { Glyph } from "../../common/icon";
import { Run } from "./run";
import type { Texts } from "./texts";

const INFO_ICON = "M12 3a9 9 0 100 18 9 9 0 000-18zM12 11v5M12 8h.01";

function download({ conversationId, traces }: CallTraceSnapshot): void {
  const text = JSON.stringify({ conversationId, traces }, null, 2);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
  link.download = "call-trace.json";
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href));
}

export function TracePanel({ source, texts }: { source: CallTraceSource | null; texts: Texts }) {
  const snapshot = source?.snapshot();
  const traces = snapshot?.traces ?? [];
  const dialog = useRef<HTMLDialogElement>(null);
  const [openRow, setOpenRow] = useState<string | null>(null);
  const toggle = (row: string) => setOpenRow((open) => (row === open ? null : row));
  return (
    <section part="panel" aria-label={texts.title}>
      <div part="header">
        <h2>{texts.title}</h2>
        <span part="meta">{source && texts.runs(traces.length)}</span>
        <button
          type="button"
          part="info-button"
          aria-label={texts.about}
          onClick={() => dialog.current?.showModal()}
        >
          <Glyph path={INFO_ICON} />
        </button>
        <button
          type="button"
          part="export-button"
          disabled={!traces.length}
          onClick={() => snapshot && download(snapshot)}
        >
          {texts.export}
        </button>
        <button
          type="button"
          part="clear-button"
          disabled={!traces.length}
          onClick={() => confirm(texts.confirmClear) && source?.clear()}
        >
          {texts.clear}
        </button>
      </div>
      <p part="warning" role="alert" hidden={!snapshot?.persistenceError}>
        {texts.notStored} {snapshot?.persistenceError}
      </p>
      <p part="empty" hidden={traces.length > 0}>
        {source ? texts.empty : texts.unbound}
      </p>
      <ol part="list">
        {traces.map((trace, at) => (
          <Run key={trace.traceId} {...{ trace, texts, openRow, toggle }} number={at + 1} />
        ))}
      </ol>
      <dialog part="info-dialog" ref={dialog} aria-label={texts.about}>
        <h2>{texts.about}</h2>
        <p>{texts.storage}</p>
        <button type="button" onClick={() => dialog.current?.close()}>
          {texts.close}
        </button>
      </dialog>
    </section>
  );
}
