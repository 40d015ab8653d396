// The rounds of predicate abstraction, and one of them in full.

import type { Round } from "gimlet-wasm";

import { counted, number } from "./format";
import { Formulas } from "./parts";

const pathKind = ({ path, spurious }: Round) => (!path ? "none" : spurious ? "spurious" : "real");

interface RoundsProps {
  rounds: Round[];
  chosen: Round;
  onChoose: (round: Round) => void;
}

export function Rounds({ rounds, chosen, onChoose }: RoundsProps) {
  return (
    <div class="rounds">
      <table>
        <thead>
          <tr>
            {["Round", "Predicates", "States", "Path", "Added"].map((heading) => (
              <th scope="col">{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rounds.map((round) => (
            <tr key={round.number} onClick={() => onChoose(round)}>
              <th scope="row">
                <button type="button" aria-label={`Round ${round.number}`} aria-pressed={round === chosen}>
                  {round.number}
                </button>
              </th>
              <td>{number(round.predicates.length)}</td>
              <td>{round.states === null ? "–" : number(round.states)}</td>
              <td class={pathKind(round)}>{round.path || round.states !== null ? pathKind(round) : "–"}</td>
              <td>{round.added.length || "–"}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface DetailsProps {
  round: Round;
  /** The step of its path that the user has chosen. */
  step?: number;
  onVisit: (steps: number) => void;
}

export function RoundDetails({ round, step, onVisit }: DetailsProps) {
  const { predicates, states, path, spurious, added, graph } = round;
  const facts = step === undefined ? undefined : graph?.states[graph.path[step] ?? -1]?.facts;
  return (
    <section aria-label={`Round ${round.number}`}>
      <h3>Predicates of round {round.number}</h3>
      {predicates.length > 0 ? <Formulas texts={predicates} /> : <p class="muted">None: only control is kept.</p>}
      {!path && states !== null && <p>No path through its {counted(states, "abstract state")} breaks the property.</p>}
      {path && (
        <>
          <h3>{spurious ? "Spurious path, which the model cannot take" : "Real path, which the model can take"}</h3>
          {path.length === 0 && <p class="muted">It ends where it starts.</p>}
          <ol class={`path ${pathKind(round)}`}>
            {path.map((transition, index) => (
              <li>
                {index + 1 < (graph?.path.length ?? 0) ? (
                  <button type="button" aria-pressed={step === index + 1} onClick={() => onVisit(index + 1)}>
                    {transition}
                  </button>
                ) : (
                  <span>{transition}</span>
                )}
              </li>
            ))}
          </ol>
        </>
      )}
      {facts && (
        <>
          <h3>{step ? `After step ${step}` : "At the start"}</h3>
          <Formulas texts={facts} />
        </>
      )}
      {added.length > 0 && (
        <>
          <h3>Added to rule it out</h3>
          <Formulas texts={added} />
        </>
      )}
    </section>
  );
}
