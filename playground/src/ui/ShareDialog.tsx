import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";

import type { Link } from "../state/sharing";
import { Dialog } from "./parts";

export function ShareDialog({ link, onClose }: { link: Link; onClose: () => void }) {
  const field = useRef<HTMLInputElement>(null);
  const status = useSignal("");

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(link.url);
      status.value = "Copied.";
    } catch {
      field.current?.select();
      status.value = "This browser does not let the page copy. The link is selected for you.";
    }
  }

  return (
    <Dialog title="Share" onClose={onClose}>
      {() => (
        <>
          <p class="muted">
            The link itself holds the files
            {link.hasTrail ? ", the options and this counterexample" : " and the options"}. Nothing is uploaded.
          </p>
          <div class="field-row">
            <input ref={field} readOnly aria-label="Link" value={link.url} onFocus={() => field.current?.select()} />
            <button type="button" class="button primary" autofocus onClick={() => void copy()}>
              Copy
            </button>
          </div>
          <p role="status">{status}</p>
        </>
      )}
    </Dialog>
  );
}
