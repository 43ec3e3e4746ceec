import { useSearchParams } from 'react-router';

/** State that lives in the query string, so that it survives a reload and can be shared. */
export function useAddress<Name extends string>() {
  const [params, setParams] = useSearchParams();
  return {
    get: (name: Name) => params.get(name) || undefined,
    /** An empty value removes its name. */
    set: (changes: Partial<Record<Name, string | null>>, options?: { state: unknown }) => {
      // From the address itself, since a change made a moment ago may not have been rendered yet.
      const next = new URLSearchParams(location.search);
      for (const [name, value] of Object.entries<string | null | undefined>(changes)) {
        if (value) next.set(name, value);
        else next.delete(name);
      }
      setParams(next, options);
    },
  };
}
