import { useQuery } from '@tanstack/react-query';
import { answerOf, api } from './client';

export const useCatalog = () =>
  useQuery({ queryKey: ['catalog'], queryFn: () => answerOf(api.GET('/v1/catalog')), staleTime: 'static' });

/** A plan that has left the catalog goes by its id. */
export function usePlanName() {
  const plans = useCatalog().data?.plans;
  return (id: string | null | undefined) => plans?.find((plan) => plan.id === id)?.name ?? id ?? '';
}
