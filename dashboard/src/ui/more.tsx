import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import { useTranslation } from 'react-i18next';
import { Button } from './button';

/** The options of an infinite query over one of the API's lists. Its data is the rows of all pages. */
export const pagesOf = <Row,>(read: (cursor?: string) => Promise<{ data: Row[]; next_cursor: string | null }>) => ({
  queryFn: ({ pageParam }: { pageParam: string | undefined }) => read(pageParam),
  initialPageParam: undefined as string | undefined,
  getNextPageParam: (page: { next_cursor: string | null }) => page.next_cursor,
  select: ({ pages }: { pages: { data: Row[] }[] }) => pages.flatMap((page) => page.data),
});

export function More({ query }: { query: UseInfiniteQueryResult }) {
  const { t } = useTranslation();
  if (!query.hasNextPage) return null;
  return (
    <div className="pager">
      <Button busy={query.isFetchingNextPage} onClick={() => void query.fetchNextPage()}>
        {t('common.more')}
      </Button>
    </div>
  );
}
