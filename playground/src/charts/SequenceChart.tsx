// The run as a message sequence chart, which scrolls, follows the current step and takes the keyboard.

import { computed } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";

import { back, currentStep, forward, goTo, position, run, summary } from "../state/run";
import { clamp, geometryOf, HEADER, ROW, rowAt, topOf, xOf } from "./geometry";
import { sequenceOf } from "./sequence";
import { SequenceDrawing } from "./SequenceDrawing";
import { useViewport } from "./useViewport";

const PAGE = 20;

const KEYS: Record<string, () => void> = {
  ArrowDown: forward,
  ArrowRight: forward,
  ArrowUp: back,
  ArrowLeft: back,
  PageDown: () => goTo(position.value + PAGE),
  PageUp: () => goTo(position.value - PAGE),
  Home: () => goTo(0),
  End: () => goTo(Infinity),
};

export function stepByKey(event: KeyboardEvent): void {
  const act = event.altKey || event.ctrlKey || event.metaKey ? undefined : KEYS[event.key];
  if (!act) return;
  event.preventDefault();
  act();
}

const sequence = computed(() => {
  const { steps = [], processes = [] } = run.value ?? {};
  return sequenceOf(steps, [...processes, ...(summary.value?.stuck ?? [])]);
});

/** The whole chart, for a file. */
export function WholeSequence() {
  const geometry = geometryOf(sequence.value, 340 + 160 * Math.max(4, sequence.value.lanes.length));
  const viewport = { left: 0, top: 0, width: geometry.width, height: geometry.height };
  return (
    <SequenceDrawing
      {...{ geometry, viewport }}
      sequence={sequence.value}
      summary={summary.value}
      position={Infinity}
    />
  );
}

export function SequenceChart() {
  const scroller = useRef<HTMLDivElement>(null);
  const [viewport, measure] = useViewport(scroller);
  const geometry = geometryOf(sequence.value, viewport.width);

  useLayoutEffect(() => {
    const [element, step] = [scroller.current, currentStep.value];
    if (!element) return;
    const top = topOf(position.value);
    element.scrollTop = clamp(element.scrollTop, top + 3 * ROW - element.clientHeight, top - HEADER - 2 * ROW);
    if (step) {
      const x = xOf(geometry, sequence.value.laneOf(step.pid, step.process));
      const margin = geometry.lane / 2;
      element.scrollLeft = clamp(element.scrollLeft, x + margin - element.clientWidth, x - margin - geometry.listing);
    }
    measure();
  }, [position.value, sequence.value, viewport.width, viewport.height]);

  // The user's next key should step, unless they are busy elsewhere.
  useLayoutEffect(() => {
    if (!document.activeElement?.closest(".model-pane, dialog, .switch")) scroller.current?.focus();
  }, []);

  function goToClicked({ clientY }: MouseEvent): void {
    const y = clientY - (scroller.current?.getBoundingClientRect().top ?? 0);
    if (y > HEADER) goTo(rowAt(y + viewport.top));
  }

  return (
    <div
      ref={scroller}
      class="chart"
      tabIndex={0}
      role="application"
      aria-label="Sequence chart. The arrow keys step through it."
      onKeyDown={stepByKey}
    >
      <div
        style={{ width: `${geometry.width}px`, height: `${Math.max(geometry.height, viewport.height)}px` }}
        onClick={goToClicked}
      >
        <SequenceDrawing
          {...{ geometry, viewport }}
          sequence={sequence.value}
          summary={summary.value}
          position={position.value}
        />
      </div>
    </div>
  );
}
