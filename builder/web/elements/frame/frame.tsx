// The panel and, for a popup or a sidebar, the launcher that opens it.

import { Component } from "preact";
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
  texts: Texts;
}

export class Frame extends Component<Props> {
  #wasOpen = this.props.element.open;
  /** What had the focus before the last render: an element of the page, or the widget. */
  #focused: Element | null = null;
  #opener: Element | null = null;

  /** Focus goes in on opening and back on closing. A widget that starts open leaves it alone. */
  override componentDidUpdate(): void {
    const { element, floats } = this.props;
    const { open, shadowRoot } = element;
    if (this.#wasOpen === open) return;
    this.#wasOpen = open;
    if (!floats) return;
    const part = (name: string) => shadowRoot?.querySelector<HTMLElement>(`[part="${name}"]`);
    const focused = this.#focused;
    if (open) {
      this.#opener = focused === document.body || focused === element ? null : focused;
      part("close-button")?.focus();
      // On a touch screen, the composer would bring up a keyboard over the conversation.
      if (matchMedia("(pointer: fine)").matches) part("input")?.focus();
    } else if (focused === element) {
      (this.#opener?.isConnected ? (this.#opener as HTMLElement) : part("launcher"))?.focus();
    }
  }

  render(props: Props) {
    const { element } = props;
    const { activeElement } = document;
    const inside = element.shadowRoot?.activeElement || element.contains(activeElement);
    this.#focused = inside ? element : activeElement;
    return <PanelAndLauncher {...props} />;
  }
}

function PanelAndLauncher({ element, chat, floats, texts }: Props) {
  const title = element.getAttribute("title") ?? texts.title;
  const setOpen = (open: boolean) => () => {
    element.open = open;
  };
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
          aria-label={fill(texts.openChat, { title })}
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
