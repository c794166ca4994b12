// The controller's time, which a browser's own may differ from.
import { Cell, useCell } from "./cell";

let skew = 0;
const read = () => Math.floor(Date.now() / 1000 + skew);
const second = new Cell(read());
setInterval(() => second.set(read()), 1000);

export function setClock(now: number): void {
  const difference = now - Date.now() / 1000;
  skew = Math.abs(difference) > 2 ? difference : 0;
  second.set(read());
}

export const useNow = (): number => useCell(second);
