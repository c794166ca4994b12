import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { useShortcuts } from "../lib/hooks";
import { Icon } from "./Icon";

interface ChoiceProps<T extends string> {
  label: string;
  options: readonly T[];
  value: T;
  onChange: (value: T) => void;
  show?: (option: T) => ComponentChildren;
}

export function Segments<T extends string>({ label, options, value, onChange, show }: ChoiceProps<T>) {
  return (
    <div class="segments" role="group" aria-label={label}>
      {options.map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {show ? show(option) : option}
        </button>
      ))}
    </div>
  );
}

export function Select<T extends string>({ label, options, value, onChange, show }: ChoiceProps<T>) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value as T)}>
      {options.map((option) => (
        <option key={option} value={option}>
          {show ? show(option) : option}
        </option>
      ))}
    </select>
  );
}

export function PartitionSelect(props: { names: Iterable<string>; value: string; onChange: (name: string) => void }) {
  const options = [...new Set(["", ...props.names, props.value])].sort();
  if (options.length <= 2 && props.value === "") return null;
  return <Select label="Partition" options={options} show={(name) => name || "All partitions"} {...props} />;
}

interface SearchProps {
  label: string;
  hint: string;
  value: string;
  onChange: (value: string) => void;
  onEnter?: () => void;
  onDown?: () => void;
}

export function Search({ label, hint, value, onChange, onEnter, onDown }: SearchProps) {
  const input = useRef<HTMLInputElement>(null);
  useShortcuts({
    "/": () => {
      input.current?.focus();
      input.current?.select();
    },
  });
  const onKeyDown = (event: KeyboardEvent) => {
    const escape = () => (value ? onChange("") : input.current?.blur());
    const action = { Enter: onEnter, ArrowDown: onDown, Escape: escape }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  };
  return (
    <label class="search">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={hint}
        value={value}
        spellcheck={false}
        autocomplete="off"
        autocapitalize="off"
        onInput={(event) => onChange(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <kbd>/</kbd>
    </label>
  );
}
