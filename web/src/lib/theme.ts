// Light or dark: the system's choice, until the user makes another.
import { Cell } from "./cell";

const THEME_KEY = "sluice.theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (prefersDark.matches ? "dark" : "light");

export const theme = new Cell("");

function apply(): void {
  const chosen = localStorage.getItem(THEME_KEY) ?? systemTheme();
  document.documentElement.dataset.theme = chosen;
  theme.set(chosen);
}
apply();
prefersDark.addEventListener("change", apply);

export function toggleTheme(): void {
  const other = theme.value === "dark" ? "light" : "dark";
  if (other === systemTheme()) localStorage.removeItem(THEME_KEY);
  else localStorage.setItem(THEME_KEY, other);
  apply();
}

/** A color of styles/theme.css, for a canvas. */
export const color = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export const SERIES_COLORS = 8;
/** Those beyond the palette share one grey. */
export const seriesColor = (index: number): string => color(index < SERIES_COLORS ? `series-${index}` : "series-rest");
