import { useSignal } from "@preact/signals";
import { Footprints, LayoutGrid, Link2, Play, Square, SunMoon } from "lucide-preact";

import { check, clearResults, running, stop } from "../state/checking";
import { simulate } from "../state/run";
import { type Link, makeLink } from "../state/sharing";
import { attempt, notice, switchTheme } from "../state/view";
import { Gallery } from "./Gallery";
import { IconButton } from "./parts";
import { ShareDialog } from "./ShareDialog";

function startSimulation(): void {
  running.value?.job.end();
  notice.value = undefined;
  clearResults();
  attempt(simulate());
}

export function Header() {
  const isBrowsing = useSignal(false);
  const link = useSignal<Link>();
  const isRunning = !!running.value;
  return (
    <header>
      <h1>
        <img src="icon.svg" alt="" width={26} height={26} />
        <span class="roomy">Gimlet</span>
      </h1>
      <button type="button" class="button quiet" onClick={() => (isBrowsing.value = true)}>
        <LayoutGrid size={16} />
        <span class="roomy">Models</span>
      </button>
      <div class="actions">
        <button
          type="button"
          class={`button ${isRunning ? "stop" : "primary"}`}
          title={isRunning ? undefined : "Ctrl+Enter"}
          onClick={() => attempt(isRunning ? stop() : check())}
        >
          {isRunning ? <Square size={14} fill="currentColor" /> : <Play size={14} fill="currentColor" />}
          {isRunning ? "Stop" : "Check"}
        </button>
        <button type="button" class="button" onClick={startSimulation}>
          <Footprints size={16} />
          <span class="roomy">Simulate</span>
        </button>
      </div>
      <button
        type="button"
        class="button quiet"
        onClick={() => attempt(makeLink().then((made) => (link.value = made)))}
      >
        <Link2 size={16} />
        <span class="roomy">Share</span>
      </button>
      <IconButton icon={SunMoon} label="Switch between light and dark" onClick={switchTheme} />
      {isBrowsing.value && <Gallery onClose={() => (isBrowsing.value = false)} />}
      {link.value && <ShareDialog link={link.value} onClose={() => (link.value = undefined)} />}
    </header>
  );
}
