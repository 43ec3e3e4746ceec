import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Button } from '../ui/button';
import { Loaded, Notice } from '../ui/states';
import { useLogAddress } from './log-address';

export interface Column<Row> {
  title: string;
  /** `minor` gives way first when there is little room, and `extra` next. */
  className?: string;
  cell: (row: Row) => ReactNode;
}

interface Props<Row> {
  query: UseQueryResult<{ data: Row[]; next_cursor: string | null; behind: boolean }>;
  columns: Column<Row>[];
  /** The delivery that a row opens. */
  idOf: (row: Row) => string;
  empty: ReactNode;
}

/** One page of a tab. A row opens by a click anywhere, or by the button that its second column holds. */
export function LogTable<Row>({ query, columns, idOf, empty }: Props<Row>) {
  const { t } = useTranslation();
  const log = useLogAddress();
  const toRow = (row: Row) => {
    const id = idOf(row);
    return (
      <tr key={id} className="opens" aria-current={id === log.delivery || undefined} onClick={() => log.open(id)}>
        {columns.map(({ title, className, cell }, at) => (
          <td key={title} className={className}>
            {at === 1 ? (
              <button type="button" className="opener" data-delivery={id}>
                {cell(row)}
              </button>
            ) : (
              cell(row)
            )}
          </td>
        ))}
      </tr>
    );
  };
  return (
    <Loaded query={query}>
      {({ data: rows, next_cursor: next, behind }) => (
        <>
          {behind && <Notice tone="warn">{t('common.behind')}</Notice>}
          {rows.length === 0 ? (
            empty
          ) : (
            <table aria-busy={query.isPlaceholderData}>
              <thead>
                <tr>
                  {columns.map(({ title, className }) => (
                    <th key={title} className={className}>
                      <span>{title}</span>
                    </th>
                  ))}
                </tr>
              </thead>
              <tbody>{rows.map(toRow)}</tbody>
            </table>
          )}
          <div className="pager">
            <span className="live">{t('deliveries.live')}</span>
            <Button disabled={!log.cursor} onClick={log.newer}>
              {t('deliveries.newer')}
            </Button>
            <Button disabled={!next} busy={query.isPlaceholderData} onClick={() => log.older(next ?? '')}>
              {t('deliveries.older')}
            </Button>
          </div>
        </>
      )}
    </Loaded>
  );
}
