import { remembered } from './remembered';

const systemTheme = () => (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');

export function applyTheme(): void {
  document.documentElement.dataset.theme = remembered.get('theme') ?? 'system';
}

/** Switching back to the system's theme forgets the choice, so that the page follows the system again. */
export function switchTheme(): void {
  const next = (remembered.get('theme') ?? systemTheme()) === 'dark' ? 'light' : 'dark';
  remembered.set('theme', next === systemTheme() ? null : next);
  applyTheme();
}
