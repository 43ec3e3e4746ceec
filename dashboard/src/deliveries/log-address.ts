import { useLocation } from 'react-router';
import { useAddress } from '../ui/use-address';

export const TABS = ['all', 'replays', 'dead-letters'] as const;
export const STATUS_FILTERS = ['success', 'client_error', 'server_error', 'failed'] as const;
export const PAGE_SIZES = [10, 25, 50, 100, 250];

const DEFAULT_PAGE_SIZE = 25;

/** The log's tab, filters, page and open row, all kept in the address. */
export function useLogAddress() {
  const { get, set } = useAddress<'tab' | 'event' | 'status' | 'limit' | 'cursor' | 'delivery'>();
  // A cursor leads only to older rows, so the way back is kept with the history entry.
  const trail = (useLocation().state as string[] | null) ?? [];
  const cursor = get('cursor');
  return {
    tab: TABS.find((tab) => tab === get('tab')) ?? 'all',
    event: get('event'),
    status: STATUS_FILTERS.find((status) => status === get('status')),
    limit: PAGE_SIZES.find((size) => size === Number(get('limit'))) ?? DEFAULT_PAGE_SIZE,
    cursor,
    delivery: get('delivery'),
    filter: (changes: Parameters<typeof set>[0]) => set({ ...changes, cursor: null }),
    open: (delivery: string | null) => set({ delivery }, { state: trail }),
    older: (next: string) => set({ cursor: next }, { state: [...trail, cursor ?? ''] }),
    newer: () => set({ cursor: trail.at(-1) }, { state: trail.slice(0, -1) }),
  };
}
