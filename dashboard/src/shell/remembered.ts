import { BASE } from '../api/client';

type Key = 'language' | 'host-locale' | 'theme' | 'workspace' | `return-url:${string}` | `seen-run:${string}`;

const nameOf = (key: Key) => `linkharbor${BASE}:${key}`;

/** Conveniences that outlast the page. Never a credential. */
export const remembered = {
  get: (key: Key) => localStorage.getItem(nameOf(key)),
  set(key: Key, value: string | null): void {
    if (value === null) localStorage.removeItem(nameOf(key));
    else localStorage.setItem(nameOf(key), value);
  },
};
