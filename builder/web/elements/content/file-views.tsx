// A file in the draft, in a question, and behind a link in an answer.

import type { ComponentChild } from "preact";
import { Glyph } from "../../common/icon";
import { fill } from "../../common/language";
import type { Props } from "../chat/chat";
import { focusComposer } from "../chat/keyboard";
import { DownloadButton, download } from "./download";
import { attachmentsOf, type FileAttachment } from "./files";

const PAGE = "M14 3H6v18h12V7zM14 3v4h4M9 12h6M9 16h6";
const CROSS = "M6 6l12 12M18 6L6 18";

function sizeOf(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${Math.round(bytes / 1024)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;
}

const Heading = ({ name, detail }: { name: string; detail: ComponentChild }) => (
  <>
    <Glyph path={PAGE} />
    <bdi class="filename">{name}</bdi>
    <span class="detail">{detail}</span>
  </>
);

const Profile = ({ texts, profile }: Props & { profile: ComponentChild }) => (
  <>
    <p class="caption">{texts.fileProfile}</p>
    <pre tabindex={0} dir="auto">
      {profile}
    </pre>
  </>
);

export function DraftFile({ attachment, ...props }: Props & { attachment: FileAttachment }) {
  const { chat, texts } = props;
  const { name, size } = attachment.source;
  const { source, work, fraction } = attachmentsOf(chat).held(attachment);
  const remove = (event: Event) => {
    focusComposer(event);
    attachmentsOf(chat).remove(attachment);
  };
  const label = fill(texts.readingFile, { name });
  // Another element once it has a value, since a bar that was given one stays determinate.
  const bar = fraction ? (
    <progress key="known" aria-label={label} value={fraction} />
  ) : (
    <progress aria-label={label} />
  );
  return (
    <div class="file" part="file">
      {source?.type === "file" && !work ? (
        <details>
          <summary>
            <Heading name={source.name ?? name} detail={sizeOf(size)} />
          </summary>
          <Profile {...props} profile={source.profile} />
        </details>
      ) : (
        <p>
          <Heading name={name} detail={work ? bar : sizeOf(size)} />
        </p>
      )}
      <button
        type="button"
        class="icon"
        aria-label={fill(texts.removeFile, { name })}
        onClick={remove}
      >
        <Glyph path={CROSS} />
      </button>
    </div>
  );
}

type Stored = Props & { file: Record<string, string> };

export function SentFile({ file, profile, ...props }: Stored & { profile: ComponentChild }) {
  const { name = "", size, blob = "" } = file;
  return (
    <div class="file" part="file">
      <details>
        <summary>
          <Heading name={name} detail={sizeOf(Number(size))} />
        </summary>
        <Profile {...props} profile={profile} />
        <DownloadButton {...props} name={name} blob={blob} />
      </details>
    </div>
  );
}

/** The file has a generic type, so a browser never opens it as a page. */
export function FileLink({ chat, texts, file, label }: Stored & { label: ComponentChild }) {
  const { name = "", blob = "" } = file;
  const save = async () => {
    const bytes = await chat.controller.intents.readAttachment(blob);
    download(name, bytes as Uint8Array<ArrayBuffer>, "application/octet-stream");
  };
  const onClick = (event: Event) => {
    event.preventDefault();
    void chat.attempt(save());
  };
  return (
    <a href={`#${name}`} download={name} title={fill(texts.download, { name })} onClick={onClick}>
      {label}
    </a>
  );
}
