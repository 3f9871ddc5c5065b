const AGE_UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
];
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const WHOLE = new Intl.NumberFormat("en");
const MOMENT = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "long" });

export const count = (number) => WHOLE.format(number);

export const shortCount = (number) => (number < 100_000 ? count(number) : COMPACT.format(number));

export const plural = (number, noun, format = count) => `${format(number)} ${noun}${number === 1 ? "" : "s"}`;

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function duration(ms) {
  if (ms == null) {
    return "–";
  }
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) {
    return ms < 1000 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toFixed(1))} s`;
  }
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** As "5 min ago" or "in 2 h". */
export function fromNow(instant) {
  const ahead = Date.parse(instant) - Date.now();
  const [unit, length] = AGE_UNITS.find(([, unitMs]) => Math.abs(ahead) >= unitMs) ?? [];
  if (!unit) {
    return "now";
  }
  const span = `${Math.floor(Math.abs(ahead) / length)} ${unit}`;
  return ahead > 0 ? `in ${span}` : `${span} ago`;
}

/** In the browser's time zone, which it names. */
export const moment = (instant) => MOMENT.format(new Date(instant));
