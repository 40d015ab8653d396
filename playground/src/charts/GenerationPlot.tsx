// The EDA's fitness and best length, by generation.

import type { Generation } from "gimlet-wasm";

import { range } from "./geometry";

const [LEFT, RIGHT, TOP, BOTTOM, PANEL] = [48, 16, 30, 24, 160];

interface Series {
  name: string;
  colour: number;
  of: (generation: Generation) => number | undefined;
}

const FITNESS: Series[] = [
  { name: "mean", colour: 1, of: (it) => it.mean_fitness },
  { name: "best", colour: 0, of: (it) => it.best_fitness },
];
const LENGTH: Series[] = [{ name: "steps", colour: 2, of: (it) => it.best_steps }];

export function GenerationPlot({ generations, width }: { generations: Generation[]; width: number }) {
  const height = 2 * PANEL + 16;
  const label = `Fitness and best length over ${generations.at(-1)?.number ?? 0} generations`;
  return (
    <svg
      class="drawing plot"
      width={width}
      height={height}
      viewBox={`0 0 ${width} ${height}`}
      role="img"
      aria-label={label}
    >
      <rect class="paper" width={width} height={height} />
      <Panel title="Fitness, lower is better" series={FITNESS} top={0} {...{ generations, width }} />
      <Panel title="Shortest counterexample" series={LENGTH} top={PANEL} {...{ generations, width }} />
      <text class="tick" x={(LEFT + width - RIGHT) / 2} y={height - 5} text-anchor="middle">
        generation
      </text>
    </svg>
  );
}

/** Round numbers from 0, of which the last is at least `most`. */
function ticksTo(most: number, count: number): number[] {
  const rough = Math.max(1, most / count);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  return range(0, Math.max(1, Math.ceil(most / step))).map((index) => index * step);
}

interface PanelProps {
  title: string;
  series: Series[];
  generations: Generation[];
  top: number;
  width: number;
}

function Panel({ title, series, generations, top, width }: PanelProps) {
  const values = series.flatMap(({ of }) => generations.flatMap((generation) => of(generation) ?? []));
  const xTicks = ticksTo(generations.at(-1)?.number ?? 1, width / 90);
  const yTicks = ticksTo(Math.max(0, ...values), 4);
  const x = (number: number) => LEFT + (number / Math.max(...xTicks)) * (width - LEFT - RIGHT);
  const y = (value: number) => PANEL - BOTTOM - (value / Math.max(...yTicks)) * (PANEL - TOP - BOTTOM);
  return (
    <g transform={`translate(0 ${top})`}>
      <text class="title" y={16}>
        {title}
      </text>
      {yTicks.map((tick) => (
        <g key={tick}>
          <path class="rule" d={`M${LEFT} ${y(tick)}H${width - RIGHT}`} />
          <text class="tick" x={LEFT - 8} y={y(tick) + 4} text-anchor="end">
            {values.length > 0 && tick}
          </text>
        </g>
      ))}
      {xTicks.map((tick) => (
        <text key={tick} class="tick" x={x(tick)} y={PANEL - 8} text-anchor="middle">
          {tick}
        </text>
      ))}
      {values.length === 0 && (
        <text class="tick" x={(LEFT + width - RIGHT) / 2} y={y(0.5) + 4} text-anchor="middle">
          none found
        </text>
      )}
      {series.map(({ name, colour, of }, index) => {
        const points = generations.flatMap((it) => {
          const value = of(it);
          return value === undefined ? [] : { x: x(it.number), y: y(value) };
        });
        const last = points.at(-1);
        return (
          last && (
            <g key={name} class={`series channel-${colour}`}>
              <polyline points={points.map((point) => `${point.x},${point.y}`).join(" ")} />
              <circle cx={last.x} cy={last.y} r={3.5} />
              <text x={width - RIGHT - index * 52} y={16} text-anchor="end">
                {name}
              </text>
            </g>
          )
        );
      })}
    </g>
  );
}
