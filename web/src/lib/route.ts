// The place in the page is kept in the address, after "#", so that it can be shared and gone back to.
import { useEffect } from "preact/hooks";
import { Cell, useCell } from "./cell";

const address = new Cell(location.hash);
addEventListener("hashchange", () => address.set(location.hash));

function parse(hash: string): { path: string; query: URLSearchParams } {
  const [path = "", query] = hash.slice(1).split("?", 2);
  return { path, query: new URLSearchParams(query) };
}

export const route = {
  go(place: string): void {
    location.hash = place;
  },
  replace(place: string): void {
    history.replaceState(null, "", `#${place}`);
    address.set(location.hash);
  },
};

export const usePath = (): string => parse(useCell(address)).path;

/** State that lives in the address. The first of `allowed`, or "", is the default and is left out. */
export function useParameter<T extends string = string>(name: string, allowed?: readonly T[]): [T, (value: T) => void] {
  const fallback = allowed?.[0] ?? ("" as T);
  const given = parse(useCell(address)).query.get(name) as T | null;
  const set = (value: T) => {
    const { path, query } = parse(location.hash);
    if (value === fallback) query.delete(name);
    else query.set(name, value);
    const text = query.toString();
    route.replace((path || "/queue") + (text && `?${text}`));
  };
  return [given !== null && (allowed?.includes(given) ?? true) ? given : fallback, set];
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Sluice`;
  }, [title]);
}

/** The waiting tasks of an array are named by the array. */
export const jobLink = (displayId: string): string => `#/jobs/${encodeURIComponent(displayId.replace(/_\[.*/, ""))}`;
export const searchLink = (words: string): string => `#/queue?${new URLSearchParams({ q: words }).toString()}`;
