import { createContext, use } from 'react';
import type { Schemas } from '../api/client';

export const SessionContext = createContext<Schemas['Session'] | null>(null);

export const useSession = () => use(SessionContext) as Schemas['Session'];

/** The path parameters of a route of the workspace. */
export const useWorkspacePath = () => ({ workspace: useSession().workspace });

/** The path parameters of a route of one webhook. */
export const useWebhookPath = (id: string) => ({ ...useWorkspacePath(), id });
