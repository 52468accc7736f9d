// Saves what was made in this page as a file.

import { Glyph } from "../../common/icon";
import { PATHS } from "./buttons";

export function download(name: string, content: BlobPart, type: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

/** `data` is base64. The file has a generic type, so a browser never opens it as a page. */
export function DownloadButton(props: { name: string; data: string; label: string }) {
  const save = () => {
    // Not `Uint8Array.from`, which lists the characters first and so crashes the tab at 100 MB.
    const text = atob(props.data);
    const bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    download(props.name, bytes, "application/octet-stream");
  };
  return (
    <button type="button" class="plain offer" onClick={save}>
      <Glyph path={PATHS.download} />
      <span>{props.label}</span>
    </button>
  );
}
