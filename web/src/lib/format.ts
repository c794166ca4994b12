const numbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });
const timeOfDay = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit" });
const weekday = new Intl.DateTimeFormat("en-GB", { weekday: "short" });
const day = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short" });

export const MINUTE = 60;
export const HOUR = 3600;
export const DAY = 86_400;

export const number = (value: number): string => numbers.format(value);
export const count = (value: number, noun: string): string => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (part: number, whole: number): string => `${whole > 0 ? Math.round((100 * part) / whole) : 0}%`;
export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** In its two largest units: "45s", "2h 5m", "3d". */
export function duration(seconds: number): string {
  const whole = Math.max(0, Math.round(seconds));
  const pair = (big: number, bigName: string, small: number, smallName: string) => {
    const rest = Math.floor((whole % big) / small);
    return `${Math.floor(whole / big)}${bigName}${rest ? ` ${rest}${smallName}` : ""}`;
  };
  if (whole >= DAY) return pair(DAY, "d", HOUR, "h");
  if (whole >= HOUR) return pair(HOUR, "h", MINUTE, "m");
  return whole >= MINUTE ? pair(MINUTE, "m", 1, "s") : `${whole}s`;
}

export function bytes(amount: number): string {
  const unit = Math.min(5, Math.floor(Math.log2(Math.max(amount, 1)) / 10));
  return `${number(amount / 1024 ** unit)} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB"][unit] ?? ""}`;
}
export const megabytes = (amount: number): string => bytes(amount * 2 ** 20);

export const clockTime = (time: number): string => timeOfDay.format(time * 1000);
export const date = (time: number): string => day.format(time * 1000);

/** No longer than it must be: "14:05", "Tue 14:05", "3 Mar 14:05", "3 Mar 2025 14:05". */
export function moment(time: number, now: number): string {
  const then = new Date(time * 1000);
  const today = new Date(now * 1000);
  if (then.toDateString() === today.toDateString()) return clockTime(time);
  if (time > now && time < now + 6 * DAY) return `${weekday.format(then)} ${clockTime(time)}`;
  const year = then.getFullYear() === today.getFullYear() ? "" : ` ${then.getFullYear()}`;
  return `${date(time)}${year} ${clockTime(time)}`;
}

/** "OUT_OF_MEMORY" as "Out of memory". */
export const sentenceCase = (name: string): string => name.charAt(0) + name.slice(1).toLowerCase().replaceAll("_", " ");
