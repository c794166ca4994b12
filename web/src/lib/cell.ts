import { useLayoutEffect, useState } from "preact/hooks";

/** A value that lives outside any component, and that components follow with useCell(). */
export class Cell<T> {
  private readonly listeners = new Set<(value: T) => void>();

  constructor(public value: T) {}

  set(value: T): void {
    if (value === this.value) return;
    this.value = value;
    for (const listener of [...this.listeners]) listener(value);
  }

  /** Returns the function that ends it. */
  follow(listener: (value: T) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

export function useCell<T>(cell: Cell<T>): T {
  const [, setSeen] = useState(() => cell.value);
  useLayoutEffect(() => {
    const see = () => setSeen(() => cell.value);
    see();
    return cell.follow(see);
  }, [cell]);
  return cell.value;
}
