// The panel and, for a popup or a sidebar, the launcher that opens it.

import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Icon } from "../../common/icon";
import { fill } from "../../common/language";
import type { Chat } from "../chat/chat";
import type { Texts } from "../texts/frame";
import { Panel } from "./panel";

/** The part of <patchbridge-agent> that the frame uses. */
interface Host extends HTMLElement {
  open: boolean;
  readonly suggestions: string[];
}

interface Props {
  element: Host;
  chat: Chat;
  floats: boolean;
  /** Later ones win. */
  textLayers: (Partial<Texts> | undefined)[];
}

/** Focus goes in on opening and back on closing. A widget that starts open leaves it alone. */
function useFocusFollowing(element: Host, floats: boolean) {
  const { open, shadowRoot } = element;
  const last = useRef({ open, opener: null as Element | null }).current;
  const hadFocus = Boolean(shadowRoot?.activeElement);
  const focused = hadFocus ? null : document.activeElement;
  useLayoutEffect(() => {
    if (last.open === open) return;
    last.open = open;
    if (!floats) return;
    const find = (selector: string) => shadowRoot?.querySelector<HTMLElement>(selector);
    if (open) {
      last.opener = focused === document.body ? null : focused;
      find('[part="close-button"]')?.focus();
      // On a touch screen, the composer would bring up a keyboard over the conversation.
      if (matchMedia("(pointer: fine)").matches) find('[part="input"]')?.focus();
    } else if (hadFocus) {
      (last.opener?.isConnected
        ? (last.opener as HTMLElement)
        : find('[part="launcher"]')
      )?.focus();
    }
  }, [open]);
}

export function Frame({ element, chat, floats, textLayers }: Props) {
  const texts: Texts = useMemo(() => Object.assign({}, ...textLayers), textLayers);
  const title = element.getAttribute("title") ?? texts.title;
  const setOpen = (open: boolean) => () => {
    element.open = open;
  };
  const { getState, viewer } = chat.controller;
  const asking = chat.content && !viewer.doubt.value && getState().pendingConfirmation;
  useFocusFollowing(element, floats);
  return (
    <>
      <Panel
        chat={chat}
        texts={texts}
        title={title}
        loginUrl={element.getAttribute("login-url") ?? "/login"}
        suggestions={element.suggestions}
        hidden={floats && !element.open}
        onClose={floats ? setOpen(false) : undefined}
      />
      {floats && (
        <button
          type="button"
          part="launcher"
          class={asking ? "asking" : undefined}
          aria-label={
            fill(texts.openChat, { title }) + (asking ? `. ${texts["waiting-confirmation"]}` : "")
          }
          aria-haspopup="dialog"
          hidden={element.open}
          onPointerEnter={chat.wake}
          onFocus={chat.wake}
          onClick={setOpen(true)}
        >
          <Icon name="chat" />
        </button>
      )}
    </>
  );
}
