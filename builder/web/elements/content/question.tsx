// The card with a tool's question: buttons for a few choices, or else a form.

import type { Inquiry, InquiryField } from "../../api/types";
import type { Props } from "../chat/chat";
import { focusComposer } from "../chat/keyboard";

const MAX_BUTTONS = 6;
const INPUTS = {
  integer: { type: "number" },
  number: { type: "number", step: "any" },
  date: { type: "date" },
};

/** Only from an empty composer or a card that has gone, so that no typing is interrupted. */
function takeIdleFocus(field: HTMLElement | null): void {
  const active = (field?.getRootNode() as ShadowRoot | undefined)?.activeElement;
  if (active instanceof HTMLTextAreaElement && !active.value) field?.focus();
}

function Field({ field, isFirst }: { field: InquiryField; isFirst: boolean }) {
  const { name, label, kind, required, value, choices, help } = field;
  const common = {
    name,
    ref: isFirst ? takeIdleFocus : null,
    "aria-labelledby": label ? undefined : "question",
  };
  const control =
    kind === "boolean" ? (
      <input {...common} type="checkbox" value="true" defaultChecked={value === "true"} />
    ) : kind === "choice" ? (
      <select {...common} class="field" required={required}>
        <option />
        {choices.map((choice) => (
          <option key={choice} value={choice} {...{ defaultSelected: choice === value }}>
            {choice}
          </option>
        ))}
      </select>
    ) : (
      <input
        {...common}
        {...(kind !== "text" && (INPUTS[kind] as object))}
        class="field"
        dir="auto"
        autocomplete="off"
        required={required}
        defaultValue={value}
      />
    );
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: it is in `control`.
    <label class={kind}>
      {label && <bdi>{label}</bdi>}
      {control}
      {help && <small dir="auto">{help}</small>}
    </label>
  );
}

export function Question({ chat, texts, inquiry }: Props & { inquiry: Inquiry }) {
  const { id, question, fields, problem } = inquiry;
  const only = fields[0]?.label ? undefined : fields[0];
  const yesOrNo = only?.kind === "boolean" && { true: texts.yes, false: texts.no };
  const offered = yesOrNo ? Object.entries(yesOrNo) : (only?.choices ?? []).map((c) => [c, c]);
  const buttons = offered.length <= MAX_BUTTONS ? offered : [];
  const answer = (event: Event, values?: Record<string, string>) => {
    event.preventDefault();
    // The second click of a double click could land on the next question.
    if ((event as MouseEvent).detail > 1) return;
    focusComposer(event);
    void chat.controller.intents.answerQuestion(id, values);
  };
  const submit = (event: SubmitEvent) => {
    const entered = new FormData(event.target as HTMLFormElement);
    answer(event, Object.fromEntries(entered) as Record<string, string>);
  };
  return (
    <form class="card" part="question" aria-labelledby="question" onSubmit={submit}>
      <div role="alert">
        <p class="question" id="question" dir="auto">
          {question}
        </p>
        {problem && <p class="problem">{problem}</p>}
      </div>
      {!buttons.length &&
        fields.map((field, at) => <Field key={field.name} field={field} isFirst={!at} />)}
      <div class="actions">
        {buttons.map(([value = "", label]) => (
          <button
            key={value}
            type="button"
            class="plain"
            onClick={(event) => answer(event, { [only?.name ?? ""]: value })}
          >
            {label}
          </button>
        ))}
        {!buttons.length && (
          <button type="submit" class="primary">
            {texts.answer}
          </button>
        )}
        <button type="button" class="plain skip" onClick={(event) => answer(event)}>
          {texts.skip}
        </button>
      </div>
    </form>
  );
}
