import { useInfiniteQuery } from '@tanstack/react-query';
import { SearchX } from 'lucide-react';
import { useEffect } from 'react';
import { useTranslation } from 'react-i18next';
import { answerOf, api, type Schemas } from '../api/client';
import { fieldErrors } from '../api/problems';
import { Button } from '../ui/button';
import { Facts, Time } from '../ui/display';
import { SelectField, TextField } from '../ui/fields';
import { More, pagesOf } from '../ui/more';
import { Empty, Loaded } from '../ui/states';
import { useActorName } from '../webhooks/status';
import { FILTERS, useAuditAddress, useAuditor } from './auditor';
import { FilterForm } from './filter-form';
import { asText, toneOf } from './wording';

export function Timeline() {
  const { t } = useTranslation();
  const { headers, event_types } = useAuditor();
  const { get, set } = useAuditAddress();
  const filters = Object.fromEntries(FILTERS.map((name) => [name, get(name)]));
  const events = useInfiniteQuery({
    queryKey: ['audit', 'events', filters],
    ...pagesOf((cursor) =>
      answerOf(api.GET('/v1/audit/events', { headers, params: { query: { ...filters, order: 'newest', cursor } } })),
    ),
  });

  // The service bounds its work for each request, so a page can be empty although older events match.
  const searching = events.data?.length === 0 && events.hasNextPage;
  const { isFetching, isError, fetchNextPage } = events;
  useEffect(() => {
    if (searching && !isFetching && !isError) void fetchNextPage();
  }, [searching, isFetching, isError, fetchNextPage]);

  return (
    <div className="card">
      <FilterForm>
        {(bind) => (
          <>
            <TextField
              label={t('audit.webhook')}
              error={fieldErrors(events.error).webhook && t('audit.notAnId')}
              {...bind('webhook')}
            />
            <TextField label={t('audit.actor')} {...bind('actor')} />
            <SelectField label={t('audit.kind')} {...bind('kind')}>
              <option value="">{t('common.all')}</option>
              <option value="configuration">{t('audit.configuration')}</option>
              <option value="delivery">{t('deliveries.title')}</option>
            </SelectField>
            <SelectField label={t('audit.type')} {...bind('type')}>
              <option value="">{t('common.all')}</option>
              {event_types.map(({ type }) => (
                <option key={type}>{type}</option>
              ))}
            </SelectField>
            <TextField type="datetime-local" step={1} label={t('audit.from')} {...bind('from')} />
            <TextField type="datetime-local" step={1} label={t('audit.to')} {...bind('to')} />
          </>
        )}
      </FilterForm>
      <Loaded query={searching ? { ...events, data: undefined } : events}>
        {(rows) =>
          rows.length === 0 ? (
            <Empty icon={SearchX} title={t('audit.nothing')}>
              <Button onClick={() => set(Object.fromEntries(FILTERS.map((name) => [name, null])))}>
                {t('common.clearFilters')}
              </Button>
            </Empty>
          ) : (
            <ol className="timeline padded" aria-label={t('audit.timeline')}>
              {rows.map((event) => (
                <Entry key={`${event.stream}@${event.revision}`} event={event} />
              ))}
            </ol>
          )
        }
      </Loaded>
      <More query={events} />
    </div>
  );
}

function Entry({ event: { type, at, actor, workspace, data, ...place } }: { event: Schemas['AuditEvent'] }) {
  const { t } = useTranslation();
  const { get, set } = useAuditAddress();
  const oneWorkspace = useAuditor().workspace ?? get('workspace');
  const actorName = useActorName();
  const { delivery_id: chain } = data;
  const gist = [!oneWorkspace && workspace, data.name, data.event, data.plan, data.http_status]
    .filter(Boolean)
    .map(asText)
    .join(' · ');
  const facts = { ...data, actor, ...place };
  return (
    <li data-tone={toneOf(type)}>
      <details className="entry">
        <summary className="row">
          <strong>{type}</strong>
          <span className="muted">
            {gist && `${gist} · `}
            {t('history.by', { who: actorName(actor) })}
          </span>
          <span className="muted end">
            <Time at={at} />
          </span>
        </summary>
        <div className="stack tight">
          <Facts mono rows={Object.entries(facts).map(([name, value]) => [name, asText(value)])} />
          <div className="row">
            {workspace !== null && (
              <Button className="compact" onClick={() => set({ view: 'past', workspace, at })}>
                {t('audit.atThisTime')}
              </Button>
            )}
            {typeof chain === 'string' && (
              <Button className="compact" onClick={() => set({ chain })}>
                {t('audit.explain')}
              </Button>
            )}
          </div>
        </div>
      </details>
    </li>
  );
}
