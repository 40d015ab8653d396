// The moves that the user may make next.

import { Dices } from "lucide-preact";
import { useRef } from "preact/hooks";

import { makeMoves, moment } from "../state/run";
import { attempt } from "../state/view";
import type { Move } from "../worker/history";
import { choices, mover, sentence } from "./format";
import { Prose } from "./parts";

const atRandom = (count: number) => attempt(makeMoves(Array<Move>(count).fill("random")));

export function Moves() {
  const section = useRef<HTMLElement>(null);
  if (!moment.value) return null;
  const { moves, ending } = moment.value;

  function choose(index: number): void {
    // The button may be gone after its move, and the next Tab should still reach the first of the new ones.
    section.current?.focus({ preventScroll: true });
    attempt(makeMoves([index]));
  }

  return (
    <section ref={section} class="moves" aria-label="Next move" tabIndex={-1}>
      <h3>Next move</h3>
      {ending ? (
        <p class={`ending ${ending.violation ? "bad" : ""}`} role="status">
          <Prose text={sentence(ending.message)} />
        </p>
      ) : (
        <>
          <ul>
            {moves.map((steps, index) => (
              <li key={index}>
                <button type="button" onClick={() => choose(index)}>
                  {steps.map((step) => (
                    <span>
                      <span class="who">{mover(step)}</span> <code>{choices(step) || step.text}</code>
                    </span>
                  ))}
                </button>
              </li>
            ))}
          </ul>
          <div class="field-row">
            <button type="button" class="button" aria-label="Random move" onClick={() => atRandom(1)}>
              <Dices size={15} /> Random
            </button>
            <button type="button" class="button" aria-label="100 random moves" onClick={() => atRandom(100)}>
              100 ×
            </button>
          </div>
        </>
      )}
    </section>
  );
}
