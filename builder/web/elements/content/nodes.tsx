// Mounts the nodes that Python made. Those whose tag starts with # need something of the page's.

import { type ComponentChild, Fragment, h } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "../../common/icon";
import { fill } from "../../common/language";
import type { ViewNode } from "../../generated/internal";
import type { Props } from "../chat/chat";
import type { Texts } from "../texts/frame";
import { Approval } from "./approval";
import { CopyButton } from "./buttons";
import { Chart } from "./chart";
import { DownloadButton, Picture } from "./download";
import { FileLink, SentFile } from "./file-views";
import { memoize } from "./memoize";
import { Rendered } from "./rendered";
import { SearchResults, SiteLink } from "./site";
import { Table } from "./table";
import type { Titles } from "./titles";

type Attributes = Record<string, string>;
export type Mount = (node: ViewNode) => ComponentChild;

/** Only the browser's own parser can say where it would go. */
const resolve = (url = "") =>
  URL.canParse(url, document.baseURI) ? new URL(url, document.baseURI) : null;

function link({ href }: Attributes, children: ComponentChild[]) {
  const url = resolve(href);
  if (!url) return <span>{children}</span>;
  const elsewhere = url.origin !== location.origin;
  const place = url.host || url.pathname;
  const written = children.length === 1 && String(children[0]).replace(/^https?:\/\//, "");
  const obvious = written && written.split("/")[0] === place;
  return (
    <>
      <a
        href={href}
        title={url.href}
        rel="noopener noreferrer"
        target={elsewhere ? "_blank" : undefined}
      >
        {children}
      </a>
      {elsewhere && !obvious && "\u00a0"}
      {elsewhere && !obvious && <bdi class="host" dir="ltr">{`(${place})`}</bdi>}
    </>
  );
}

/** Consent is for one address, so the caller keys this by `src`. */
function ImageOffer({ src, alt, texts }: { src: string; alt: string; texts: Texts }) {
  const [state, setState] = useState<"offered" | "shown" | "failed">("offered");
  const host = resolve(src)?.host;
  if (!host) return <span>{alt || src}</span>;
  if (state === "failed") return <span class="host">{fill(texts.imageFailed, { host })}</span>;
  if (state === "shown") {
    return (
      <img
        src={src}
        alt={alt || host}
        referrerpolicy="no-referrer"
        onError={() => setState("failed")}
      />
    );
  }
  const show = (event: Event) => {
    (event.currentTarget as Element).closest<HTMLElement>('[part="messages"]')?.focus();
    setState("shown");
  };
  return (
    <button type="button" class="plain offer" title={src} onClick={show}>
      <Icon name="image" />
      <span>
        {fill(texts.loadImage, { host })}
        {alt && <bdi class="host"> · {alt}</bdi>}
      </span>
    </button>
  );
}

const duration = (ms: number) => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);
const codeBeside = (button: Element) =>
  button.closest(".listing")?.querySelector("code")?.textContent.replace(/\n$/, "") ?? "";

const WORTH_SKIPPING = /^(blockquote|div|li|math|ol|p|tr|ul)$/;
const PIECE_LENGTH = 1000;
const PIECES = new RegExp(`.{1,${PIECE_LENGTH}}\\S{0,100}`, "gsu");

/** A text node loses the selection when it grows, so a long text is many, and only the last grows. */
const inPieces = (node: ViewNode): ViewNode[] =>
  typeof node === "string" && node.length > PIECE_LENGTH ? (node.match(PIECES) ?? []) : [node];

export function mounter(props: Props, titles: Titles): Mount {
  const { texts } = props;
  const text = (name = "") => texts[name as keyof Texts];
  const special: Record<string, (given: Attributes, children: ComponentChild[]) => ComponentChild> =
    {
      "#label": (given) => fill(text(given.name), given),
      "#sentence": ({ name }, parts) =>
        text(name)
          .split(/\{(\d)\}/)
          .map((piece, at) => (at % 2 ? parts[Number(piece)] : piece)),
      "#link": link,
      "#site-link": ({ href = "" }, children) => <SiteLink href={href}>{children}</SiteLink>,
      "#results": (_, children) => <SearchResults>{children}</SearchResults>,
      "#image": ({ src }) => <img src={src} alt={texts.image} referrerpolicy="no-referrer" />,
      "#offer": ({ src = "", alt = "" }) => (
        <ImageOffer key={src} src={src} alt={alt} texts={texts} />
      ),
      "#copy-code": () => <CopyButton {...props} label={texts.copyCode} text={codeBeside} />,
      "#task": ({ state }) => (
        <input type="checkbox" disabled checked={state === "taskDone"} aria-label={text(state)} />
      ),
      "#tool": ({ name = "", title }) => (
        <bdi class="tool" title={name}>
          {titles.of(name, title)}
        </bdi>
      ),
      "#used": ({ name = "", count, running }) => (
        <bdi>{titles.used(name, Number(count), Boolean(running))}</bdi>
      ),
      "#approval": (facts, parts) => (
        <Approval key={facts.id} {...props} facts={facts} parts={parts} />
      ),
      "#rendered": ({ name = "", call = "" }) => (
        <Rendered key={call} chat={props.chat} name={name} callId={call} />
      ),
      "#download": ({ name = "", blob = "" }) => (
        <DownloadButton {...props} name={name} blob={blob} />
      ),
      "#picture": ({ blob = "", type = "", alt = "" }) => (
        <Picture key={blob} {...props} blob={blob} type={type} alt={alt} />
      ),
      "#table": ({ blob = "", columns = "[]", total, size }, rows) => (
        <Table
          key={blob}
          {...props}
          blob={blob}
          columns={JSON.parse(columns)}
          total={Number(total)}
          size={Number(size)}
          mount={mount}
        >
          {rows}
        </Table>
      ),
      "#chart": ({ layout = "", name = "" }, rest) => (
        <Chart {...props} layout={layout} name={name}>
          {rest}
        </Chart>
      ),
      "#file": (given, [profile]) => <SentFile {...props} file={given} profile={profile} />,
      "#file-link": (given, children) => <FileLink {...props} file={given} label={children} />,
      "#duration": ({ ms }) => <bdi class="duration">{duration(Number(ms))}</bdi>,
    };
  const element = memoize(([tag, attributes, nodes]: Exclude<ViewNode, string>) => {
    const children = nodes.flatMap(inPieces).map(mount);
    const drawn = special[tag]?.(attributes, children) ?? h(tag, attributes, children);
    return WORTH_SKIPPING.test(tag) ? h(Fragment, null, drawn) : drawn;
  });
  const mount: Mount = (node) => (typeof node === "string" ? node : element(node));
  return mount;
}
