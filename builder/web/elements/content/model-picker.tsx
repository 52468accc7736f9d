// The choice among the project's `[model] choices`.

import { useEffect, useState } from "preact/hooks";
import type { ModelChoices } from "../../api/types";
import type { Props } from "../chat/chat";

export function ModelPicker({ chat, texts }: Props) {
  const { intents } = chat.controller;
  const [choices, setChoices] = useState<ModelChoices>();
  const list = () => intents.listModels().then(setChoices, () => {});
  // Again for each turn, since the page's script may have picked one, or Python started anew.
  useEffect(
    () => void (chat.modelChoices.length && !chat.starting && list()),
    [chat.starting, chat.busy],
  );
  if (!choices || choices.names.length < 2) return null;
  const choose = (chosen: string) => {
    setChoices({ ...choices, chosen });
    void chat.attempt(intents.chooseModel(chosen)).then(list);
  };
  return (
    <select
      part="model-picker"
      aria-label={texts.model}
      title={texts.model}
      value={choices.chosen ?? ""}
      onChange={(event) => choose(event.currentTarget.value)}
    >
      {choices.names.map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
  );
}
