import { fit, type Geometry, xOf, yOf } from "./geometry";
import type { Arrow } from "./sequence";

const CHANNEL_COLOURS = 5;
/** Keeps an arrow's head off the dot of its step. */
const GAP = 6;

interface Props {
  arrow: Arrow;
  geometry: Geometry;
  position: number;
  lanes: number;
}

export function MessageArrow({ arrow: { from, to, message, channel }, geometry, position, lanes }: Props) {
  const [x1, y1] = [xOf(geometry, from.lane), yOf(from.row)];
  const goesLeft = to && to.lane !== from.lane ? to.lane < from.lane : from.lane > 0 && from.lane === lanes - 1;
  const side = goesLeft ? -1 : 1;
  const [x2, y2] = to ? [xOf(geometry, to.lane), yOf(to.row)] : [x1 + side * 30, y1 + 9];
  // A message to its own sender bows out from the lane.
  const [bowX, bowY] = x1 === x2 ? [x1 + side * 44, (y1 + y2) / 2] : [(x1 + x2) / 2, (y1 + y2) / 2];
  const angle = (Math.atan2(y2 - bowY, x2 - bowX) * 180) / Math.PI;
  const isCurrent = from.row === position || to?.row === position;
  const state = isCurrent ? "current" : from.row > position ? "later" : "";
  const kind = !to ? "unreceived" : message.operation === "copy" ? "copied" : "received";
  return (
    <g class={`message ${kind} channel-${channel % CHANNEL_COLOURS} ${state}`}>
      <title>{`${message.channel}: ${message.value}, sent at step ${from.row}, ${to ? `${kind} at step ${to.row}` : "never received"}`}</title>
      <path class="shaft" d={`M${x1} ${y1}Q${bowX} ${bowY} ${x2} ${y2}`} />
      {to ? (
        <path class="head" d={`M${-GAP + 2} 0l-9 -4v8z`} transform={`translate(${x2} ${y2}) rotate(${angle})`} />
      ) : (
        <circle class="loose-end" cx={x2} cy={y2} r={3} />
      )}
      <text class="halo" x={x1 + side * 9} y={y1 - 4} text-anchor={goesLeft ? "end" : "start"}>
        {fit(message.value, Math.max(180, Math.abs(x2 - x1) - 16))}
      </text>
    </g>
  );
}
