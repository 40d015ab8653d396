// The user's own predicates, and the field that adds one.

import { useSignal } from "@preact/signals";
import { Plus, X } from "lucide-preact";
import { useId, useRef } from "preact/hooks";

import { addPredicate, removePredicate } from "../state/proof";
import { attempt } from "../state/view";
import { project } from "../state/workspace";
import { sentence } from "./format";
import { AS_CODE, IconButton, Prose } from "./parts";

interface Props {
  label: string;
  /** The button's text. */
  action: string;
  onAdded?: () => Promise<void>;
}

export function Predicates({ label, action, onAdded }: Props) {
  const [text, mistake] = [useSignal(""), useSignal("")];
  const [id, field] = [useId(), useRef<HTMLInputElement>(null)];
  const { predicates = [] } = project.value;

  async function add(): Promise<void> {
    const typed = text.value.trim();
    const refusal = typed ? await addPredicate(typed) : { message: "type a condition on the model's variables" };
    mistake.value = [refusal?.message, refusal?.help].flatMap((part) => (part ? sentence(part) : [])).join(" ");
    if (refusal) return;
    text.value = "";
    await onAdded?.();
  }

  return (
    <form
      class="predicates"
      onSubmit={(event) => {
        event.preventDefault();
        attempt(add());
      }}
    >
      <label class="field" for={id}>
        {label}
      </label>
      <div class="field-row">
        <input
          {...AS_CODE}
          id={id}
          ref={field}
          placeholder="x <= y"
          value={text.value}
          aria-invalid={!!mistake.value}
          aria-describedby={`${id}-mistake`}
          onInput={({ currentTarget }) => {
            text.value = currentTarget.value;
            mistake.value = "";
          }}
        />
        <button type="submit" class="button">
          <Plus size={15} /> {action}
        </button>
      </div>
      <p id={`${id}-mistake`} class="mistake" aria-live="polite">
        {mistake.value && <Prose text={mistake.value} />}
      </p>
      {predicates.length > 0 && (
        <ul aria-label="Added predicates">
          {predicates.map((predicate) => (
            <li key={predicate}>
              <code>{predicate}</code>
              <IconButton
                icon={X}
                label={`Remove ${predicate}`}
                onClick={() => {
                  removePredicate(predicate);
                  field.current?.focus();
                }}
              />
            </li>
          ))}
        </ul>
      )}
    </form>
  );
}
