import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { ApiError, hasStatus } from './client';

/** How often what is on screen is read again while the tab is visible. */
export const LIVE = { refetchInterval: 2500 };
export const SLOW = { refetchInterval: 15_000 };

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // A browser that believes it is offline may still reach the service, and a click must never wait unseen.
    queries: {
      networkMode: 'always',
      retry: (failures, error) => failures < 1 && !(error instanceof ApiError && error.status < 500),
    },
    // An answer can hold a secret, which should not outlive its dialog.
    mutations: { networkMode: 'always', gcTime: 0 },
  },
  queryCache: new QueryCache({
    onError(error, { queryKey }) {
      if (hasStatus(error, 401) && queryKey[0] !== 'session') {
        void queryClient.invalidateQueries({ queryKey: ['session'] });
      }
    },
  }),
  // A page shows few queries, and most changes touch several of them.
  mutationCache: new MutationCache({ onSettled: () => void queryClient.invalidateQueries() }),
});
