// Draws the part of a sequence chart that a viewport shows, so that a frame costs the same however long the run is.

import type { Step, Summary } from "gimlet-wasm";

import { mover } from "../ui/format";
import { CHARACTER, fit, type Geometry, HEADER, range, ROW, rowAt, topOf, type Viewport, xOf, yOf } from "./geometry";
import { MessageArrow } from "./MessageArrow";
import type { Arrow, Sequence } from "./sequence";

interface Props {
  sequence: Sequence;
  geometry: Geometry;
  viewport: Viewport;
  /** The row to highlight. What follows it is faint. */
  position: number;
  summary?: Summary;
}

export function SequenceDrawing(props: Props) {
  const { sequence, geometry, viewport, position, summary } = props;
  const { steps, lanes, laneOf } = sequence;
  const { left, top, width, height } = viewport;
  const [firstRow, lastRow] = [Math.max(1, rowAt(top + HEADER)), Math.min(steps.length, rowAt(top + height))];
  const firstLane = Math.floor(left / geometry.lane);
  const lastLane = Math.floor((left + width - geometry.listing) / geometry.lane);
  const rows = steps.slice(firstRow - 1, lastRow).map((step, index) => ({ step, row: firstRow + index }));
  const shownLanes = range(firstLane, Math.min(lastLane, lanes.length - 1));
  const isShown = ({ from, to = from }: Arrow) =>
    from.row <= lastRow &&
    to.row >= firstRow &&
    Math.min(from.lane, to.lane) <= lastLane &&
    Math.max(from.lane, to.lane) >= firstLane;
  const [lineTop, lineBottom] = [top + HEADER, Math.min(top + height, yOf(steps.length + 1))];

  return (
    <svg class="drawing sequence" width={width} height={height} viewBox={`${left} ${top} ${width} ${height}`}>
      <rect class="paper" x={left} y={top} width={width} height={height} />
      <Bands {...props} x={left} width={width} />
      {shownLanes.map((lane) => (
        <path key={lane} class="lifeline" d={`M${xOf(geometry, lane)} ${lineTop}V${lineBottom}`} />
      ))}
      {sequence.arrows.filter(isShown).map((arrow) => (
        <MessageArrow arrow={arrow} geometry={geometry} position={position} lanes={lanes.length} />
      ))}
      {rows.map(({ step, row }) => {
        const isCulprit = !!summary?.culprit && row === summary.steps;
        const state = isCulprit ? "culprit" : row === position ? "current" : row > position ? "later" : "";
        return (
          <Event
            key={row}
            step={step}
            x={xOf(geometry, laneOf(step.pid, step.process))}
            {...{ row, state }}
            right={left + width}
          />
        );
      })}
      {summary?.kind === "deadlock" &&
        summary.steps === steps.length &&
        summary.stuck
          .filter((process) => !process.valid_end)
          .map(({ pid, name }) => <Blocked key={pid} x={xOf(geometry, laneOf(pid, name))} y={yOf(steps.length + 1)} />)}

      <g transform={`translate(${left} 0)`}>
        <rect class="paper" y={top} width={geometry.listing} height={height} />
        <Bands {...props} x={0} width={geometry.listing} />
        <path class="rule" d={`M${geometry.listing} ${top}v${height}`} />
        <text class="remark" x={geometry.numbers + 6} y={yOf(0) + 4}>
          initial state
        </text>
        {rows.map(({ step, row }) => (
          <g key={row} class={`row ${row === position ? "current" : row > position ? "later" : ""}`}>
            <title>{`${mover(step)}, line ${step.line}: ${step.text}`}</title>
            <text class="number" x={geometry.numbers - 4} y={yOf(row) + 4} text-anchor="end">
              {row}
            </text>
            <text class="statement" x={geometry.numbers + 6} y={yOf(row) + 4}>
              {fit(step.transition ?? step.text, geometry.listing - geometry.numbers - 10)}
            </text>
          </g>
        ))}
        {summary && (
          <text class={`closing ${summary.kind}`} x={geometry.numbers + 6} y={yOf(steps.length + 1) + 4}>
            {closing(summary, steps.length)}
          </text>
        )}
      </g>

      <g transform={`translate(0 ${top})`}>
        <rect class="heading" x={left} width={width} height={HEADER} />
        {lanes.slice(firstLane, lastLane + 1).map(({ pid, name, isTransition }, index) => {
          const suffix = isTransition ? "" : `:${pid}`;
          return (
            <text key={firstLane + index} class="lane" x={xOf(geometry, firstLane + index)} y={22} text-anchor="middle">
              <title>{name + suffix}</title>
              {fit(name, geometry.lane - 4 - suffix.length * CHARACTER) + suffix}
            </text>
          );
        })}
        <rect class="heading" x={left} width={geometry.listing} height={HEADER} />
        <path class="rule" d={`M${left} ${HEADER}h${width}`} />
      </g>
    </svg>
  );
}

/** The shading of the cycle and of the current row. */
function Bands({ sequence, summary, position, viewport, x, width }: Props & { x: number; width: number }) {
  const start = summary?.cycle_start;
  const top = Math.max(topOf((start ?? 0) + 1), viewport.top);
  const height = Math.min(topOf(sequence.steps.length + 2), viewport.top + viewport.height) - top;
  return (
    <>
      {start !== undefined && height > 0 && (
        <g class="cycle-band">
          <rect class="shade" x={x} y={top} width={width} height={height} />
          <rect class="bar" x={x} y={top} width={3} height={height} />
          <path class="start" d={`M${x} ${topOf(start + 1)}h${width}`} />
        </g>
      )}
      {position <= sequence.steps.length && (
        <rect class="cursor" x={x} y={topOf(position)} width={width} height={ROW} />
      )}
    </>
  );
}

/** A step's dot, with what it prints or changes if no arrow says more. */
function Event({ step, x, row, state, right }: { step: Step; x: number; row: number; state: string; right: number }) {
  const changes = step.changes.map(({ name, value }) => `${name} = ${value}`).join(", ");
  const label = fit(step.output ? `“${step.output.trim()}”` : step.messages ? "" : changes, 220);
  const isTight = x < right && x + 12 + label.length * CHARACTER > right;
  return (
    <g class={`event ${state}`}>
      <circle cx={x} cy={yOf(row)} r={state === "current" || state === "culprit" ? 5 : 3.5} />
      {label && (
        <text class="halo" x={x + (isTight ? -10 : 10)} y={yOf(row) + 4} text-anchor={isTight ? "end" : "start"}>
          {label}
        </text>
      )}
    </g>
  );
}

function Blocked({ x, y }: { x: number; y: number }) {
  return (
    <g class="blocked" transform={`translate(${x} ${y})`}>
      <rect x={-32} y={-10} width={64} height={20} rx={10} />
      <text y={4} text-anchor="middle">
        blocked
      </text>
    </g>
  );
}

function closing({ kind, cycle_start, steps }: Summary, shown: number): string {
  if (shown < steps) return `${steps - shown} more steps`;
  if (cycle_start !== undefined) return cycle_start < steps ? `cycle: back to ${cycle_start + 1}` : "stays here";
  return kind === "deadlock" ? "deadlock" : kind === "runtime" ? "run-time error" : "violated";
}
