// How the EDA fared, and what it learned.

import type { Generation, Ngram } from "gimlet-wasm";
import { useRef } from "preact/hooks";

import { GenerationPlot } from "../charts/GenerationPlot";
import { useViewport } from "../charts/useViewport";
import { counted } from "./format";
import { SourceLink } from "./parts";

export function FittedPlot({ generations }: { generations: Generation[] }) {
  const frame = useRef<HTMLDivElement>(null);
  const [{ width }] = useViewport(frame);
  return (
    <div ref={frame} class="plot-frame">
      {width > 0 && <GenerationPlot generations={generations} width={width} />}
    </div>
  );
}

export function Learning({ generations, ngrams = [] }: { generations: Generation[]; ngrams?: Ngram[] }) {
  return (
    <>
      <div class="learning" tabIndex={0}>
        <FittedPlot generations={generations} />
        <p class="muted">
          Each generation samples runs from the n-grams of the best runs before it. A run's fitness is its estimated
          distance from a violation.
        </p>
      </div>
      <div class="beside" tabIndex={0}>
        <section aria-label="Strongest n-grams">
          <h3>Strongest n-grams</h3>
          {ngrams.length === 0 && <p class="muted">These are listed once the EDA finds a violation.</p>}
          {ngrams.map(({ statements, count }) => (
            <div class="ngram">
              <p class="muted">{counted(count, "time")} on the best runs</p>
              {statements.map((statement) => (
                <p class="place">
                  <code>{statement.text}</code> <SourceLink at={statement} />
                </p>
              ))}
            </div>
          ))}
        </section>
      </div>
    </>
  );
}
