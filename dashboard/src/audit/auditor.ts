import { createContext, use } from 'react';
import { useAddress } from '../ui/use-address';

export interface Auditor {
  /** The token lives in this object alone: not in the address, and not in the browser's storage. */
  headers: { authorization: string };
  /** The one workspace that the token is limited to. */
  workspace: string | null;
  event_types: { type: string }[];
}

export const AuditorContext = createContext<Auditor | null>(null);

export const useAuditor = () => use(AuditorContext) as Auditor;

export const FILTERS = ['workspace', 'webhook', 'type', 'actor', 'from', 'to', 'kind'] as const;

export const useAuditAddress = () => useAddress<(typeof FILTERS)[number] | 'view' | 'at' | 'chain'>();
