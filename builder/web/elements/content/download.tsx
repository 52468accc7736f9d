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

/** `data` is base64. Its type is never one that a browser would open in the page's origin. */
export function DownloadButton(props: { name: string; data: string; label: string }) {
  const save = () => {
    const bytes = Uint8Array.from(atob(props.data), (character) => character.charCodeAt(0));
    download(props.name, bytes, "application/octet-stream");
  };
  return (
    <button type="button" class="plain offer" onClick={save}>
      <Glyph path={PATHS.download} />
      <span>{props.label}</span>
    </button>
  );
}
