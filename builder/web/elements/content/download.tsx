// Tools' files, which are fetched from the conversation's store only when they are wanted.

import { useEffect, useState } from "preact/hooks";
import { Glyph } from "../../common/icon";
import { fill } from "../../common/language";
import type { Props } from "../chat/chat";
import { PATHS } from "./buttons";

export function download(name: string, content: BlobPart, type: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type }));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

const bytesOf = async ({ chat }: Props, blob: string) =>
  (await chat.controller.intents.readAttachment(blob)) as Uint8Array<ArrayBuffer>;

/** The file has a generic type, so a browser never opens it as a page. */
export function DownloadButton(props: Props & { name: string; blob: string }) {
  const { chat, texts, name, blob } = props;
  const save = async () => download(name, await bytesOf(props, blob), "application/octet-stream");
  return (
    <button type="button" class="plain offer" onClick={() => chat.attempt(save())}>
      <Glyph path={PATHS.download} />
      <span>{fill(texts.download, { name })}</span>
    </button>
  );
}

/** By a `data:` address: an SVG file that is opened from a `blob:` one runs in the page's origin. */
export function Picture(props: Props & { blob: string; type: string; alt: string }) {
  const { texts, blob, type, alt } = props;
  const [source, setSource] = useState<string | null>();
  useEffect(() => {
    const reader = new FileReader();
    reader.onload = () => setSource(reader.result as string);
    bytesOf(props, blob).then(
      (bytes) => reader.readAsDataURL(new Blob([bytes], { type })),
      () => setSource(null),
    );
  }, [blob]);
  if (source === null) return <p class="caption">{texts.pictureMissing}</p>;
  return source ? <img src={source} alt={alt} /> : null;
}
