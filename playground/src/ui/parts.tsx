// Small pieces that several panels use.

import type { Position } from "gimlet-wasm";
import { Download, type LucideIcon, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

import { project, reveal } from "../state/workspace";

export const AS_CODE = { spellcheck: false, autocomplete: "off", autocapitalize: "off" } as const;

export function IconButton({ icon: Icon, label, onClick }: { icon: LucideIcon; label: string; onClick: () => void }) {
  return (
    <button type="button" class="icon-button" aria-label={label} title={label} onClick={onClick}>
      <Icon size={17} />
    </button>
  );
}

export function Save({ text, label, onClick }: { text: string; label: string; onClick: () => void }) {
  return (
    <button type="button" class="button quiet" aria-label={label} onClick={onClick}>
      <Download size={15} /> {text}
    </button>
  );
}

export function Formulas({ texts }: { texts: string[] }) {
  return (
    <ul class="formulas">
      {texts.map((text) => (
        <li>
          <code>{text}</code>
        </li>
      ))}
    </ul>
  );
}

/** A message of the kernel's, in which backticks quote the source. */
export function Prose({ text }: { text: string }) {
  return <>{text.split("`").map((part, index) => (index % 2 ? <code>{part}</code> : part))}</>;
}

export function SourceLink({ at }: { at: Position }) {
  const { files } = project.value;
  if (at.line === 0 || !files.some((file) => file.name === at.file)) return <span class="muted">{at.file}</span>;
  return (
    <button type="button" class="link" onClick={() => reveal(at)}>
      {files.length > 1 ? `${at.file}:${at.line}` : `line ${at.line}`}
    </button>
  );
}

interface DialogProps {
  title: string;
  wide?: boolean;
  onClose: () => void;
  /** Given the function that closes the dialog and returns the focus to where it was. */
  children: (close: () => void) => ComponentChildren;
}

export function Dialog({ title, wide, onClose, children }: DialogProps) {
  const [dialog, heading] = [useRef<HTMLDialogElement>(null), useId()];
  const close = () => dialog.current?.close();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog
      ref={dialog}
      class={wide ? "wide" : ""}
      aria-labelledby={heading}
      onClose={onClose}
      onMouseDown={({ target }) => {
        if (target === dialog.current) close();
      }}
    >
      <div class="dialog-body">
        <div class="dialog-title">
          <h2 id={heading}>{title}</h2>
          <IconButton icon={X} label="Close" onClick={close} />
        </div>
        {children(close)}
      </div>
    </dialog>
  );
}

interface SwitchProps<T> {
  label: string;
  choices: [value: T, text: string][];
  chosen: T;
  onChoose: (value: T) => void;
}

export function Switch<T extends string>({ label, choices, chosen, onChoose }: SwitchProps<T>) {
  return (
    <div class="switch" role="group" aria-label={label}>
      {choices.map(([value, text]) => (
        <button key={value} type="button" aria-pressed={value === chosen} onClick={() => onChoose(value)}>
          {text}
        </button>
      ))}
    </div>
  );
}
