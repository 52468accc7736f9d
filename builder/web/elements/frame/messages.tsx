// The scrolling area: the welcome, the messages, and suggested questions.

import { Icon } from "../../common/icon";
import type { Props } from "../chat/chat";
import { focusComposer } from "../chat/keyboard";
import { Island } from "./island";

export function Messages({ suggestions, ...props }: Props & { suggestions: string[] }) {
  const { chat, texts } = props;
  const { messages } = chat.controller.getState();
  const waiting = chat.queued !== null;
  const empty = !(messages.length || waiting || chat.opening);
  const prompts =
    (empty || !(chat.busy || chat.opening) ? chat.script : null) ?? (empty ? suggestions : []);
  const ask = (event: Event, prompt: string) => {
    focusComposer(event);
    void chat.send(prompt);
  };
  return (
    <section part="messages" aria-label={texts.messages} tabindex={0}>
      <div class={empty ? "thread empty" : "thread"}>
        {empty && (
          <p class="welcome" part="welcome">
            <slot name="welcome">
              <Icon name="chat" />
              {texts.welcome}
            </slot>
          </p>
        )}
        <Island name="Transcript" {...props} />
        {chat.queued && (
          <div class="literal" part="message user-message" dir="auto">
            {chat.queued}
          </div>
        )}
        {prompts.length > 0 && (
          <div part="suggestions">
            {prompts.map((prompt) => (
              <button key={prompt} type="button" dir="auto" onClick={(e) => ask(e, prompt)}>
                {prompt}
              </button>
            ))}
          </div>
        )}
      </div>
    </section>
  );
}
