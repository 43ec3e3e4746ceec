import { useQuery } from '@tanstack/react-query';
import { useTranslation } from 'react-i18next';
import { answerOf, api, type Schemas } from '../api/client';
import { failureText } from '../api/problems';
import { Badge, Facts, Time } from '../ui/display';
import { Modal } from '../ui/modal';
import { Loaded, Notice } from '../ui/states';
import { useActorName } from '../webhooks/status';
import { useAuditor } from './auditor';
import { asText, maskedUrl, toneOf } from './wording';

const TONES = { pending: 'plain', delivered: 'good', failed: 'bad', dead_letter: 'bad' } as const;

export function ChainDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const { t } = useTranslation();
  const { headers } = useAuditor();
  const chain = useQuery({
    queryKey: ['audit', 'chain', id],
    queryFn: () => answerOf(api.GET('/v1/audit/deliveries/{id}', { headers, params: { path: { id } } })),
  });
  return (
    <Modal wide title={t('audit.chain')} onClose={onClose}>
      <div className="modal-body" tabIndex={0}>
        <Loaded query={chain}>
          {({ event, result, payload_erased, steps }) => (
            <>
              <p className="row">
                <code>{event}</code>
                <Badge tone={TONES[result]}>{t(`audit.results.${result}`)}</Badge>
              </p>
              {payload_erased && <Notice>{t('details.erased')}</Notice>}
              <ol className="timeline">
                {steps.map((step) => (
                  <Step key={step.revision} step={step} />
                ))}
              </ol>
            </>
          )}
        </Loaded>
      </div>
    </Modal>
  );
}

/** Built from the step's facts, since the service's own explanation is in English only. */
function Step({ step: { type, at, actor, attempt, url, secret_generation, data } }: { step: Schemas['ChainStep'] }) {
  const { t } = useTranslation();
  const actorName = useActorName();
  return (
    <li data-tone={toneOf(type)}>
      <p className="row">
        <strong>{type}</strong>
        <span className="muted">
          {attempt !== null && `${t('deliveries.attempt')} ${attempt} · `}
          {t('history.by', { who: actorName(actor) })}
        </span>
        <span className="muted end">
          <Time at={at} />
        </span>
      </p>
      <Facts
        rows={[
          ['URL', url && maskedUrl(url)],
          [t('audit.generation'), secret_generation],
          ['HTTP', Boolean(data.http_status) && asText(data.http_status)],
          [
            t('audit.reason'),
            typeof data.error === 'string'
              ? failureText({ code: data.error, message: data.error })
              : Boolean(data.reason) && asText(data.reason),
          ],
        ]}
      />
    </li>
  );
}
