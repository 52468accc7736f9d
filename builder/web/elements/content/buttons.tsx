// Buttons that show only an icon.

import { useEffect, useState } from "preact/hooks";
import { Glyph } from "../../common/icon";
import type { Props } from "../chat/chat";

export const PATHS = {
  again: "M20 12a8 8 0 11-2.6-5.9L20 8.5M20 3.5v5h-5",
  copied: "M5 13l4.5 4.5L19 7",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  download: "M12 4v11M7 11l5 5 5-5M5 20h14",
  edit: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  more: "M5 11.5v1M12 11.5v1M19 11.5v1",
  next: "M9.5 6l6 6-6 6",
  previous: "M14.5 6l-6 6 6 6",
  send: "M12 19V5M6 11l6-6 6 6",
  thumb: "M7 11l4-8a2.5 2.5 0 012.5 2.5V9h5a2 2 0 012 2.3l-1.2 7a2 2 0 01-2 1.7H3.5v-9H7v9",
  remove: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
};
const COPIED_MS = 2000;

interface IconButtonProps {
  icon: keyof typeof PATHS;
  label: string;
  expanded?: boolean;
  onClick(event: MouseEvent): void;
}

export const IconButton = ({ icon, label, expanded, onClick }: IconButtonProps) => (
  <button
    type="button"
    class={`icon ${icon}`}
    title={label}
    aria-label={label}
    aria-expanded={expanded}
    onClick={onClick}
  >
    <Glyph path={PATHS[icon]} />
  </button>
);

async function copy(text: string): Promise<void> {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A plain-HTTP page has no Clipboard API.
  const supply = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", supply);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", supply);
  if (!copied) throw new Error("The copy command was refused.");
}

export function CopyButton(props: Props & { label: string; text(button: Element): string }) {
  const { chat, texts, label, text } = props;
  const [copied, setCopied] = useState(false);
  useEffect(() => {
    if (!copied) return;
    const timer = setTimeout(() => setCopied(false), COPIED_MS);
    return () => clearTimeout(timer);
  }, [copied]);
  const onClick = (event: MouseEvent) =>
    copy(text(event.currentTarget as Element)).then(
      () => setCopied(true),
      () => chat.drafts.edit({ hint: texts.notCopied }),
    );
  const icon = copied ? "copied" : "copy";
  return <IconButton icon={icon} label={copied ? texts.copied : label} onClick={onClick} />;
}

/** As a `ref`, for what appears because the visitor asked for it. */
export const takeFocus = (element: HTMLElement | null) => element?.focus();
