import { locale } from './language';

export const formatNumber = (value: number, options?: Intl.NumberFormatOptions) =>
  value.toLocaleString(locale(), options);

export const formatMs = (ms: number) =>
  ms < 1000 ? `${ms}\u00a0ms` : `${formatNumber(ms / 1000, { maximumFractionDigits: 1 })}\u00a0s`;

/** Rounded down, so that 100% means that nothing failed. */
export const formatShare = (part: number, whole: number) =>
  formatNumber(Math.floor((part * 1000) / whole) / 1000, { style: 'percent', maximumFractionDigits: 1 });

/** In the largest unit that gives a whole number. */
export function formatSeconds(seconds: number): string {
  const [unit, size] = seconds % 3600 === 0 ? ['hour', 3600] : seconds % 60 === 0 ? ['minute', 60] : ['second', 1];
  return formatNumber(seconds / size, { style: 'unit', unit, unitDisplay: 'long' });
}

export function formatTime(time: string): string {
  const date = new Date(time);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric';
  const clock = { hour: 'numeric', minute: '2-digit', second: '2-digit' } as const;
  return date.toLocaleString(locale(), { year, month: 'short', day: 'numeric', ...clock });
}

export const formatHour = (time: string) => new Date(time).toLocaleTimeString(locale(), { timeStyle: 'short' });

export const formatUtc = (time: string) => `${new Date(time).toISOString().slice(0, 19).replace('T', ' ')} UTC`;

/** As a datetime-local field holds it. */
export const toLocalInput = (date: Date) =>
  new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19);

/** Undefined while the field is empty or half filled in. */
export const fromLocalInput = (value: string) =>
  Number.isNaN(Date.parse(value)) ? undefined : new Date(value).toISOString();
