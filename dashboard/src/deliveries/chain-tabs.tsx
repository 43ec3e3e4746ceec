import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { TFunction } from 'i18next';
import { MailCheck, Repeat } from 'lucide-react';
import { useTranslation } from 'react-i18next';
import { Link } from 'react-router';
import { answerOf, api, H, PUBLIC_URL, type Schemas } from '../api/client';
import { LIVE } from '../api/query-client';
import { useWebhookPath } from '../shell/session';
import { Code } from '../ui/code';
import { Badge, Time } from '../ui/display';
import { Empty } from '../ui/states';
import { useWebhook } from '../webhooks/webhook-queries';
import { useLogAddress } from './log-address';
import { type Column, LogTable } from './log-table';

type Chain = Schemas['DeadLetter'];

const lastOf = (chain: Chain) => chain.last_delivery_id;

const chainColumns = <Row extends Chain>(t: TFunction, result: Column<Row>['cell']): Column<Row>[] => [
  { title: t('chains.result'), className: 'fit', cell: result },
  { title: t('deliveries.event'), cell: (row) => <code>{row.event}</code> },
  { title: t('chains.first'), className: 'minor mono muted', cell: (row) => row.delivery_root },
  { title: t('chains.attempts'), className: 'number', cell: (row) => row.attempts },
  { title: t('chains.lastAttempt'), className: 'when', cell: (row) => <Time at={row.last_attempt_at} /> },
];

function usePageParams() {
  const { limit, cursor } = useLogAddress();
  return { path: useWebhookPath(useWebhook().id), query: { limit, cursor } };
}

export function Replays() {
  const { t } = useTranslation();
  const params = usePageParams();
  const replays = useQuery({
    queryKey: ['replays', params.path.id, params.query],
    queryFn: () => answerOf(api.GET(`${H}/replays`, { params })),
    placeholderData: keepPreviousData,
    ...LIVE,
  });
  const columns = chainColumns<Schemas['Replay']>(t, ({ result }) => (
    <Badge tone={result === 'recovered' ? 'good' : 'bad'}>{t(`chains.${result}`)}</Badge>
  ));
  const empty = <Empty icon={Repeat} title={t('chains.noReplays')} text={t('chains.noReplaysHint')} />;
  return (
    <div className="card">
      <LogTable query={replays} columns={columns} idOf={lastOf} empty={empty} />
    </div>
  );
}

export function DeadLetters() {
  const { t } = useTranslation();
  const params = usePageParams();
  const letters = useQuery({
    queryKey: ['dead-letters', params.path.id, params.query],
    queryFn: () => answerOf(api.GET(`${H}/dead-letters`, { params })),
    placeholderData: keepPreviousData,
    ...LIVE,
  });
  const columns = chainColumns(t, () => <Badge tone="bad">{t('deliveries.filters.failed')}</Badge>);
  const empty = <Empty icon={MailCheck} title={t('chains.noDeadLetters')} text={t('chains.noDeadLettersHint')} />;
  const newest = letters.data?.data[0];
  return (
    <>
      <div className="card">
        <LogTable query={letters} columns={columns} idOf={lastOf} empty={empty} />
      </div>
      {newest && <FetchGuide {...params.path} example={newest.delivery_root} />}
    </>
  );
}

function FetchGuide({ workspace, id, example }: { workspace: string; id: string; example: string }) {
  const { t } = useTranslation();
  // Of what the encoding leaves, only an apostrophe could end the shell's quotes.
  const segment = encodeURIComponent(workspace).replaceAll("'", '%27');
  const commands = [
    `WEBHOOK='${PUBLIC_URL}/v1/workspaces/${segment}/webhooks/${id}'`,
    `curl -H "Authorization: Bearer $API_KEY" "$WEBHOOK/dead-letters"`,
    `curl -H "Authorization: Bearer $API_KEY" "$WEBHOOK/deliveries/${example}"`,
  ];
  return (
    <section className="card padded stack tight">
      <h2>{t('chains.fetchTitle')}</h2>
      <p className="muted">
        {t('chains.fetchText')} <Link to="/api-keys">{t('chains.makeKey')}</Link>
      </p>
      <Code label={t('chains.commands')} text={commands.join('\n')} />
    </section>
  );
}
