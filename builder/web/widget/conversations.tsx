// The list of conversations.

import { useState } from "preact/hooks";
import { Icon } from "../shared/icon";
import type { Props } from "./panel";

const focus = (element: HTMLElement | null) => element?.focus();

export function Conversations({ chat, texts, onOpened }: Props & { onOpened(): void }) {
  const { conversations, conversation: current } = chat.controller.getState();
  const [doomed, setDoomed] = useState<string | null>(null);
  const cancel = (event: MouseEvent) => {
    (event.currentTarget as Element).closest("li")?.querySelector<HTMLElement>(".remove")?.focus();
    setDoomed(null);
  };
  const open = (id: string) => {
    void chat.controller.loadConversation(id);
    onOpened();
  };
  const remove = (id: string) => {
    setDoomed(null);
    void chat.delete(id);
  };
  return (
    <nav part="conversation-list" aria-label={texts.conversations}>
      <p class="none" hidden={conversations.length > 0 || chat.starting}>
        {texts.noConversations}
      </p>
      <ul part="conversation-items">
        {conversations.map(({ conversationId: id, title }) => (
          <li key={id} class={id === current?.conversationId ? "current" : ""}>
            <button
              type="button"
              class="name"
              dir="auto"
              aria-current={id === current?.conversationId}
              onClick={() => open(id)}
            >
              {title || texts.untitled}
            </button>
            <button
              type="button"
              class="remove"
              aria-label={texts.deleteNamed(title || texts.untitled)}
              aria-expanded={doomed === id}
              onClick={() => setDoomed(doomed === id ? null : id)}
            >
              <Icon name="close" />
            </button>
            {doomed === id && (
              <span class="sure">
                <button type="button" class="danger" onClick={() => remove(id)}>
                  {texts.delete}
                </button>
                <button type="button" class="plain" ref={focus} onClick={cancel}>
                  {texts.cancel}
                </button>
              </span>
            )}
          </li>
        ))}
      </ul>
    </nav>
  );
}
