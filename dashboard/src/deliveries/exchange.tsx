import { useMemo, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Link } from 'react-router';
import type { Schemas } from '../api/client';
import { Code } from '../ui/code';
import { Facts } from '../ui/display';
import { Choice } from '../ui/fields';
import { indentJson } from '../ui/json-text';

/** What was sent and what came back, as text. */
export function Exchange({ delivery }: { delivery: Schemas['DeliveryDetail'] }) {
  const { t } = useTranslation();
  const { request, response } = delivery;
  const signed = Object.keys(request.headers).length > 0;
  return (
    <>
      <div className="panel-section">
        <h3>{t('details.response')}</h3>
        {response ? (
          <>
            <Facts mono rows={[['HTTP', response.status], ...Object.entries(response.headers)]} />
            {response.body && <Code label={t('details.response')} text={response.body} />}
          </>
        ) : (
          <p className="muted">{t(delivery.status === 'pending' ? 'deliveries.pending' : 'test.noResponse')}</p>
        )}
      </div>
      {request.body !== null && <Body body={request.body} />}
      <div className="panel-section">
        <div className="row">
          <h3>{t('details.request')}</h3>
          {signed && (
            <Link className="end small" to={`../verification?delivery=${delivery.id}`}>
              {t('verification.check')}
            </Link>
          )}
        </div>
        <Facts mono rows={[['POST', request.url], ...Object.entries(request.headers)]} />
      </div>
      <details className="panel-section">
        <summary>{t('details.raw')}</summary>
        <Code json label={t('details.raw')} text={JSON.stringify(delivery, null, 2)} />
      </details>
    </>
  );
}

/** Shown as it was signed unless asked otherwise, so that text selected by hand verifies too. */
function Body({ body }: { body: string }) {
  const { t } = useTranslation();
  const [indented, setIndented] = useState(false);
  const text = useMemo(() => (indented ? indentJson(body) : body), [body, indented]);
  return (
    <div className="panel-section">
      <div className="row">
        <h3>{t('details.body')}</h3>
        <span className="end small">
          <Choice label={t('details.indent')} checked={indented} onChange={setIndented} />
        </span>
      </div>
      <Code json label={t('details.body')} text={text} copies={body} />
    </div>
  );
}
